"""Whether so many series did something, and what a comparison says of a whole table."""

from typing import Any, NamedTuple

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.claim import Claim
from truce_jax.captioning.comparison.oddness import odd_ones
from truce_jax.checking.judging import moves
from truce_jax.checking.judging.stretches import exact
from truce_jax.checking.judging.tables import Tables
from truce_jax.checking.terms.figures import CLOSE, FALSE, TRUE, Truth, fit
from truce_jax.checking.terms.lines import Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement

_DIFFER = {"starts_differ": {"start"}, "ends_differ": {"end"}, "both_differ": {"start", "end"}}


class _Tally(NamedTuple):
    did: np.ndarray  # for each series
    of: int
    claim: Claim
    ends: tuple[np.ndarray, np.ndarray] | None = None  # of each series' move


def count(statement: Statement, tables: Tables) -> Outcome:
    """So many of the series did it. With no count, all of them did."""
    did, of, claim, ends = _tally(statement, tables)
    stated, number = exact(statement.count), int(did.sum())
    truth = min(
        fit(exact(statement.of), of), stated.fit(number) if stated else Truth.of(number == of)
    )
    if truth < TRUE and of < len(tables.lines) and fit(exact(statement.of), len(tables.lines)):
        truth = CLOSE  # The writer may count series that a comparison leaves out.
    if statement.value or statement.from_ or statement.to:
        truth = min(truth, CLOSE)
    if truth and (statement.is_sized() or statement.qualifiers & {"from_peak", "from_low"}):
        is_a_median = ends and "median" in statement.qualifiers
        own = _median_fit(statement, tables, *np.array(ends)[:, did]) if is_a_median else CLOSE
        truth = min(truth, own)
    return Outcome(truth, (claim,))


def _tally(statement: Statement, tables: Tables) -> _Tally:
    table, kind, marks = tables.table, statement.kind, statement.qualifiers
    everything: dict[str, Any] = {"table": table, "start": 0, "end": table.last, "of": len(table)}
    if kind == "trendless":
        did = tables.detector.trendless
        return _Tally(
            did, len(table), claims.TrendlessCrowd(**everything, trendless=int(did.sum()))
        )
    if kind in ("highest", "lowest") or marks & {"from_peak", "from_low"}:
        is_a_peak = kind == "highest" or "from_peak" in marks
        columns, at = tables.columns(statement), (table.held * (2 * is_a_peak - 1)).argmax(1)
        did = (columns.start <= at) & (at < columns.stop)
        pattern = "peak" if is_a_peak else "low"
        everything |= {"start": columns[0], "end": columns[-1]}
        turn = claims.Turn(**everything, pattern=pattern, count=int(did.sum()))
        return _Tally(
            did, len(table), turn, (table.held[np.arange(len(at)), at], table.held[:, -1])
        )
    if kind not in ("rise", "fall", "unchanged") or statement.manner or statement.period:
        raise Unchecked("wording")
    if marks & {"reverses", "reversed"}:
        pattern = "peak" if (kind == "fall") == ("reverses" in marks) else "low"
        did = claims.reversed_at(pattern, table.held)
        return _Tally(
            did, len(table), claims.Reversal(**everything, pattern=pattern, count=int(did.sum()))
        )
    return _moved(statement, tables)


def _moved(statement: Statement, tables: Tables) -> _Tally:
    table, kind = tables.table, statement.kind
    before, after, first, last = tables.ends(statement)
    ways, of = np.sign(after - before), int(np.isfinite(after - before).sum())
    did = ways == moves.SIGNS[kind]
    span: dict[str, Any] = {"table": table, "start": first, "end": last, "of": of}
    claim: Claim
    if (first, last) == (0, table.last) or kind == "unchanged":
        span |= {
            name: int((ways == way).sum()) for name, way in (("rose", 1), ("fell", -1), ("same", 0))
        }
        periods = tables.detector.ends.periods if statement.qualifiers & {"like", "mean"} else None
        claim = claims.Crowd(**span, periods=periods)
    else:
        claim = claims.Turn(**span, pattern=kind, count=int(did.sum()))
    return _Tally(did, of, claim, (before, after))


def _median_fit(
    statement: Statement, tables: Tables, before: np.ndarray, after: np.ndarray
) -> Truth:
    if not len(before):
        return FALSE
    by = "difference" if statement.change else "ratio"
    size, base = float(np.median(claims.changes_of(before, after, by))), float(by == "ratio")
    fits = moves.size_fit(statement, tables.clock, base, size)
    return min(fits, Truth.of(moves.SIGNS[statement.kind] * (size - base) > 0))


def about_the_table(statement: Statement, tables: Tables) -> Outcome:
    """Totals, odd series, units and spans, by a comparison's own tests."""
    kind, stated = statement.kind, exact(statement.count)
    named = [tables.lines[number].series for number in statement.series]
    claim: Claim
    if kind in ("apart", "units"):
        series = [line.series for line in tables.lines if line.last >= 0]
        is_apart = kind == "apart"
        claim = claims.NoSharedSpan(series=series) if is_apart else claims.Units(table=tables.table)
        return Outcome(TRUE, (claim,)) if claim.holds() else Outcome(CLOSE)
    table, total = tables.table, tables.total
    if kind == "sum":
        if total is None:
            return Outcome(CLOSE)
        return Outcome(min(Truth.of(named == [total.series]), fit(stated, total.count)), (total,))
    if kind == "odd":
        odd = [table.series[number] for number in odd_ones(tables.detector.courses)]
        claim = claims.Odd(table=table, count=len(odd), series=odd[:3])
        if not (odd and claim.holds()):
            return Outcome(CLOSE)
        truth = min(fit(stated, len(odd)), Truth.of(all(one in odd for one in named), True))
        return Outcome(truth, (claim,))
    left_out = table.left_out
    claim = claims.SharedSpan(
        table=table, start=0, end=table.last, left_out=len(left_out), differ=table.differ
    )
    if kind == "leaves_out":
        truth = min(fit(stated, len(left_out)), Truth.of(all(one in left_out for one in named)))
    else:
        truth = Truth.of(
            _DIFFER.get(kind, set()) <= set(table.differ) and (table.differ or left_out), True
        )
    return Outcome(truth, (claim,))
