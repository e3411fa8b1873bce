"""Which series each clause is about: one, several, so many of a table, or one that is not there."""

from typing import NamedTuple

from truce_jax.checking.grammar.clauses import VERBS, Clause
from truce_jax.checking.terms.figures import Figure
from truce_jax.checking.terms.statements import FIGURES, OF_TABLES, Statement
from truce_jax.checking.words.lexicon import folded
from truce_jax.checking.words.names import Names
from truce_jax.checking.words.tokens import Token

_WHOLE_TABLE = (*OF_TABLES, "leaves_out", "odd")


class Count(NamedTuple):
    """So many of so many series. With no number, all of them."""

    number: Figure | None
    of: Figure | None


class Subjects:
    """Follows one text. `absent` holds the words for a subject that the data does not have."""

    def __init__(self, names: Names, *, table: bool) -> None:
        self._names, self._is_table = names, table
        self.series: tuple[int, ...] = () if table else (0,)
        self.absent = ""
        self._is_named, self._than = False, tuple[int, ...]()
        self.new_sentence()

    def new_sentence(self) -> None:
        self._count: Count | None = None
        self._last: Statement | None = None
        self._counted: Statement | None = None
        self._is_counted, self._links = False, set[str]()

    def choose(self, clause: Clause, opening: Token | None) -> None:
        """Any capital but that of the `opening` token marks a name. With no opening, none does."""
        count = self._take_count(clause) if self._is_table else None
        self._count, self._is_counted, self._links = count or self._count, bool(count), clause.links
        named = [one.value for one in clause.tokens if one.tag == "name"]
        parts = [folded(one.text) for one in clause.tokens if one.tag == "named"]
        if self._is_table and parts and not named:
            named = self._names.meant_by(parts)
        is_named = bool(named or parts)
        if clause.says("word") and (foreign := self._foreign(clause, opening, is_named=is_named)):
            self.absent = " ".join(one.text for one in foreign)
        elif is_named:
            self.absent = ""
        compares = len(named) > 1 and clause.says("than", "overtake", "higher", "lower")
        self._than = (named.pop(),) if compares else ()
        self.series, self._is_named = tuple(dict.fromkeys(named)) or self.series, bool(named)

    def _foreign(self, clause: Clause, opening: Token | None, *, is_named: bool) -> list[Token]:
        """The unknown words that seem to name the clause's subject."""
        tokens = clause.tokens
        tags = ["", *(one.tag for one in tokens)]
        words = [(place, one) for place, one in enumerate(tokens) if one.tag == "word"]
        verbs = [place for place, one in enumerate(tokens) if one.tag in VERBS]
        verb = next(iter(verbs), tags.index("figure") if "figure" in tags else 0)
        subject = [one for place, one in words if place < verb]
        subject = subject or [one for place, one in words if tags[place] in ("in", "of") and verb]
        if self._names.nameless and subject:
            self._names.adopt([folded(one.text) for one in subject])
            for token in subject:
                token.tag = "named"
            return []
        proper = [
            one
            for place, one in words
            if opening and one is not opening and one.text[0].isupper() and tags[place] != "figure"
        ]
        return proper or ([] if is_named else subject)

    def _take_count(self, clause: Clause) -> Count | None:
        """The count in "3 of the 10 series rose", or in the "2 fell" that follows it."""
        if clause.has("odd", "sum", "leaves_out"):
            clause.take("series", "others")
            return None
        word = clause.take("both", "none") or (clause.has("series") and clause.take("all"))
        spots = [one for one in clause.spots if one.fronted and one.figure and not one.figure.unit]
        opening = [one.tag for one in clause.tokens[:2]]
        is_bare = (
            self._count
            and opening[:1] in (["a"], ["figure"])
            and opening[-1] in VERBS | {"overall", "not"}
            and not (clause.has("name") or clause.links & {"then", "with"})
        )
        if not (word or is_bare or (spots and clause.has("series"))):
            return None
        first, second, *_ = *(one.figure for one in spots), None, None
        for spot in spots:
            spot.figure, spot.role = None, "in" if spot.role in ("of", "") else spot.role
        clause.take_spots(lambda one: not (one.figure or one.time or one.extreme))
        if word == "none" and clause.has("trend"):
            clause.tags.append("not")
            clause.said.add("not")
        elif word == "none":
            return Count(Figure.exactly(0), first)
        if word == "both":
            return Count(None, Figure.exactly(2))
        if word or not (second or is_bare):
            return Count(None, first)
        return Count(first or Figure.exactly(1), second)

    def about(self, statement: Statement) -> list[Statement]:
        """The statement with its series, once for each."""
        if self._is_table and self._last and (self._is_named or self._is_counted):
            self._carry_over(statement, self._last)
        if self._count and not self._is_named:
            marks = {"counted"} if self._is_counted else {"counted", "sequel"}
            statement.qualifiers |= marks
            statement.count, statement.of = self._count
            if "sequel" in marks and not statement.whens():
                self._follow(statement)
            self._counted = statement
        elif statement.kind in _WHOLE_TABLE:
            statement.series = self.series if self._is_named else ()
        elif not self.series or (
            self._is_table and statement.kind == "total" and not self._is_named
        ):
            statement.reason = statement.reason or "which"
        else:
            statement.series, statement.than = self.series[:1], next(iter(self._than), None)
            if self.series[1:] and any(getattr(statement, name) for name in FIGURES):
                statement.reason = statement.reason or "which"  # It may be their sum, or one's own.
            self._last = statement
            return [statement, *(statement.having(series=(one,)) for one in self.series[1:])]
        self._last = statement
        return [statement]

    def _carry_over(self, statement: Statement, last: Statement) -> None:
        """A clause about another series shares the last one's time, and not its values."""
        if not (statement.whens() or statement.kind in _WHOLE_TABLE):
            statement.start, statement.time, statement.end = last.start, last.time, last.end
            statement.qualifiers |= last.qualifiers & {"like", "overall"}
            statement.qualifiers -= {"then", "linked", "a"}
            statement.guessed.discard("place")
            statement.after = None
        elif last.series != self.series and "aside" not in statement.qualifiers:
            statement.after = None

    def _follow(self, sequel: Statement) -> None:
        """As in "8 of the 9 rose and then fell", or "peaked in May and have since fallen"."""
        first = self._counted or sequel
        sequel.guessed.discard("place")
        if {sequel.kind, first.kind} == {"rise", "fall"} and "then" in self._links:
            first.qualifiers.add("reversed")
            first.guessed.discard("place")
            sequel.qualifiers.add("reverses")
        elif first.kind in ("highest", "lowest") and sequel.kind in ("rise", "fall"):
            sequel.start, sequel.time, sequel.end = first.start, first.time, first.end
            sequel.qualifiers.add("from_peak" if first.kind == "highest" else "from_low")
        else:
            sequel.reason = sequel.reason or "when"
