"""Whether a series rose or fell as a statement says, under each reading of its two ends."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from narrative.analysis.scalars import median
from narrative.claims.claim import Claim
from narrative.claims.comparisons import Unchanged
from narrative.claims.courses import Drop, Jump, Steepest
from narrative.claims.series import Fall, Mean, Movement, Rise
from truce_jax.checking.figures import Figure, Truth, fit
from truce_jax.checking.lines import Line, Unchecked
from truce_jax.checking.statements import Outcome, Reached, Statement, best
from truce_jax.checking.times import When, moved

SIGNS = {"rise": 1, "fall": -1, "move": 0, "unchanged": 0}
_MOST_ROWS = 8  # that are tried for one end
_OPPOSITES = {"faster": "slower", "accelerating": "slowing"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
TRUE, CLOSE, FALSE = Truth.TRUE, Truth.CLOSE, Truth.FALSE


class End(NamedTuple):
    """A point, or the mean of some rows."""

    first: int
    last: int
    value: float
    truth: Truth = TRUE  # of the figure that was stated for it, or of this reading


def point(line: Line, row: int, truth: Truth = TRUE) -> End:
    return End(row, row, line.at(row), truth)


def ends(line: Line, when: When | None, figure: Figure | None, *, mean: bool = False) -> list[End]:
    """What a time and a figure may mean. A period with no figure means its mean."""
    rows = line.rows(when)
    if len(rows) == 1:
        return [point(line, rows[0], fit(figure, line.at(rows[0])))]
    found = []
    if when and not when.vague:
        average = float((line.values[rows.start : rows.stop] / len(rows)).sum())
        rough = figure and (
            figure if figure.hedge else figure.having(place=max(figure.place, 1.01 * figure.digit))
        )
        found = [End(rows[0], rows[-1], average, fit(rough, average))]
    if figure and not (mean and found and found[0].truth == TRUE):
        near = line.closest(figure, rows, _MOST_ROWS)
        points = [point(line, row, figure.fit(line.at(row))) for row in near]
        found = found + points if mean else points + found
    elif not found:
        found = [point(line, row) for row in rows[:: len(rows) // _MOST_ROWS + 1]]
    top = max(one.truth for one in found)
    return [one for one in found if one.truth == top]


def move(statement: Statement, line: Line) -> Outcome:
    outcome = best(_judged(statement, line, *pair) for pair in readings(statement, line))
    if outcome.truth < TRUE and statement.qualifiers & {"jump", "drop"} and statement.to:
        outcome = best((outcome, *_steps(statement, line)))
    if not outcome.found:
        raise Unchecked("when")
    return outcome


def readings(statement: Statement, line: Line) -> Iterator[tuple[End, End]]:
    for starts, stops in _sides(statement, line):
        for start, stop in itertools.product(starts, stops):
            if start.last < stop.first or (
                "than" in statement.qualifiers and stop.last < start.first
            ):
                yield start, stop


def _capped(found: list[End], truth: Truth) -> list[End]:
    return [one._replace(truth=min(one.truth, truth)) for one in found]


def _left_at(line: Line, after: Reached) -> list[End]:
    """Where the text had got to. That its figure was wrong is no fault of the next move."""
    found = [one._replace(truth=TRUE) for one in ends(line, after.when, after.value)]
    if after.value and after.value.hedge and after.when:  # A level stands for its noisy points.
        found.append(found[0]._replace(value=after.value.value))
    return found


def _sides(statement: Statement, line: Line) -> Iterator[tuple[list[End], list[End]]]:
    marks, mean, after = statement.qualifiers, "mean" in statement.qualifiers, statement.after
    first, last = [point(line, 0)], [point(line, line.last)]
    sized = statement.change or statement.percent or statement.factor
    if statement.time and not (statement.start or statement.end):
        yield from _during(statement, line, statement.time)
        return
    starts = stops = None
    if statement.end or statement.to:
        stops = ends(line, statement.end, statement.to, mean=mean)
        stops += ends(line, line.when(line.last), statement.to) if not statement.end else []
    if marks & {"from_peak", "from_low"}:
        top = int(line.values.argmax() if "from_peak" in marks else line.values.argmin())
        starts = [point(line, top, fit(statement.from_, line.at(top)))]
    elif statement.start or statement.from_:
        starts = ends(line, statement.start, statement.from_, mean=mean)
        if not statement.start and statement.from_:
            own = [*first, *(_left_at(line, after) if after and after.when else ())]
            own += [point(line, stop.first - 1) for stop in stops or () if stop.first]
            starts = [one._replace(truth=statement.from_.fit(one.value)) for one in own] + starts
            starts.sort(key=lambda one: -one.truth)
    if starts and stops:
        yield starts, stops
    elif stops:
        carried = _left_at(line, after) if after and (after.when or after.value) else []
        carried = [one for one in carried if one.last < stops[-1].first]
        yield carried, stops
        certain = bool(carried and "linked" in marks and after and after.when)
        before = [point(line, stop.first - 1) for stop in stops if stop.first]
        if "until" in marks or "before" in marks:
            yield _capped(first, CLOSE if certain else TRUE), stops
            yield _capped([point(line, max(stops[0].first - _reach(line), 0))], CLOSE), stops
        elif (
            not certain
            or "spike" in marks
            or "dip" in marks
            or statement.qualifiers & {"jump", "drop"}
        ):
            yield from ((before, stops), (first, stops))[
                :: -1 if marks & {"by", "overall"} or not statement.end else 1
            ][: 1 if certain else 2]
        if "yearly" in marks and statement.end:
            yield ends(line, statement.end.shifted("year", -1), None), stops
    elif starts:
        yield from _onwards(statement, line, starts, to_the_end="since" in marks or bool(sized))
    elif "linked" in marks and after and after.when and "overall" not in marks:
        yield from _onwards(statement, line, _left_at(line, after), to_the_end=False)
    elif ("then" in marks or marks & {"several", "another", "spike", "dip"}) and not marks & {
        "overall",
        "trending",
    }:
        return
    elif (
        "a" in marks
        and (statement.manner == "sharply" or "drop" in marks or "jump" in marks)
        and not marks & {"overall", "trending"}
    ):
        return  # "There was a sharp drop" does not say when.
    else:
        yield first, last
        if sized and line.last:
            yield [point(line, line.last - 1)], last
            low, high = sorted((int(line.values.argmin()), int(line.values.argmax())))
            yield [point(line, low, CLOSE)], [point(line, high)]


def _reach(line: Line) -> int:
    return max(line.last // 10, 3)


def _onwards(
    statement: Statement, line: Line, starts: list[End], *, to_the_end: bool
) -> Iterator[tuple[list[End], list[End]]]:
    """A move with no end lasts until the next that is told, or to the end, or for a while."""
    row, last = starts[0].last, [point(line, line.last)]
    soon = [point(line, min(row + _reach(line), line.last))]
    next_one = [point(line, min(row + 1, line.last))]
    if to_the_end:
        yield starts, last
    if statement.following:
        try:
            yield starts, ends(line, statement.following, None)
        except Unchecked:
            pass
    if not to_the_end:
        yield starts, soon
        agree = (next_one[0].value - starts[0].value) * (last[0].value - starts[0].value) > 0
        yield _capped(starts, TRUE if agree else CLOSE), last
        yield _capped(starts, CLOSE), next_one


def _during(statement: Statement, line: Line, when: When) -> Iterator[tuple[list[End], list[End]]]:
    """Against the period before, or else from its own first point to its last."""
    rows, marks = line.rows(when), statement.qualifiers
    if "start" in marks:
        yield from _onwards(statement, line, ends(line, when, None), to_the_end=False)
    if when.vague:
        span = range(max(rows[0] - 1, 0), rows.stop)
        yield [point(line, span[0])], [point(line, span[-1])]
        for one in span[:-1] if len(span) <= _MOST_ROWS else ():
            sure = "a" in marks or len(span) <= 4
            yield [point(line, one, TRUE if sure else CLOSE)], [point(line, one + 1)]
        return
    if "yearly" in marks:
        yield ends(line, when.shifted("year", -1), None), ends(line, when, None)
        return
    is_one = moved(when.start, when.unit, 1) >= when.stop
    if len(rows) > 1 and is_one and rows[0]:
        yield ends(line, when.shifted(when.unit, -1), None), ends(line, when, None)
    if rows[0]:
        yield [point(line, rows[0] - 1)], [point(line, rows[-1])]
    yield [point(line, rows[0])], [point(line, rows[-1])]
    if (
        len(rows) == 1
        and rows[0] < line.last
        and "a" in marks
        and not (statement.percent or statement.change)
    ):
        yield (
            [point(line, rows[0], CLOSE)],
            [point(line, rows[0] + 1)],
        )  # A chart's line falls from it.


def _judged(statement: Statement, line: Line, start: End, end: End) -> Outcome:
    sign, change = SIGNS[statement.kind], end.value - start.value
    truth = min(start.truth, end.truth, size_fit(statement, line, start.value, end.value))
    if statement.kind == "unchanged":
        truth = min(truth, Truth.of(not change, abs(change) <= 0.05 * line.height))
    elif sign and sign * change <= 0:
        trends = not (statement.to or statement.time) and (
            not statement.end or "trending" in statement.qualifiers
        )
        truth = min(truth, Truth.of(False, trends and _trends(line, start.first, end.last, sign)))
    elif sign and truth and start.last < end.first:
        if not (statement.whens() or statement.to or "linked" in statement.qualifiers):
            truth = min(truth, Truth.of(not _trends(line, start.first, end.last, -sign), True))
        truth = min(truth, _every_period(statement, line, start, end, sign))
        truth = min(truth, _manner(statement, line, start, end) if statement.manner else TRUE)
    if "incomplete" in statement.qualifiers and end.last != line.last:
        truth = FALSE
    return Outcome(truth, shown(statement, line, *sorted((start, end))))


def size_fit(statement: Statement, line: Line, before: float, after: float) -> Truth:
    change, truth = abs(after - before), TRUE
    if statement.change:
        truth = statement.change.having(value=abs(statement.change.value)).fit(change)
    if percent := statement.percent and statement.percent.having(
        value=abs(statement.percent.value)
    ):
        own = percent.fit(100 * change / abs(before)) if before else FALSE
        if line.is_a_share:  # People write "2%" for two points.
            own = max(own, line.own(percent, size=line.height).fit(change))
        truth = min(truth, own)
    if factor := statement.factor:
        low, high = sorted((before, after))
        own = factor.fit(high / low) if low > 0 else CLOSE
        if factor.unit == "named" and not factor.hedge and low > 0:  # It may have gone on.
            own = max(own, Truth.of(False, 0.85 <= high / low / factor.value <= 1.5))
        truth = min(truth, own)
    return truth


def shown(statement: Statement, line: Line, start: End, end: End) -> tuple[Claim, ...]:
    """What the series did between two ends, with the kinds of size that were stated."""
    if start.first < start.last or end.first < end.last:
        return tuple(
            line.claim(Mean, start=one.first, end=one.last, value=one.value) for one in (start, end)
        )
    before, after = line.at(start.first), line.at(end.first)
    if before == after:
        return (line.claim(Unchanged, start=start.first, end=end.first, value=after),)
    sizes = {"change": abs(after - before)} if statement.change else {}
    if statement.percent and before > 0:
        sizes["percent"] = 100 * abs(after / before - 1)
    if statement.factor and min(before, after) > 0:
        sizes["factor"] = max(before, after) / min(before, after)
    sizes = {name: size for name, size in sizes.items() if math.isfinite(size)}
    kind = Rise if after > before else Fall
    return (line.claim(kind, start=start.first, end=end.first, from_=before, to=after, **sizes),)


def _trends(line: Line, first: int, last: int, sign: int) -> bool:
    """Whether a straight line that goes that way explains a quarter of the variance."""
    if last - first < 4 or not line.height:
        return False
    values = line.values[first : last + 1] / 2 / (line.height / 2)
    values, along = values - values.mean(), np.linspace(-1, 1, last + 1 - first)
    slope = values @ along
    return bool(sign * slope > 0 and 4 * slope**2 >= (values @ values) * (along @ along))


def _every_period(statement: Statement, line: Line, start: End, end: End, sign: int) -> Truth:
    marks = statement.qualifiers
    loosely = "yearly" in marks and not statement.time and not statement.percent
    if not (statement.period or loosely):
        return TRUE
    if (
        statement.change
        or statement.percent
        or (statement.period and not line.is_sampled(statement.period))
    ):
        raise Unchecked("wording")
    steps = sign * np.diff(line.values[start.first : end.last + 1])
    lenient = loosely or marks & {"excepted", "overall", "mostly", "trending"}
    return Truth.of((steps > 0).all(), (steps > 0).mean() >= 0.6 if lenient else False)


def _manner(statement: Statement, line: Line, start: End, end: End) -> Truth:
    """People use adverbs loosely, so only a clear opposite is wrong."""
    manner, size = statement.manner, abs(end.value - start.value)
    of_chart, of_start = size / (line.height or 1), size / abs(start.value or 1e-300)
    if manner in ("sharply", "much"):
        return Truth.of(of_chart >= 0.2 or of_start >= 0.2, of_chart >= 0.03 or of_start >= 0.05)
    if manner == "slightly":
        return Truth.of(of_chart <= 0.3 or of_start <= 0.15, of_chart <= 0.7 or of_start <= 0.5)
    values = line.values[start.first : end.last + 1] * math.copysign(1, end.value - start.value)
    setback = float((np.maximum.accumulate(values) - values).max()) / size
    if manner in ("steadily", "steady", "slowly"):
        return Truth.of(
            setback <= (0.25 if manner != "slowly" else 0.5),
            setback <= 1 or manner == "slowly" or "excepted" in statement.qualifiers,
        )
    if manner == "unevenly":
        return Truth.of(setback >= 0.1, setback > 0)
    if manner == "further":
        return TRUE
    (claim, *others), earlier = shown(statement, line, start, end), statement.previous
    if others or not isinstance(claim, Movement):
        return CLOSE
    starts = (
        [None]
        if manner not in ("faster", "slower")
        else [0]
        if not (earlier and earlier.when)
        else [one.first for one in _left_at(line, earlier)]
    )
    starts = [row for row in starts if row is None or row < start.first]

    def holds(word: str | None) -> bool:
        return word is not None and any(
            claim.having(manner=word, previous=row).holds() for row in starts
        )

    return TRUE if holds(manner) else Truth.of(False, not holds(_OPPOSITES.get(str(manner))))


def _steps(statement: Statement, line: Line) -> Iterator[Outcome]:
    """In "it jumped to about 99 at noon", the figures are those of the levels on either side."""
    new, after = statement.to, statement.after
    old = statement.from_ or (after.value if after else None)
    if not (new and statement.end and (new.hedge or (old and old.hedge))):
        return
    for row in line.rows(statement.end)[:_MOST_ROWS]:
        if not row:
            continue
        sides = range(row), range(row, line.last + 1)
        before = line.closest(old, sides[0])[0] if old else row - 1
        (later,) = line.closest(new, sides[1])
        levels = line.at(before), line.at(later)
        kind = Jump if statement.kind == "rise" else Drop
        step = line.claim(kind, time=row, from_=levels[0], to=levels[1], sides=(before, later))
        if step.holds():
            truth = min(
                _is_typical(statement.from_, line.values[:row][::-1]),
                _is_typical(new, line.values[row:]),
            )
            yield Outcome(min(truth, size_fit(statement, line, *levels)), (step,))


def _is_typical(figure: Figure | None, values: np.ndarray) -> Truth:
    """Whether it is the median of the first few or many of some values."""
    widths = np.unique(np.geomspace(1, len(values), 24).astype(int)).tolist()
    return max(fit(figure, median(values[:width])) for width in widths)


def never(statement: Statement, line: Line) -> Outcome:
    """Whether it moved that way at any time of a span."""
    rows, sign = line.span(statement.start, statement.end, statement.time), SIGNS[statement.kind]
    rows = range(max(rows.start - (len(rows) == 1), 0), rows.stop)
    if len(rows) < 2:
        raise Unchecked("when")
    steps = np.diff(line.values[rows.start : rows.stop])
    row = rows[int((sign * steps if sign else np.abs(steps)).argmax())]
    found = shown(statement, line, point(line, row), point(line, row + 1))
    return Outcome(
        Truth.of(found[0].kind in (statement.kind, *("rise", "fall") * (not sign))), found
    )


def largest(statement: Statement, line: Line) -> Outcome:
    """Whether no change over as long a time was larger, or none outside the time named."""
    way = statement.kind.partition("_")[2]
    sign, values = SIGNS[way], line.values
    scope = line.span(statement.start, statement.end) if statement.time else line.rows(None)
    named = (
        statement.time
        or (statement.start and statement.end and statement.start.through(statement.end))
        or statement.end
    )
    if (
        statement.kind.startswith("smallest")
        or way == "unchanged"
        or len(scope) < 3
        or (statement.start and not named)
    ):
        raise Unchecked("wording")
    rows = line.rows(named) if named else scope
    rows = range(
        max(rows.start - (not statement.start or bool(statement.time)), scope.start), rows.stop
    )

    def sizes(lag: int) -> np.ndarray:
        changes = (
            values[scope.start + lag : scope.stop] / 2 - values[scope.start : scope.stop - lag] / 2
        )
        return sign * changes if sign else np.abs(changes)

    steps = sizes(1)
    top = scope.start + int(steps.argmax())
    stated = statement.having(kind=way, manner=None, change=statement.change, period=None)
    found = shown(stated, line, point(line, top), point(line, top + 1))
    if steps.max() <= 0 or len(rows) < 2 or rows.stop > scope.stop:
        return Outcome(FALSE, found)
    steepest = Steepest(
        **{name: getattr(found[0], name) for name in ("series", "start", "end", "from_", "to")},
        within=(scope[0], scope[-1]),
    )
    own = rows.start + int(steps[rows.start - scope.start : rows.stop - 1 - scope.start].argmax())
    options = [(own, own + 1, steps), (rows[0], rows[-1], sizes(len(rows) - 1))][: 1 + bool(named)]
    truths = []
    for first, last, rivals in options:
        share = rivals[first - scope.start] / max(rivals.max(), 1e-300)
        before, after = line.at(first), line.at(last)
        figures = min(
            fit(statement.from_, before),
            fit(statement.to, after),
            size_fit(stated, line, before, after),
        )
        truths.append(min(figures, Truth.of(share >= 1 - 1e-9, share >= 0.8)))
    return Outcome(max(truths), (steepest,))
