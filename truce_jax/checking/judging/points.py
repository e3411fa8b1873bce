"""Whether a series had a value, an extreme or a spike when a statement says that it did."""

import numpy as np

from narrative.claims.series import Dip, Highest, Lowest, Mean, Spike, Total, Value
from narrative.claims.standings import Standing
from truce_jax.checking.terms.figures import CLOSE, FALSE, TRUE, Truth, fit
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement, best

# An extreme that is beaten by less than these shares of the chart is too close to call.
_TIE, _TIE_WITH_A_NEIGHBOUR = 0.05, 0.08
_MOST_TIPS = 12  # that are tried for "several times"
_SPIKE_WIDTH = 0.1  # of the series, on either side


def value(statement: Statement, line: Line) -> Outcome:
    figure, after = statement.value, statement.after
    if figure is None:
        raise Unchecked("wording")
    when = statement.time or (statement.end if not statement.start else None)
    rows = line.rows(when) if when else line.span(statement.start, statement.end)
    (row,) = line.closest(figure, rows)
    truth = figure.fit(line.at(row))
    if "is_last" in statement.qualifiers and rows[-1] < line.last:
        truth = min(truth, CLOSE)
    if statement.qualifiers >= {"reach", "not"} and not figure.bound:  # It may have leapt past.
        part = line.values[rows.start : rows.stop]
        truth = max(truth, Truth.of(False, part.min() <= figure.value <= part.max()))
    if "first" in statement.qualifiers and truth and rows[0]:  # "It first passed 200 in 2022."
        (sooner,) = line.closest(figure.having(hedge=figure.hedge or "at_least"), range(rows[0]))
        if (figure.bound or 1) * (line.at(sooner) - figure.value) > 0:
            truth = FALSE if figure.bound else CLOSE
            return Outcome(truth, (_point(line, sooner),))
    is_a_period = when and when.unit in ("year", "quarter") and not (when.vague or line.of)
    if is_a_period and len(rows) > 1:
        # One month's value is not its year's, but the last one is where the year ended.
        if "reach" not in statement.qualifiers and figure.fit(line.at(rows[-1])) < TRUE:
            truth = min(truth, CLOSE)
    elif not when and len(rows) > 1 and "reach" not in statement.qualifiers:
        own = line.rows(after.when) if after and after.when and not statement.start else None
        (likely,) = line.closest(figure, own) if own else [rows[-1]]
        part = line.values[rows.start : rows.stop]
        if statement.start or figure.bound:  # It is said of the whole span.
            off = -figure.bound * part if figure.bound else np.abs(part - figure.value)
            likely = likely if own else rows[int(off.argmax())]
        if figure.fit(line.at(likely)) == TRUE or (
            own and statement.qualifiers >= {"linked", "not"}
        ):
            row, truth = likely, figure.fit(line.at(likely))
        else:
            row, truth = likely, min(truth, CLOSE)
    return Outcome(truth, (_point(line, row),))


def _point(line: Line, row: int) -> Value:
    return line.claim(Value, time=row, value=line.at(row))


def aggregate(statement: Statement, line: Line) -> Outcome:
    """A total or a mean. Of a single point, either is its value."""
    rows = line.span(statement.start, statement.end, statement.time)
    values, is_mean = line.values[rows.start : rows.stop], statement.kind == "mean"
    if len(rows) == 1:
        return value(statement.having(time=line.when(rows[0])), line)
    if not np.isfinite(found := values.mean() if is_mean else values.sum()):
        raise Unchecked("wording")
    truth = fit(statement.value and statement.value.having(height=np.inf), float(found))
    if not all(map(line.covers, statement.whens())):
        truth = max(truth, CLOSE)
    elif not (statement.start or truth) and statement.value and line.of is None:
        # "The total was 5" may be one value of a series of totals.
        truth = min(value(statement, line).truth, CLOSE) if not statement.time else truth
    claim = line.claim(Mean if is_mean else Total, start=rows[0], end=rows[-1], value=float(found))
    return Outcome(truth, (claim,))


def extreme(statement: Statement, line: Line) -> Outcome:
    sign, kind = (1, Highest) if statement.kind == "highest" else (-1, Lowest)
    signed, figure = sign * line.values, statement.value
    if "always" in statement.qualifiers:
        raise Unchecked("wording")
    if statement.since:
        return _record_since(statement, line, sign)
    scope = line.span(statement.start, statement.end)
    rows = line.rows(statement.time) if statement.time else scope
    if not (statement.time or figure):
        if not statement.whens():
            raise Unchecked("when")
        scope = line.rows(None)  # "It peaked between 2005 and 2010."
    scope = scope if scope.start <= rows.start and rows.stop <= scope.stop else line.rows(None)
    top = scope.start + int(signed[scope.start : scope.stop].argmax())
    own = rows.start + int(signed[rows.start : rows.stop].argmax())
    mark = signed[top]
    if statement.count:  # It is one of the highest few.
        few = min(max(int(statement.count.value), 1), len(scope))
        mark = np.partition(signed[scope.start : scope.stop], -few)[-few]
    short = max(mark / 2 - signed[own] / 2, 0) / (line.height / 2 or 1)
    tie = _TIE_WITH_A_NEIGHBOUR if abs(own - top) == 1 else _TIE
    truth = min(fit(figure, line.at(own)), Truth.of(not short, short <= tie))
    bounds = {"start": scope[0], "end": scope[-1]} if len(scope) <= line.last else {}
    shown = own if signed[own] == signed[top] else top
    outcome = Outcome(truth, (line.claim(kind, time=shown, value=line.at(shown), **bounds),))
    if not truth and figure and statement.time and len(rows) > 1 and not statement.time.vague:
        # It may be meant as the extreme of that year alone.
        outcome = outcome._replace(truth=min(figure.fit(line.at(own)), CLOSE))
    if truth == TRUE or "local" not in statement.qualifiers:
        return outcome
    if figure:
        own = max(
            line.closest(figure, rows, 8),
            key=lambda row: min(figure.fit(line.at(row)), _turns(signed, row)),
        )
    start, end = max(own - 1, 0), min(own + 1, line.last)
    local = min(fit(figure, line.at(own)), _turns(signed, own))
    is_dated = statement.time and not statement.time.vague and fit(figure, line.at(own))
    if not local and is_dated and own and signed[own] > signed[:own].max():
        return outcome._replace(truth=CLOSE)  # It was the highest so far.
    sure = statement.qualifiers & {"a", "another", "wave"}
    claim = line.claim(kind, time=own, value=line.at(own), start=start, end=end)
    return best((outcome, Outcome(local if sure else min(local, CLOSE), (claim,) if local else ())))


def _turns(signed: np.ndarray, row: int) -> Truth:
    return Truth.of(signed[row] == signed[max(row - 1, 0) : row + 2].max())


def _record_since(statement: Statement, line: Line, sign: int) -> Outcome:
    """Nothing after the time named went as far, and something at that time did."""
    signed, earlier = sign * line.values, line.rows(statement.since)
    rows = line.rows(statement.time) if statement.time else range(earlier[-1], line.last + 1)
    own = rows.start + int(signed[rows.start : rows.stop].argmax())
    (rivals,) = (signed[:own] >= signed[own]).nonzero()
    since = int(rivals[-1]) if len(rivals) else None
    kind, end = Highest if sign > 0 else Lowest, own if since is None else None
    found = line.claim(kind, time=own, value=line.at(own), since=since, end=end)
    unbeaten = own > earlier[0] and (since is None or since <= earlier[-1])
    truth = Truth.of(unbeaten and (since is None or since in earlier or earlier[0] == 0), unbeaten)
    return Outcome(min(truth, fit(statement.value, line.at(own))), (found,))


def rows_of_a_spike(spike: Statement, line: Line) -> range:
    return line.span(spike.start, spike.end) if spike.start else line.rows(spike.end or spike.time)


def excursion(statement: Statement, line: Line) -> Outcome:
    """A spike or a dip: as a story means it, or a turn that stands out from the points around."""
    sign, kind = (1, Spike) if statement.kind == "rise" else (-1, Dip)
    signed, figure = sign * line.values, statement.to
    rows = rows_of_a_spike(statement, line)
    row = rows.start + int(signed[rows.start : rows.stop].argmax())
    if figure and figure.fit(line.at(row)) < TRUE and not statement.start:
        (row,) = line.closest(figure, rows)
    claim = line.claim(kind, time=row, value=line.at(row))
    reach = max(round(_SPIKE_WIDTH * line.last), 3)
    sides = signed[max(row - reach, 0) : row], signed[row + 1 : row + 1 + reach]
    stands = all(len(side) and side.min() < signed[row] for side in sides) and _turns(signed, row)
    truth = min(fit(figure, line.at(row)), Truth.of(stands))
    if "several" in statement.qualifiers and not _are_several(line, kind):
        truth = min(truth, CLOSE)
    if not statement.whens() or statement.change or statement.percent or statement.from_:
        truth = FALSE
    return Outcome(truth, (claim if truth and claim.holds() else _point(line, row),))


def _are_several(line: Line, kind: type[Spike | Dip]) -> bool:
    signed = kind.sign * line.values
    (tips,) = ((signed[1:-1] > signed[:-2]) & (signed[1:-1] >= signed[2:])).nonzero()
    rows = (tips[np.argsort(-signed[tips + 1])[:_MOST_TIPS]] + 1).tolist()
    return sum(line.claim(kind, time=row, value=line.at(row)).holds() for row in rows) > 1


def standing(statement: Statement, line: Line) -> Outcome:
    row, name = line.rows(statement.time)[-1], str(statement.manner)
    own = {"time": row, "value": line.at(row)}
    starts: list[int | None] = [None]
    if name == "recent":  # The range of its last level stretch, which is at least a tenth of it.
        starts = [int(row * share) for share in (0.9, 0.75, 0.5)]
    claims = [line.claim(Standing, standing=name, start=start, **own) for start in starts]
    found = next((claim for claim in claims if claim.holds()), None)
    return Outcome(Truth.of(found, name == "recent"), (found or line.claim(Value, **own),))
