"""Where a text has left its series, and the times that a clause gives or takes from there."""

import dataclasses
import itertools
from collections.abc import Iterator

from truce_jax.checking.grammar.clauses import AFTER_AT, WAYS, Clause, Spot
from truce_jax.checking.terms.lines import Line
from truce_jax.checking.terms.statements import Reached, Statement
from truce_jax.checking.terms.times import When

_POINTED = ("", "in", "on", "of", "at", "by")
Times = dict[str, When]  # by the names of a statement's fields


@dataclasses.dataclass
class Context:
    line: Line
    reached: Reached | None = None
    began: Reached | None = None  # where the latest move did
    moved: Statement | None = None  # the latest move that had a time
    latest: Statement | None = None  # of this sentence

    def enter(self, clause: Clause) -> None:
        """Gives "a year earlier" its time, and each end of a span its role."""
        if "anew" in clause.links:
            self.reached = self.began = None
        own = [one.when for one in clause.spots if one.time and one.time.tag == "time"]
        spots = clause.spots
        anchor = own[-1] if own else self.now(clause).when if self.reached else None
        for spot in spots:
            if spot.time and spot.time.tag == "relative":
                unit, count = spot.time.value
                spot.time.value = anchor and anchor.shifted(unit, count)
                if own and count < 0 and spot.role == "from" and not spot.figure:
                    spot.role = "than"  # "In 2020 it rose from the year before."
                elif spot.role == "in" and abs(count) > 1 and not spot.figure:
                    spot.role = "until" if count > 0 else "since"  # "over the next five years"
            if spot.time and spot.time.value is None:
                clause.reason, spot.time = "time", None
        for spot, following in itertools.pairwise(spots):
            if following.role in ("to", "until") and _opens_a_pair(spot, following):
                spot.role = "from"

    def leave(self, statements: list[Statement]) -> None:
        self.latest = statements[0] if statements else self.latest
        for one in statements:
            when, value = one.end or one.time, one.to or one.value
            if (when or one is self.latest) and not one.qualifiers & {"aside", "not"}:
                if self.reached and not when and one.kind not in ("rise", "fall"):
                    when = self.reached.when
                self.reached = Reached(when, value)

    def now(self, clause: Clause) -> Reached:
        """The point that "ending below its peak" or "up from 5" speaks of."""
        if self.reached and not clause.says("end"):
            return self.reached
        return Reached(self.line.when(self.line.last))

    def is_linked(self, clause: Clause) -> bool:
        return bool(self.reached and (self.latest or "then" in clause.links))

    def is_in_a_cycle(self, clause: Clause) -> bool:
        """As "lows of about 5" is, after "a daily cycle, with peaks of about 9"."""
        is_a_turn = self.latest and self.latest.kind.startswith("usually")
        return bool(is_a_turn and clause.links == {"and"} and clause.has("trough", "lowest"))

    def spanned(self, clause: Clause, statement: Statement, *, inherits: bool = False) -> Statement:
        """Gives it the span that the clause names, or else that the text has reached."""
        if span(clause, statement, self.line):
            clause.reason = "wording"
        is_of_the_same = "overall" not in statement.qualifiers and "then" not in clause.links
        if not statement.whens() and inherits and self.latest and is_of_the_same:
            for name in ("start", "time", "end", "after"):
                setattr(statement, name, getattr(self.latest, name))
        elif not (statement.start or statement.time) and self.is_linked(clause):
            statement.after = self.reached
        return statement


def _opens_a_pair(spot: Spot, following: Spot) -> bool:
    """As in "de 5 à 7" and "2010 to 2015", and not in "it rose 5 to 7"."""
    if spot.figure and following.figure:
        alike = spot.time or spot.figure.unit == following.figure.unit
        is_bare = not spot.role and (spot.time or spot.behind not in WAYS)
        return bool(alike and (spot.role == "of" or is_bare) and following.behind != "comma")
    are_times = spot.time and following.time and not (spot.figure or following.figure)
    return bool(
        are_times and spot.role in _POINTED and following.behind == "time" and not spot.extreme
    )


def span(clause: Clause, statement: Statement, line: Line) -> list[Times]:
    """Sets the statement's start, time and end. Returns the others of a list."""
    roles = {one.role for one in clause.spots if one.time and not one.figure}
    starts = clause.take_times("from", "between", "since", "after")
    ends = clause.take_times("to", "and", "until", "before")
    times, spans = clause.take_times(*_POINTED), list[Times]()
    if (starts or statement.start) and (ends or statement.end):
        times = [one for one in times if not one.vague]  # "at first, from 2006 to 2008"
    if ends and not starts and roles <= {"to", *_POINTED} and ends[0].unit in AFTER_AT:
        times, ends = ends + times, []  # "au premier trimestre"
    if starts and times and starts[0].unit in ("hour", "minute", "second"):
        times = times[times[0].start <= starts[0].start :]  # "on 3 May from 6 AM to 9 AM"
    if len(starts) > 1 or len(ends) > 1:
        whole = line.when(0, line.last)  # The title's own years may be among them.
        pairs = zip(starts, ends, strict=False)
        parts = [pair for pair in pairs if pair[0].start > whole.start or pair[1].stop < whole.stop]
        if len(starts) != len(ends):
            clause.reason = clause.reason or "wording"
        elif parts:
            starts, ends = [parts[0][0]], [parts[0][1]]
            spans = [{"start": start, "end": end} for start, end in parts[1:]]
    for own, given in ((statement.start, starts), (statement.end, ends)):
        if own and given and own != given[0]:
            statement.guessed.add("kind")
    statement.start = statement.start or next(iter(starts), None)
    statement.end = statement.end or next(iter(ends), None)
    if statement.start and statement.end and statement.end.stop <= statement.start.start:
        statement.guessed.update(() if "than" in statement.qualifiers else ["kind"])
    statement.qualifiers |= roles & {"since", "after", "before", "until", "by"}
    if clause.take("onwards"):
        statement.qualifiers.add("since")
        if times and not statement.start:
            statement.start, times = times[0], times[1:]
    if times and not statement.time:
        statement.time = times.pop(0)
    return spans + [{"time": one} for one in times]


def at_each(statement: Statement, others: list[Times]) -> Iterator[Statement]:
    """As in "it rose in 2009, 2012 and 2017"."""
    yield statement
    for times in others:
        yield statement.having(**times)
