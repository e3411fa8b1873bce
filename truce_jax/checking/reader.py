"""Reads a text's sentences into statements, each about the series that its words mean."""

import dataclasses
from collections.abc import Sequence

from truce_jax.checking.clauses import OF_TABLES, Clause, clauses_of
from truce_jax.checking.dating import Dating
from truce_jax.checking.figures import Figure
from truce_jax.checking.grammar import Grammar
from truce_jax.checking.lexicon import folded, lexicon_of
from truce_jax.checking.lines import Line
from truce_jax.checking.names import Names
from truce_jax.checking.statements import Statement
from truce_jax.checking.times import SECONDS
from truce_jax.checking.tokens import UNITS, Token, tokens_of

# A clause may leave these unread, and still have been understood.
_HARMLESS = frozenset(
    ["a", "its", "it", "is", "another", "fairly", "overall", "trending", "trend", "further", "name", "named", "word", "series", "mean", "total", "start", "yearly", "stay", "percent", "all", "scale_3", "scale_6", "scale_9", "scale_12", "each"]
).union(UNITS)
_CHANGES_THE_SENSE = frozenset(
    ["unsure", "not", "never", "more", "less", "faster", "slower", "steepest", "part", "others"]
)
_WHOLE_TABLE = (*OF_TABLES, "leaves_out", "odd")


@dataclasses.dataclass
class Reading:
    """A sentence's statements. With a `reason`, they are not all that it says."""

    statements: list[Statement] = dataclasses.field(default_factory=list)
    reason: str | None = None
    words: str = ""  # those that the reason is about

    def doubt(self, reason: str, words: str = "") -> None:
        if not self.reason:
            self.reason, self.words = reason, words


class Reader:
    def __init__(self, lines: Sequence[Line], lang: str) -> None:
        self.lexicon = lexicon_of(lang)
        self._names = Names([line.series for line in lines], self.lexicon)
        self._line = max(lines, key=lambda line: line.last)
        self._dating, self._grammar = Dating(self._line), Grammar(self._line)
        self._is_table = len(lines) > 1
        self._subject: tuple[int, ...] | None = None if self._is_table else (0,)
        self._absent = ""  # the words for a subject that the data lacks, while it is the subject
        self._open: Statement | None = None

    def __call__(self, sentence: str) -> Reading:
        tokens = self._dating(tokens_of(sentence, self.lexicon, self._names, self._line))
        reading, lasting = Reading(), None
        self._grammar.new_sentence()
        clauses = clauses_of(tokens, table=self._is_table)
        denies = any("denial" in one.links or one.has("not") for one in clauses)
        if sentence.rstrip("\"'”») \xa0").endswith("?"):
            return Reading([], "forecast")
        self._counted: Statement | None = None
        self._last: Statement | None = None
        shouted = sentence.isupper()
        for clause in clauses:
            lasting = "cause" if "cause" in clause.links else lasting
            lasting = lasting or ("forecast" if clause.has("forecast") else None)
            quoted = bool(clause.take("hearsay")) or "denial" in clause.links
            if lasting:
                reading.doubt(lasting)
                if clause.has("forecast") and not reading.statements:
                    break
                continue
            group = self._group(clause) if self._is_table else None
            absent = self._choose_subject(clause, tokens[0], shouted=shouted)
            statements = self._grammar(clause)
            if quoted and not any(
                one.qualifiers & {"not", "than"} or (one.value and one.value.bound)
                for one in statements
            ):
                if statements and not denies:
                    reading.doubt("hearsay")
                lasting = "hearsay" if not (statements or denies) and clause is clauses[0] else None
                continue
            self._vet(clause, statements, reading, absent)
            reading.statements += self._about(statements, clause, group)
        if any("except" in one.links for one in clauses):
            for one in reading.statements:
                one.qualifiers.add("excepted")
        return reading

    def _choose_subject(self, clause: Clause, opening: Token, *, shouted: bool) -> str:
        """Returns the words of a subject that the data does not have."""
        names = self._names
        named = [one.value for one in clause.tokens if one.tag == "name"]
        parts = [folded(one.text) for one in clause.tokens if one.tag == "named"]
        foreign = [one for one in clause.tokens if one.tag == "word"]
        if names.nameless and foreign:
            names.adopt([folded(one.text) for one in foreign])
            for token in foreign:
                token.tag = "named"
            return ""
        if not named and parts and self._is_table and (number := names.meant_by(parts)) is not None:
            named = [number]
        proper = [
            one for one in foreign if one.text[0].isupper() and one is not opening and not shouted
        ]
        verb = next((n for n, one in enumerate(clause.tokens) if one.tag in clause.verbs()[:1]), 0)
        tags = [one.tag for one in clause.tokens]
        subject = [one for one in clause.tokens[:verb] if one.tag == "word"] or [
            one
            for n, one in enumerate(clause.tokens)
            if one.tag == "word" and n and tags[n - 1] in ("in", "of")
        ]
        if proper or (subject and not (named or parts)):
            self._absent = " ".join(one.text for one in proper or subject)
        elif named or parts:
            self._absent = ""
        self._than = (
            named.pop()
            if len(named) > 1
            and ("than" in tags or clause.has("overtake", "exceed", "above", "below"))
            else None
        )
        self._subject = tuple(dict.fromkeys(named)) or self._subject
        self._named = bool(named)
        return self._absent

    def _vet(
        self, clause: Clause, statements: list[Statement], reading: Reading, absent: str
    ) -> None:
        """What was not understood forbids support. If it may change the sense, it forbids both."""
        whole = self._line.when(0, self._line.last)
        if length := clause.value("duration"):
            seconds, told = length[0] * SECONDS.get(length[1], 1), whole.stop - whole.start
            dated = all((one.start and one.end) or one.time for one in statements)
            if not dated and abs(seconds - told) > max(0.2 * told, 1.1 * SECONDS.get(length[1], 1)):
                clause.tags.append("unsure")
            clause.take("over", "about", "nearly")
        foreign = [one.text for one in clause.tokens if one.tag == "word"]
        known = sum(one.tag == "named" for one in clause.tokens)
        unread = set(clause.tags) - _HARMLESS
        spots = [
            one for one in clause.spots if one.figure or one.extreme or (one.time and statements)
        ]
        says = statements or unread & set(clause.verbs()) or foreign or spots or unread & {"unsure"}
        reason = None
        if absent and statements:
            reason = "series"
            reading.doubt(reason, absent)
        elif unread & _CHANGES_THE_SENSE or len(foreign) > known + 2:
            reason = "wording"
        if says and (unread or spots or len(foreign) >= max(known, 1)):
            words = [one.text for one in clause.tokens if one.tag in unread or one.tag == "word"]
            reading.doubt("wording", " ".join(words))
        for one in statements:
            one.reason = one.reason or reason

    def _group(self, clause: Clause) -> dict[str, Figure | None] | None:
        """The count in "3 of the 10 series rose", which is taken out of the clause."""
        if clause.has("odd", "sum", "leaves_out"):
            clause.take("series", "others")
            return None
        word = clause.take("both", "none") or (clause.has("series") and clause.take("all"))
        counts = [one for one in clause.spots if one.fronted and one.figure and not one.figure.unit]
        bare = (
            self._counted
            and not clause.has("name")
            and clause.tokens[0].tag in ("a", "figure")
            and not clause.links & {"then"}
        )
        if not (
            word
            or (counts and clause.has("series"))
            or (
                bare
                and clause.verbs()
                and clause.tokens[1:2]
                and clause.tokens[1].tag not in ("name",)
            )
        ):
            return None
        figures = [one.figure for one in counts]
        for spot in counts:
            spot.figure, spot.role = (
                None,
                spot.role if spot.role not in ("of", "") or not spot.time else "in",
            )
        clause.spots[:] = [one for one in clause.spots if one.figure or one.time or one.extreme]
        if word == "none":
            clause.tags.append("not") if clause.has("trend") else None
            return {
                "count": None if clause.has("trend") else Figure.exactly(0),
                "of": next(iter(figures), None),
            }
        if word or (len(figures) == 1 and not bare):
            return {
                "count": None,
                "of": Figure.exactly(2) if word == "both" else next(iter(figures), None),
            }
        return {
            "count": next(iter(figures), Figure.exactly(1)),
            "of": figures[1] if figures[1:] else None,
        }

    def _about(
        self, statements: list[Statement], clause: Clause, group: dict[str, Figure | None] | None
    ) -> list[Statement]:
        """Gives each statement its series, and the time that a clause about another series gave."""
        done: list[Statement] = []
        for one in statements:
            last, continues = self._last, self._counted and not self._named and group is None
            if (
                self._is_table
                and last
                and (self._named or group)
                and not one.whens()
                and one.kind not in _WHOLE_TABLE
            ):
                one.start, one.time, one.end = last.start, last.time, last.end
                one.qualifiers |= last.qualifiers & {"like", "overall"}
                one.qualifiers -= {"then", "linked", "a"}
                one.after = None
            elif (
                self._is_table
                and self._named
                and not one.qualifiers & {"aside"}
                and last is not None
                and last.series != self._subject
            ):
                one.after = None
            if group is not None or (continues and self._counted):
                counted = group or {"count": self._counted.count, "of": self._counted.of}  # type: ignore[union-attr]
                done.append(
                    one.having(
                        **counted,
                        qualifiers=one.qualifiers
                        | {"counted"}
                        | ({"sequel"} if continues else set()),
                    )
                )
                self._counted = done[-1] if group else self._counted
            elif one.kind in _WHOLE_TABLE:
                done.append(one.having(series=self._subject if self._named else ()))
            elif self._subject is None:
                done.append(one.having(reason=one.reason or "which"))
            else:
                one.series, one.than = self._subject[:1], self._than
                done += [one, *(one.having(series=(number,)) for number in self._subject[1:])]
            self._last = done[-1]
            if (
                self._open
                and (when := one.start or one.time or one.end)
                and "aside" not in one.qualifiers
            ):
                self._open.following, self._open = when, None
            if not (one.end or one.time) and "aside" not in one.qualifiers:
                self._open = done[-1]
        return done
