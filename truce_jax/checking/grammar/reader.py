"""Reads a text's sentences into statements, and notes what it could not read."""

import dataclasses
import itertools
from collections.abc import Sequence

from truce_jax.checking.grammar.clauses import VERBS, Clause, clauses_of
from truce_jax.checking.grammar.context import Context
from truce_jax.checking.grammar.quotations import quoted
from truce_jax.checking.grammar.subjects import Subjects
from truce_jax.checking.grammar.verbs import statements_of
from truce_jax.checking.terms.lines import Line
from truce_jax.checking.terms.statements import FIGURES, Statement
from truce_jax.checking.terms.times import SECONDS
from truce_jax.checking.words import phrases
from truce_jax.checking.words.dating import Dating
from truce_jax.checking.words.lexicon import lexicon_of, tag_set
from truce_jax.checking.words.names import Names
from truce_jax.checking.words.prose import LONGEST_SENTENCE
from truce_jax.checking.words.quantities import UNITS, with_quantities
from truce_jax.checking.words.tokens import Tagger, Token

# A clause may leave these unread, and still have been understood.
_HARMLESS = UNITS | tag_set(
    "a its it is another fairly overall trending trend further name named word series mean total "
    "start yearly stay percent all both definite excepted rate each about points next over "
    "scale_3 scale_6 scale_9 scale_12"
)
_SAME_LENGTH = 0.2  # of a span, by which the duration that is given for it may be off
_MOST_SPIKES = 20  # that are spared in a paragraph
_OF_ALL_POINTS = ("highest", "lowest", "mean", "total", "largest_rise", "largest_fall")
_SMALL_TALK = tag_set("word a of in on and comma at to")  # A heading may have only these.
_CHANGES_THE_SENSE = tag_set("unsure not never more less faster slower steepest part others")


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
    """Reads the sentences of one text, in order."""

    def __init__(self, lines: Sequence[Line], lang: str) -> None:
        self._lines, self._longest = lines, max(lines, key=lambda line: line.last)
        lexicon, series = lexicon_of(lang), self._longest.series
        self._names = Names([line.series for line in lines], lexicon)
        steps = "" if self._longest.dated else series.time_column or ""
        self._tag, self._date = Tagger(lexicon, self._names, steps), Dating(self._longest)
        self._subjects = Subjects(self._names, table=len(lines) > 1)
        self._context = Context(self._longest)
        self._open: Statement | None = None  # the last that named no end

    def tokens(self, sentence: str) -> list[Token]:
        tokens = with_quantities(phrases.before_figures(list(self._tag(sentence))), self._longest)
        return phrases.after_times(self._date(tokens))

    def paragraph(self, sentences: Sequence[str]) -> list[Reading]:
        """A sentence can change what an earlier one means, so they are read together."""
        readings = [
            self._sentence(one) if len(one) <= LONGEST_SENTENCE else Reading([], "long")
            for one in sentences
        ]
        statements = [one for reading in readings for one in reading.statements]
        spikes = [one for one in statements if one.qualifiers & {"spike", "dip"} and one.to]
        for one in statements:
            if one.kind in ("constant", "range"):
                one.spikes = tuple(
                    spike for spike in spikes[:_MOST_SPIKES] if spike.series == one.series
                )
        return readings

    def _sentence(self, sentence: str) -> Reading:
        if sentence.rstrip("\"'”») \xa0").endswith("?"):
            return Reading([], "forecast")
        if self._longest.last < 0:
            says = {one.tag for one in self._tag(sentence)} - {"name", "the_series", "it"}
            is_true = says == {"empty"}
            return (
                Reading([Statement(kind="empty", series=(0,))]) if is_true else Reading([], "time")
            )
        tokens, reading, lasting = self.tokens(sentence), Reading(), None
        if {one.tag for one in tokens} <= _SMALL_TALK:
            return reading
        self._context.latest = None
        self._subjects.new_sentence()
        clauses = clauses_of(tokens, table=len(self._lines) > 1)
        links = set[str]().union(*(one.links for one in clauses))
        denies = "denial" in links or "not" in [one.tag for one in tokens]
        for clause in clauses:
            lasting = None if "but" in clause.links and lasting == "hearsay" else lasting
            lasting = "cause" if "cause" in clause.links else lasting
            is_asserted = lasting in (None, "cause") and "denial" not in clause.links
            lasting = lasting or ("forecast" if clause.has("forecast") else None)
            lasting = lasting or ("wording" if clause.has("axis") else None)
            if lasting:
                reading.doubt(lasting)
            if lasting and not (is_asserted and clause.figures() and clause.says("time")):
                continue
            self._choose(clause, None if sentence.isupper() else tokens[0])
            is_read = not (lasting and clause.has("forecast", "axis"))
            is_quoted = clause.take("hearsay") or "denial" in clause.links
            statements = statements_of(clause, self._context) if is_read else []
            if is_quoted and not any(map(_disputes, statements)):
                if statements and not denies:
                    reading.doubt("hearsay")
                if clause is clauses[0] and not (statements or denies):
                    lasting = "hearsay"
                statements = []
            elif is_read:
                self._vet(clause, statements, reading)
            if is_asserted and clause.says("figure") and not self._subjects.absent:
                statements = self._with_quoted(statements, clause, tokens, reading)
            for statement in statements:
                reading.statements += self._subjects.about(statement)
                self._close(statement)
        if lasting:  # "The fall was caused by..." and "For it to double, it would..."
            for one in reading.statements:
                one.guessed.update(() if one.whens() or one.to or one.value else ["place"])
        if "except" in links:
            for one in reading.statements:
                one.qualifiers.add("excepted")
                if one.kind in _OF_ALL_POINTS or "not" in one.qualifiers:
                    one.guessed.add("place")
        return reading

    def _choose(self, clause: Clause, opening: Token | None) -> None:
        self._subjects.choose(clause, opening)
        own = [self._lines[number] for number in self._subjects.series[:1]]
        self._context.line = own[0] if own and own[0].last >= 0 else self._longest

    def _with_quoted(
        self, statements: list[Statement], clause: Clause, sentence: list[Token], reading: Reading
    ) -> list[Statement]:
        """Adds the points that no sure statement has. They may refute it, but not support it."""
        sure = [one for one in statements if not (one.reason or "kind" in one.guessed)]
        if sure and len(sure) == len(statements) and not reading.reason:
            return statements
        read = [getattr(one, name) for one in sure for name in FIGURES]
        points = quoted(clause, sentence, self._context.line, titled=self._names.is_a_title)
        new = {one.value: one for one in points if one.value not in read}
        if new and (not statements or any(one.reason for one in statements)):
            reading.doubt(clause.reason or "wording")
        kept = [one for one in statements if one.kind != "value" or one.value not in new]
        return [*kept, *new.values()]

    def _close(self, statement: Statement) -> None:
        """A statement that names no end lasts until the next time that is named."""
        if "aside" in statement.qualifiers:
            return
        if self._open and (when := statement.start or statement.time or statement.end):
            self._open.following, self._open = when, None
        if not (statement.end or statement.time):
            self._open = statement

    def _vet(self, clause: Clause, statements: list[Statement], reading: Reading) -> None:
        """What was not understood forbids support. If it may change the sense, it forbids both."""
        doubts = self._doubts_of_length(clause, statements)
        clause.tags += doubts
        if clause.take("share") and not (self._names.is_a_title or self._context.line.is_a_share):
            clause.tags.append("unsure")  # The series' share of something is not the series.
        _drop_the_frame(clause, statements)
        unread = set(clause.tags) - _HARMLESS
        spots = clause.spots if statements or clause.has("is") else clause.figures()
        tags = [one.tag for one in clause.tokens]
        pairs = itertools.pairwise(["", *tags]) if "word" in tags else ()
        foreign = sum(tag == "word" and before != "figure" for before, tag in pairs)  # or a unit
        # People put a title into their own words. Beside a short name, a word narrows it.
        spared = tags.count("named") + 1 if self._names.is_a_title and statements else 0
        reason = None
        if self._subjects.absent and statements:
            reason = "series"
            reading.doubt(reason, self._subjects.absent)
        elif unread & _CHANGES_THE_SENSE or foreign > 3 * spared:
            reason = "wording"
        says = statements or unread & {"unsure", "vague", *VERBS} or foreign or spots
        if says and (unread or spots or foreign > spared):
            words = [one.text for one in clause.tokens if one.tag in unread or one.tag == "word"]
            reading.doubt("wording", " ".join(words))
        for one in statements:
            one.reason, most = one.reason or reason, 0 if "not" in one.qualifiers else spared + 2
            if spots or unread & VERBS or "untimed" in unread or foreign > most:
                one.guessed.add("kind")

    def _doubts_of_length(self, clause: Clause, statements: list[Statement]) -> list[str]:
        """A duration is passed over if it is about as long as what the statements span.

        One that is far from that may be of a part, so that nothing is known.
        """
        if not (length := clause.value("duration")):
            return []
        clause.take("over", "about", "nearly")
        whole, unit = self._longest.when(0, self._longest.last), SECONDS.get(length[1], 1)
        placed = (one for one in statements if not one.time)
        spans = ((one.end or whole).stop - (one.start or whole).start for one in placed)
        offs = (abs(length[0] * unit - one) / max(_SAME_LENGTH * one, 1.1 * unit) for one in spans)
        return ["unsure" if off > 2 else "vague" for off in offs if off > 1]


def _drop_the_frame(clause: Clause, statements: list[Statement]) -> None:
    """Spare times say nothing more if they only enclose those that were read."""
    spare = [one.when for one in clause.spots if one.when and not (one.figure or one.extreme)]
    read = [when for one in statements for when in one.whens()]
    if spare and read:
        start, stop = min(one.start for one in spare), max(one.stop for one in spare)
        if all(start <= one.start and one.stop <= stop for one in read):
            clause.take_spots(lambda one: not (one.figure or one.extreme))


def _disputes(statement: Statement) -> bool:
    """As "not the 5 that was claimed" and "far below the reported 5" do."""
    is_bounded = statement.value and statement.value.bound
    return bool(statement.qualifiers & {"not", "than"} or is_bounded)
