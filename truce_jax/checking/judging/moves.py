"""Whether a series rose or fell as a statement says, under each reading of its two ends."""

import math
from collections.abc import Iterator

import numpy as np

from narrative.claims.claim import Claim
from narrative.claims.comparisons import Unchanged
from narrative.claims.courses import Drop, Jump, Steepest
from narrative.claims.series import Fall, Mean, Movement, Rise
from truce_jax.checking.judging.ends import MOST_ROWS, End, left_at, point, readings
from truce_jax.checking.terms.figures import CLOSE, FALSE, TRUE, Figure, Truth, fit
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement, best

SIGNS = {"rise": 1, "fall": -1, "move": 0, "unchanged": 0}
_OPPOSITES = {"faster": "slower", "accelerating": "slowing"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}
# What lies within these is too close to call. All of them are judgements.
_SAME = 0.05  # of the chart, for "unchanged"
_SETBACK = 0.05  # of the chart, for "every year"
_NEARLY_THE_LARGEST = 0.8  # of the largest change
_MOST_STEPS = 0.6  # of them all, for "mostly every year"
_SHORT, _BEYOND = 0.85, 1.5  # of the factor, for "doubled"
# An adverb is right up to its first share, and wrong past its second.
_SHARP = 0.2, 0.03  # of the chart. The first may also be of the value at the start.
_SLIGHT, _SLIGHT_OF_START = (0.3, 0.7), (0.15, 0.5)  # of the chart, or else of that value
_STEADY, _SLOW, _UNEVEN = (0.25, 1), 0.5, 0.1  # the worst setback, as a share of the move


def move(statement: Statement, line: Line) -> Outcome:
    is_yearly = "yearly_change" in statement.qualifiers and statement.start
    if statement.is_sized() and (statement.period or is_yearly):
        raise Unchecked("wording")  # a rate, as in "10% a year"
    outcome = best(_judged(statement, line, *pair) for pair in readings(statement, line))
    if outcome.truth < TRUE and statement.qualifiers & {"jump", "drop"} and statement.to:
        outcome = best((outcome, *_steps(statement, line)))
    if not outcome.found:
        raise Unchecked("when")
    return outcome


def _judged(statement: Statement, line: Line, start: End, end: End) -> Outcome:
    sign, change, marks = SIGNS[statement.kind], end.value - start.value, statement.qualifiers
    size = size_fit(statement, line, start.value, end.value)
    if not size and statement.to and statement.to.hedge:  # It may be of levels that were rounded.
        ends = (end.value + statement.to.place * off / 4 for off in range(-4, 5))
        size = min(max(size_fit(statement, line, start.value, one) for one in ends), CLOSE)
    truth = min(start.truth, end.truth, size)
    found = shown(statement, line, *sorted((start, end)))
    if "incomplete" in marks and end.last != line.last:
        truth = FALSE
    if statement.kind == "unchanged":
        is_close = abs(change) <= _SAME * line.height
        is_near = is_close or ("fairly" in marks and abs(change) <= 4 * _SAME * line.height)
        truth = min(truth, Truth.of(is_close if "fairly" in marks else not change, is_near))
    elif sign and sign * change <= 0:
        is_a_trend = not (statement.to or statement.time) and (
            not statement.end or "trending" in marks
        )
        truth = min(truth, Truth.of(False, is_a_trend and _trends(line, start, end, sign)))
    elif sign and truth and start.last < end.first:
        if not (statement.whens() or statement.to or "linked" in marks):
            truth = min(truth, Truth.of(not _trends(line, start, end, -sign), True))
        if statement.period or statement.manner or "yearly_change" in marks:
            return _along_the_way(statement, line, start, end, Outcome(truth, found))
    return Outcome(truth, found)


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
            own = max(own, Truth.of(False, _SHORT <= high / low / factor.value <= _BEYOND))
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


def _trends(line: Line, start: End, end: End, sign: int) -> bool:
    """Whether a straight line that goes that way explains a quarter of the variance."""
    if end.last - start.first < 4 or not line.height:
        return False
    values = line.values[start.first : end.last + 1] / 2 / (line.height / 2)
    values, along = values - values.mean(), np.linspace(-1, 1, len(values))
    slope = values @ along
    return bool(sign * slope > 0 and 4 * slope**2 >= (values @ values) * (along @ along))


def _along_the_way(move: Statement, line: Line, start: End, end: End, ends: Outcome) -> Outcome:
    """If "every year" or "steadily" is what fails, the worst setback is shown too."""
    values = line.values[start.first : end.last + 1] * SIGNS[move.kind]
    setbacks = np.maximum.accumulate(values) - values
    setback = float(setbacks.max()) / abs(end.value - start.value)
    truth = min(
        _every_period(move, line, np.diff(values)), _manner(move, line, start, end, setback)
    )
    found = ends.found
    if truth < TRUE and (move.period or move.manner in ("steadily", "steady")):
        last = int(setbacks.argmax() if setback else np.diff(values).argmin() + 1)
        first = int(values[:last].argmax()) if setback else last - 1
        rows = (point(line, start.first + row) for row in (first, last))
        found += shown(Statement(kind=move.kind), line, *rows)
    return Outcome(min(ends.truth, truth), found)


def _every_period(move: Statement, line: Line, steps: np.ndarray) -> Truth:
    marks = move.qualifiers
    loosely = "yearly_change" in marks and not move.time and not move.percent
    if not (move.period or loosely):
        return TRUE
    if move.period and not line.is_sampled(move.period):
        raise Unchecked("wording")
    if loosely or marks & {"excepted", "overall", "mostly", "trending"}:
        return Truth.of((steps > 0).all(), (steps > 0).mean() >= _MOST_STEPS)
    return Truth.of((steps > 0).all(), steps.min() >= -_SETBACK * line.height)


def _manner(move: Statement, line: Line, start: End, end: End, setback: float) -> Truth:
    """People use adverbs loosely, so only a clear opposite is wrong."""
    size = abs(end.value - start.value)
    of_chart, of_start = size / (line.height or 1), size / abs(start.value or 1e-300)
    match move.manner:
        case None | "further":
            return TRUE
        case "sharply" | "much":
            is_visible = move.manner == "much" or of_chart >= _SHARP[1]
            return Truth.of(max(of_chart, of_start) >= _SHARP[0], is_visible)
        case "slightly":
            shares = zip(_SLIGHT, _SLIGHT_OF_START, strict=True)
            return Truth.of(*(of_chart <= chart or of_start <= own for chart, own in shares))
        case "steadily" | "steady":
            is_excused = "excepted" in move.qualifiers
            return Truth.of(setback <= _STEADY[0], setback <= _STEADY[1] or is_excused)
        case "slowly":
            return Truth.of(setback <= _SLOW, True)
        case "unevenly":
            return Truth.of(setback >= _UNEVEN, setback > 0)
    return _pace(move, line, start, end)


def _pace(move: Statement, line: Line, start: End, end: End) -> Truth:
    """By a story's own test of "faster" and the like."""
    claim, *others = shown(move, line, start, end)
    if others or not isinstance(claim, Movement):
        return CLOSE
    earlier: list[int | None] = [None]
    if move.manner in ("faster", "slower"):
        began = left_at(line, move.previous) or [point(line, 0)]
        earlier = [one.first for one in began if one.first < start.first]

    def holds(word: str | None) -> bool:
        return any(word and claim.having(manner=word, previous=row).holds() for row in earlier)

    has_no_base = move.manner in ("faster", "slower") and not move.previous
    return Truth.of(holds(move.manner), has_no_base or not holds(_OPPOSITES.get(str(move.manner))))


def _steps(statement: Statement, line: Line) -> Iterator[Outcome]:
    """In "it jumped to about 99 at noon", the figures are those of the levels on either side."""
    new, after = statement.to, statement.after
    old = statement.from_ or (after.value if after else None)
    if not (new and statement.end and (new.hedge or (old and old.hedge))):
        return
    for row in line.rows(statement.end)[:MOST_ROWS]:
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
        if later - row <= MOST_ROWS and new.fit(levels[1]) == TRUE and old:  # It took a few points.
            yield _judged(statement, line, point(line, before), point(line, later, CLOSE))


def _is_typical(figure: Figure | None, values: np.ndarray) -> Truth:
    """Whether it is the median of the first few or many of some values."""
    widths = np.unique(np.geomspace(1, len(values), 24).astype(int)).tolist()
    places = ([(width - 1) // 2, width // 2] for width in widths)
    middles = (np.partition(values[: sum(two) + 1], two)[two] for two in places)
    found = [float(one) for pair in middles for one in (*pair, pair.mean())]
    near = found[: len(found) // 2]  # A level that ends between two widths lies among these.
    is_among = figure and near and min(near) <= figure.value <= max(near)
    return max(*(fit(figure, one) for one in found), Truth.of(False, is_among))


def at_any_step(statement: Statement, line: Line) -> Outcome:
    """Whether it moved that way at any time of a span."""
    rows, sign = line.span(statement.start, statement.end, statement.time), SIGNS[statement.kind]
    rows = range(max(rows.start - (len(rows) == 1), 0), rows.stop)
    if len(rows) < 2:
        raise Unchecked("when")
    sizes = _changes(line, rows, 1, sign)
    row = rows[int(sizes.argmax())]
    found = shown(statement, line, point(line, row), point(line, row + 1))
    return Outcome(Truth.of((sizes.max() > 0) != (statement.kind == "unchanged")), found)


def _changes(line: Line, rows: range, lag: int, sign: int) -> np.ndarray:
    halves = line.values[rows.start : rows.stop] / 2  # These cannot overflow.
    changes = halves[lag:] - halves[:-lag]
    return sign * changes if sign else np.abs(changes)


def largest(statement: Statement, line: Line) -> Outcome:
    """Whether no change over as long a time was larger, or none outside the time named."""
    way, start, end = statement.kind.partition("_")[2], statement.start, statement.end
    scope = line.span(start, end) if statement.time else line.rows(None)
    if way == "unchanged" or len(scope) < 3:
        raise Unchecked("wording")
    if not (statement.whens() or statement.to or statement.is_sized()):
        raise Unchecked("when")
    rows = (
        line.span(start, end, statement.time) if not statement.time else line.rows(statement.time)
    )
    if not (start or statement.time or statement.qualifiers & {"before", "until"}):
        rows = line.rows(end)
    if statement.time or not start:
        rows = range(max(rows.start - 1, scope.start), rows.stop)
    steps, stated = _changes(line, scope, 1, SIGNS[way]), statement.having(kind=way)
    top = scope.start + int(steps.argmax())
    ends = {"start": top, "end": top + 1, "from_": line.at(top), "to": line.at(top + 1)}
    found = shown(stated, line, point(line, top), point(line, top + 1))
    if steps.max() <= 0 or len(rows) < 2 or rows.stop > scope.stop:
        return Outcome(FALSE, found)
    if not statement.is_sized():
        found = ()
    own = rows.start + int(_changes(line, rows, 1, SIGNS[way]).argmax())
    truth = FALSE
    for first, last in [(own, own + 1), (rows[0], rows[-1])][: 1 + (len(rows) < len(scope))]:
        rivals = _changes(line, scope, last - first, SIGNS[way])
        share = max(rivals[first - scope.start], 0) / max(rivals.max(), 1e-300)
        before, after = line.at(first), line.at(last)
        figures = (
            fit(stated.from_, before),
            fit(stated.to, after),
            size_fit(stated, line, before, after),
        )
        truth = max(truth, min(*figures, Truth.of(share >= 1 - 1e-9, share >= _NEARLY_THE_LARGEST)))
    return Outcome(truth, (line.claim(Steepest, **ends, within=(scope[0], scope[-1])), *found))
