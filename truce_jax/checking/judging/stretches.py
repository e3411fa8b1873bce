"""Whether a series kept to a level or a range, or had no trend, over the span that is named."""

import contextlib
from collections.abc import Callable, Iterator

import numpy as np

from narrative.analysis.scalars import lower_median, quantiles
from narrative.claims.comparisons import NoTrend
from narrative.claims.courses import (
    Constant,
    Count,
    Missing,
    Range,
    Trendless,
    Zeros,
    count_waves,
    turns_twice,
)
from narrative.claims.series import MOSTLY, NEAR, NEARLY_ALL, Level
from truce_jax.checking.judging import moves, points
from truce_jax.checking.judging.ends import point
from truce_jax.checking.terms.figures import CLOSE, FALSE, TRUE, Figure, Truth, fit
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement, best

# A stretch that spans these shares of its own size is flat, or is not, whatever the chart's scale.
_STABLE, _UNSTABLE = 0.02, 0.5
_BAND = 0.4  # of the chart. Nine tenths of a stretch that may be flat lie within this.
_SWING = 0.2  # of its range: how far a stretch that fluctuates goes back, in all
_SPIKE = 0.02  # of the series, on each side of its tip
_SPARED = 0.05  # of the points, by which a date that is given to the month may shift a share


def _over_its_span(test: Callable[[Statement, Line, range], Outcome]) -> Callable[..., Outcome]:
    def judged(statement: Statement, line: Line) -> Outcome:
        fewest = 1 if statement.value else 2
        spans = [span for span in dict.fromkeys(_spans(statement, line)) if len(span) >= fewest]
        if not spans:
            raise Unchecked("when")
        outcome = best(test(statement, line, span) for span in spans)
        # A stretch that the text does not place may lie anywhere.
        placed = statement.whens() or (statement.after and statement.after.when)
        low, high = statement.low or statement.value, statement.high or statement.value
        is_above = low and low.value > line.high and not low.fit(line.high)
        is_outside = is_above or (high and high.value < line.low and not high.fit(line.low))
        if statement.qualifiers & {"then", "a"} and not (placed or is_outside):
            return outcome._replace(truth=max(outcome.truth, CLOSE))
        return outcome

    return judged


def _spans(statement: Statement, line: Line) -> Iterator[range]:
    """A date may cover several rows, and a stretch with no end lasts until the next thing told."""
    after, time = statement.after, statement.time
    if time and not (statement.start or statement.end):
        rows = line.rows(time)
        if len(rows) > 1:
            yield rows
        else:  # "It levelled off in 2015."
            yield range(rows[0], min(rows[0] + 3, line.last + 1))
            yield range(max(rows[0] - 1, 0), rows.stop)
        return
    start = statement.start or (after.when if after else None)
    starts = line.rows(start) if start else range(1)
    if after and after.value and not statement.start:
        starts = range(min(line.closest(after.value, starts)), starts.stop)
    # It may begin just after the point that it is "since", or that the last move reached.
    if start and (not statement.start or statement.qualifiers & {"since", "after"}):
        starts = range(starts.start, starts.stop + (len(starts) == 1))
    stops = [line.last + 1]
    if statement.end:
        rows = line.rows(statement.end)
        stops = [rows.stop, rows.start + 1, (rows.start + rows.stop + 1) // 2]
    elif (
        statement.following
        and "since" not in statement.qualifiers
        and (start or "overall" not in statement.qualifiers)
    ):
        with contextlib.suppress(Unchecked):
            rows = line.rows(statement.following)
            stops = [rows.start, rows.start + 1, rows.stop - 1, *stops]
    yield from (
        range(first, stop)
        for stop in stops
        for first in (starts[0], starts[-1], starts[len(starts) // 2])
    )


def _bounds(line: Line, rows: range) -> tuple[np.ndarray, Range]:
    values = line.values[rows.start : rows.stop]
    low, high = (rows.start + int(row) for row in (values.argmin(), values.argmax()))
    span = {"start": rows[0], "end": rows[-1], "quotes": (low, high)}
    return values, line.claim(Range, low=line.at(low), high=line.at(high), **span)


def _without_spikes(statement: Statement, line: Line, rows: range) -> tuple[np.ndarray, bool]:
    """The values that it speaks of, and whether it allows for other exceptions."""
    kept, reach = np.ones(len(rows), bool), max(round(_SPIKE * line.last), 1)
    for spike in statement.spikes:
        with contextlib.suppress(Unchecked):
            if len(own := points.rows_of_a_spike(spike, line)) <= line.last:
                first, stop = own.start - reach - rows.start, own.stop + reach - rows.start
                kept[max(first, 0) : max(stop, 0)] = False
    marks = statement.qualifiers.union(*(one.qualifiers & {"several"} for one in statement.spikes))
    values = line.values[rows.start : rows.stop]
    return values[kept] if kept.any() else values, bool(marks & {"mostly", "excepted", "several"})


@_over_its_span
def level(statement: Statement, line: Line, rows: range) -> Outcome:
    """With a figure, that must be its middle. Without, it must be flat."""
    (values, bounds), figure = _bounds(line, rows), statement.value
    low, lower, middle, upper, high = quantiles(values, 0.05, 0.42, 0.5, 0.58, 0.95)
    near = np.count_nonzero(np.abs(values - middle) <= NEAR * line.height * 1.01) >= (
        NEARLY_ALL - _SPARED
    ) * len(values)
    spread = np.ptp(values) / max(abs(middle), 1e-300)
    may_be_flat = spread <= _UNSTABLE or high - low <= _BAND * line.height
    flat = Truth.of(near or spread <= _STABLE, may_be_flat)
    if figure is None:
        return Outcome(flat, (bounds,))
    sorted_middle, mean = lower_median(values), float((values / len(values)).sum())
    centres = middle, sorted_middle, mean, values.item(np.abs(values - mean).argmin())
    centred = max(map(figure.fit, centres))
    centred = max(centred, Truth.of(False, lower <= figure.value <= upper))
    claim = line.claim(Level, start=rows[0], end=rows[-1], value=sorted_middle)
    holds = bool(centred) and claim.holds()
    fitting = min(map(figure.having(hedge="about").fit, (low, high)))
    shape = Truth.of(holds, True) if "swings" in statement.qualifiers else max(flat, fitting)
    return Outcome(min(centred, shape), (claim if holds else bounds,))


@_over_its_span
def constant(statement: Statement, line: Line, rows: range) -> Outcome:
    (_, bounds), figure = _bounds(line, rows), statement.value
    assert figure
    values, spared = _without_spikes(statement, line, rows)
    same = np.abs(values - figure.value) <= figure.errors()[0]
    truth = Truth.of(
        same.mean() >= (MOSTLY - _SPARED if spared else 1),
        min(figure.fit(values.min()), figure.fit(values.max())),
    )
    value = float(values[same.argmax()])
    claim = line.claim(Constant, start=rows[0], end=rows[-1], value=value, mostly=not same.all())
    return Outcome(truth, (claim if truth == TRUE and claim.holds() else bounds,))


@_over_its_span
def within(statement: Statement, line: Line, rows: range) -> Outcome:
    """It kept between bounds. If it "ranged" between them, it reached them too."""
    (_, bounds), marks, truth = _bounds(line, rows), statement.qualifiers, TRUE
    values, mostly = _without_spikes(statement, line, rows)
    for sign, figure in ((1, statement.low), (-1, statement.high)):
        if figure is None:
            continue
        edges = quantiles(sign * values, 1 - MOSTLY, 0.4) if mostly else [(sign * values).min()] * 2
        surely, perhaps = (_keeps_to(figure, sign, sign * edge) for edge in edges)
        truth = min(truth, max(surely, min(perhaps, CLOSE)))
        if "tight" in marks and not (mostly or _is_a_frame(figure)):
            truth = min(truth, figure.fit(line.at(line.closest(figure, rows)[0])))
    if statement.count:
        off = abs(statement.count.value - count_waves(values))
        truth = min(truth, Truth.of(not off, off < statement.count.value))
    return Outcome(truth, (bounds,))


def _is_a_frame(bound: Figure) -> bool:
    """A round bound may only frame the values. An exact one is one of them."""
    return bool(bound.hedge) or bound.place > bound.digit


def _keeps_to(bound: Figure, sign: int, edge: float) -> Truth:
    if bound.bound:
        return bound.fit(edge)
    if sign * (edge - bound.value) >= 0:
        return TRUE
    roughly = bound.having(hedge="about").fit(edge) if _is_a_frame(bound) else FALSE
    return max(bound.fit(edge), min(roughly, CLOSE))


@_over_its_span
def swings(statement: Statement, line: Line, rows: range) -> Outcome:
    if not (statement.whens() or statement.after):
        raise Unchecked("when")  # Nearly every series fluctuates somewhere.
    values, bounds = _bounds(line, rows)
    steps = np.diff(values)
    back = min(steps[steps > 0].sum(), -steps[steps < 0].sum())
    return Outcome(
        Truth.of(turns_twice(values) and back >= _SWING * np.ptp(values), back > 0), (bounds,)
    )


@_over_its_span
def trendless(statement: Statement, line: Line, rows: range) -> Outcome:
    span = {"start": rows[0], "end": rows[-1]}
    for claim in (line.claim(Trendless, **span), line.claim(NoTrend, **span)):
        if claim.holds():
            return Outcome(TRUE, (claim,))
    ends = point(line, rows[0]), point(line, rows[-1])
    return Outcome(FALSE, moves.shown(statement, line, *ends))


def gap(statement: Statement, line: Line) -> Outcome:
    if not (statement.start and statement.end):
        raise Unchecked("when")
    before, after = line.rows(statement.start)[-1], line.rows(statement.end)[0]
    if after == before + 1:
        return Outcome(TRUE, (line.claim(Missing, start=before, end=after),))
    return Outcome(FALSE, (_bounds(line, range(min(before, after), max(before, after) + 1))[1],))


def counted(statement: Statement, line: Line) -> Outcome:
    """How many values it has, or how many of them are 0."""
    count = line.last + 1
    if statement.kind != "zeros":
        return Outcome(
            Truth.of(count == (statement.kind == "single")), (line.claim(Count, count=count),)
        )
    zeros = int(np.count_nonzero(line.values == 0))
    truth = min(fit(exact(statement.count), zeros), fit(exact(statement.of), count))
    return Outcome(truth, (line.claim(Zeros, count=zeros, of=count),))


def exact(count: Figure | None) -> Figure | None:
    """A count that ends in 0 has not been rounded."""
    return count and count.having(place=count.digit)
