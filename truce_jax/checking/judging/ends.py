"""The pairs of points that a move may lie between, where its words leave an end open."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from truce_jax.checking.terms.figures import CLOSE, TRUE, Figure, Truth, fit
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Reached, Statement
from truce_jax.checking.terms.times import When, moved

MOST_ROWS = 8  # that are tried for one end
_SOON = 0.1  # of the series: how long a move with no end is taken to last
_A_TURN = 0.15  # of the chart: the least that each part of "rose and then fell" moves
_BRIEF = frozenset(["spike", "dip", "jump", "drop"])


class End(NamedTuple):
    """A point, or the mean of some rows."""

    first: int
    last: int
    value: float
    truth: Truth = TRUE  # of the figure that was stated for it, or of this reading


Sides = Iterator[tuple[list[End], list[End]]]


def readings(move: Statement, line: Line) -> Iterator[tuple[End, End]]:
    """The likeliest comes first. Only "higher than" may look forward in time."""
    for starts, stops in _sides(move, line):
        for start, stop in itertools.product(starts, stops):
            if start.last < stop.first or ("than" in move.qualifiers and stop.last < start.first):
                yield start, stop


def point(line: Line, row: int, truth: Truth = TRUE) -> End:
    return End(row, row, line.at(row), truth)


def _ends(
    line: Line, when: When | None, figure: Figure | None = None, *, mean: bool = False
) -> list[End]:
    """What a time and a figure may mean. A period with no figure means its mean."""
    rows = line.rows(when)
    if len(rows) == 1:
        return [point(line, rows[0], fit(figure, line.at(rows[0])))]
    found = []
    if when and not when.vague and when.unit != "second":
        average = float((line.values[rows.start : rows.stop] / len(rows)).sum())
        found = [End(rows[0], rows[-1], average, fit(figure, average))]
    if figure and not (mean and found and found[0].truth == TRUE):
        near = line.closest(figure, rows, MOST_ROWS)
        points = [point(line, row, figure.fit(line.at(row))) for row in near]
        if mean and found:  # One of its points is not its mean.
            points = _capped(points, min(found[0].truth, CLOSE))
        found = found + points if mean else points + found
    elif not found:
        found = [point(line, row) for row in rows[:: len(rows) // MOST_ROWS + 1]]
    top = max(one.truth for one in found)
    return [one for one in found if one.truth == top]


def _capped(found: list[End], truth: Truth) -> list[End]:
    return [one._replace(truth=min(one.truth, truth)) for one in found]


def left_at(line: Line, after: Reached | None) -> list[End]:
    """Where the text had got to. That its figure was wrong is no fault of the next move."""
    if not (after and (after.when or after.value)):
        return []
    try:
        found = [one._replace(truth=TRUE) for one in _ends(line, after.when, after.value)]
    except Unchecked:
        return []
    if after.value and after.value.hedge and after.when:  # A level stands for its noisy points.
        found.append(found[0]._replace(value=after.value.value))
    return found


def _sides(move: Statement, line: Line) -> Sides:
    if move.time and not (move.start or move.end):
        yield from _during(move, line, move.time)
        return
    stops = []
    if move.end or move.to:
        stops = _ends(line, move.end, move.to, mean="mean" in move.qualifiers)
        stops += [] if move.end else _ends(line, line.when(line.last), move.to)
    starts = _starts(move, line, stops)
    if starts and stops:
        yield starts, stops
    elif stops:
        yield from _up_to(move, line, stops)
    elif starts:
        yield from _onwards(line, starts, whole="since" in move.qualifiers or move.is_sized())
    else:
        yield from _unplaced(move, line)


def _starts(move: Statement, line: Line, stops: list[End]) -> list[End]:
    marks = move.qualifiers
    if marks & {"from_peak", "from_low"}:
        top = int(line.values.argmax() if "from_peak" in marks else line.values.argmin())
        return [point(line, top, fit(move.from_, line.at(top)))]
    if not (move.start or move.from_):
        return []
    starts = _ends(line, move.start, move.from_, mean="mean" in marks)
    if move.from_ and not move.start:
        likely = [point(line, 0), *left_at(line, move.after)]
        likely += [point(line, stop.first - 1) for stop in stops if stop.first]
        starts = [one._replace(truth=move.from_.fit(one.value)) for one in likely] + starts
    return sorted(starts, key=lambda one: -one.truth)


def _up_to(move: Statement, line: Line, stops: list[End]) -> Sides:
    """From where the text had got to, from the point before, or from the first."""
    marks, first, row = move.qualifiers, [point(line, 0)], stops[-1].first
    carried = [one for one in left_at(line, move.after) if one.last < row]
    is_certain = carried and "linked" in marks and move.after and move.after.when
    before = [point(line, stop.first - 1) for stop in stops if stop.first]
    yield carried, stops
    if move.after and move.after.when and not move.end:  # "a dip in 2008, when it fell to 7"
        same = _capped(_ends(line, move.after.when, move.to), TRUE if "when" in marks else CLOSE)
        yield [point(line, one.first - 1) for one in same if one.first], same
    if marks & {"until", "before"}:
        yield _capped(first, CLOSE if is_certain else TRUE), stops
        yield [point(line, max(stops[0].first - _soon(line), 0), CLOSE)], stops
    elif "overall" in marks:
        yield first, stops
        yield _capped(before, CLOSE), stops
    elif not is_certain:
        is_long = "by" in marks or not move.end
        yield from ((one, stops) for one in ((first, before) if is_long else (before, first)))
    elif marks & {"a", *_BRIEF}:  # It may follow other moves, which the text passes over.
        yield before, stops
    if "yearly_change" in marks and move.end:
        yield _ends(line, move.end.shifted("year", -1)), stops
    if row and (move.to or move.is_sized()) and not is_certain:  # or from its last turn
        earlier = line.values[:row] * (1 if move.kind == "fall" else -1)
        yield [point(line, int(earlier.argmax()), TRUE if "another" in marks else CLOSE)], stops


def _unplaced(move: Statement, line: Line) -> Sides:
    """A move that names no time or value is of the whole series, unless it follows another."""
    marks, last = move.qualifiers, [point(line, line.last)]
    after = move.after if "linked" in marks and "overall" not in marks else None
    is_sudden = "a" in marks and (move.manner == "sharply" or marks & _BRIEF)
    is_a_part = is_sudden or marks & {"then", "several", "another", "spike", "dip"}
    if marks & {"to_turn", "from_turn"}:
        is_a_peak = (move.kind == "rise") == ("to_turn" in marks)
        turn = [point(line, int((line.values if is_a_peak else -line.values).argmax()))]
        pair = ([point(line, 0)], turn) if "to_turn" in marks else (turn, last)
        is_plain = abs(pair[0][0].value - pair[1][0].value) >= _A_TURN * line.height
        yield _capped(pair[0], TRUE if is_plain else CLOSE), pair[1]
    elif after and after.when and (starts := left_at(line, after)):
        yield from _onwards(line, starts, whole=False)
        if "when" in marks:  # "until 2009, when it fell"
            yield from _during(move, line, after.when)
    elif not marks & {"start", "several"} and (marks & {"overall", "trending"} or not is_a_part):
        yield [point(line, 0)], last
        if move.is_sized() and line.last:
            yield [point(line, line.last - 1)], last


def _soon(line: Line) -> int:
    return max(int(_SOON * line.last), 3)


def _onwards(line: Line, starts: list[End], *, whole: bool) -> Sides:
    """A move with no end lasts to the end, or for a while."""
    start, last = starts[0], point(line, line.last)
    if whole:
        yield starts, [last]
    else:
        following = point(line, min(start.last + 1, line.last))
        agree = (following.value - start.value) * (last.value - start.value) > 0
        yield starts, [point(line, min(start.last + _soon(line), line.last))]
        yield _capped(starts, TRUE if agree else CLOSE), [last]
        yield _capped(starts, CLOSE), [following]


def _during(move: Statement, line: Line, when: When) -> Sides:
    """Against the period before, or else from its own first point to its last."""
    rows, marks = line.rows(when), move.qualifiers
    before, first, last = (point(line, row) for row in (max(rows[0] - 1, 0), rows[0], rows[-1]))
    if "start" in marks and rows[0] < line.last:
        yield from _onwards(line, _ends(line, when), whole=False)
    elif when.vague:
        yield [before, first], [last]
        steps = range(before.first, last.first)
        for row in steps if len(steps) < MOST_ROWS else ():
            yield [point(line, row, CLOSE)], [point(line, row + 1)]
    elif "yearly_change" in marks:
        yield _ends(line, when.shifted("year", -1)), _ends(line, when)
    else:
        is_one = when.unit != "decade" and moved(when.start, when.unit, 1) >= when.stop
        if len(rows) > 1 and rows[0] and is_one:
            with contextlib.suppress(Unchecked):
                yield _ends(line, when.shifted(when.unit, -1)), _ends(line, when)
        yield [before, first], [last]
        if len(rows) == 1 and rows[0] < line.last and "a" in marks and not move.is_sized():
            # A chart's line falls from it.
            yield _capped([first], CLOSE), [point(line, rows[0] + 1)]
