"""Whether a series repeats, and is usually highest or lowest where a statement says."""

import numpy as np

from narrative.analysis.scalars import lower_median, quantiles
from narrative.claims.cycles import PERIODS, Cycle, Turns, parts_of
from narrative.claims.series import Highest, Lowest
from truce_jax.checking.terms.figures import CLOSE, FALSE, TRUE, Truth
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement, best

_CYCLES = {"minute": "hourly", "hour": "daily", "weekday": "weekly", "weekend": "weekly"}
_FEWEST = 1.8  # cycles that a series must hold


def _is_long_enough(line: Line, length: float) -> bool:
    return (
        line.height > 0 and 1.5 * line.step < length <= (np.ptp(line.places) + line.step) / _FEWEST
    )


def cycle(statement: Statement, line: Line) -> Outcome:
    """Its span, if it is given one, must be in the data. The whole series is tested."""
    line.span(statement.start, statement.end, statement.time)
    if statement.period and line.dated:
        lengths = [float(PERIODS[statement.period])]
    elif statement.value:
        lengths = [statement.value.value * (1 + off / 100) for off in sorted(range(-6, 7), key=abs)]
    else:
        raise Unchecked("wording")
    if not _is_long_enough(line, lengths[0]):
        raise Unchecked("short")
    claims = (line.claim(Cycle, length=length, period=statement.period) for length in lengths)
    found = next((claim for claim in claims if claim.holds()), None)
    # A faint cycle fails the test too, so failing it proves nothing.
    return Outcome(TRUE, (found,)) if found else Outcome(CLOSE)


def turn(statement: Statement, line: Line) -> Outcome:
    sign, figure = 1 if statement.kind == "usually_highest" else -1, statement.value
    if statement.part is None or line.series.times is None:
        if figure is None:
            raise Unchecked("wording")
        (row,) = line.closest(figure, line.rows(None))  # "with peaks of about 15"
        top = int((sign * line.values).argmax())
        upper = sign * line.at(row) >= sign * np.median(line.values)
        found = line.claim(Highest if sign > 0 else Lowest, time=top, value=line.at(top))
        return Outcome(min(figure.fit(line.at(row)), Truth.of(upper)), (found,))
    part, number = statement.part
    length = float(PERIODS[_CYCLES.get(part, "yearly")])
    if not _is_long_enough(line, length):
        raise Unchecked("short")
    parts = parts_of(line.series.times, part)
    parts = parts // 3 * 3 if part == "quarter" else parts
    if not len(rows := np.flatnonzero(parts == number)):
        raise Unchecked("time")

    def claim_at(row: int) -> Turns:
        peak, low = (row, None) if sign > 0 else (None, row)
        return line.claim(Turns, length=length, part=part, peak=peak, low=low)

    truth, own = TRUE, claim_at(int(rows[0]))
    if figure:
        low, middle, high = quantiles(line.values[rows], 0.3, 0.5, 0.7)
        lower = lower_median(line.values[rows])
        truth = max(
            figure.fit(middle), figure.fit(lower), Truth.of(False, low <= figure.value <= high)
        )
    if own.holds():
        return Outcome(truth, (own,))
    others = (claim_at(int(row)) for row in np.unique(parts, return_index=True)[1])
    return best(Outcome(FALSE, (one,)) for one in others if one.holds())
