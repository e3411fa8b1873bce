"""The figures of those claims that take a judgement, and not only a sum."""

import dataclasses
from typing import Any

import numpy as np

from narrative.analysis.drivers import NOW
from narrative.claims.metrics import Happening
from narrative.data.times import moment_of
from narrative.errors import InputError
from narrative.noticing.metrics.metric import Metric
from narrative.noticing.metrics.stretches import Stretch
from narrative.options import Options
from narrative.reading.values.table import quoted
from truce_jax.transactions.review import Review

# These are judgements.
MOST = 0.5  # of a change, for one thing to be said to account for it
_HUGE = 3  # times the largest other row of the two periods
_NEARLY_ALL = 2 / 3  # of a column's values
_FEWEST_CHANGES = 4
_OUT_OF_REACH = 10  # times the figure, for a target


def breadth(review: Review) -> dict[str, Any] | None:
    """Of the column with the fewest values over two, or else of any."""
    if not (review.change and review.search.rest_moved):
        return None
    splits = {column: review.split(column)[1] for column in review.columns[0]}
    column = min(splits, key=lambda one: (splits[one].shape[-1] < 3, splits[one].shape[-1]))
    moves = np.subtract(*review.measure.of(*splits[column]))
    count = int((moves * review.change > 0).sum())
    figures = {"broad": True, "column": column, "count": count, "of_": len(moves)}
    return figures if count >= max(_NEARLY_ALL * len(moves), 2) else None


def huge_row(review: Review) -> dict[str, Any] | None:
    if not (review.change and review.before) or review.measure.aggregate == "count":
        return None
    if review.periods.one_time_each:  # Each row is then a segment's total, and no transaction.
        return None
    cells = review.compared
    extremes = np.where(abs(cells["low"]) > abs(cells["high"]), cells["low"], cells["high"])
    cell = int(abs(extremes).argmax())
    value, own = float(extremes[cell]), int(cells["window"][cell])
    window, others = review.windows[own], np.delete(abs(extremes), cell)
    rows, total, weight = (review.periods.total(window, f) for f in ("rows", "value", "weight"))
    if abs(value) < _HUGE * others.max(initial=0) or rows < 2 * _HUGE:
        return None
    row = review.ledger.row(window, value)
    without = review.measure.of(total - value, weight - row.weight)
    share = float((review.measure.of(total, weight) - without) / review.change)
    share *= 1 if own == NOW else -1
    # Its own cell may hide rows as large.
    hidden = abs(cells["value"][cell] - value) / max(cells["rows"][cell] - 1, 1)
    if not share >= MOST / 2 or abs(value) < _HUGE * hidden:
        return None
    segment = review.named({name: int(one.codes[cell]) for name, one in cells.columns.items()})
    figures = {"time": moment_of(row.time), "value": value, "percent": 100 * share}
    return figures | {"label": row.label, "segment": segment}


def target(review: Review) -> tuple[float | None, bool]:
    """The period's target, and whether a column gives it only for the part that is recorded."""
    if not isinstance(given := review.ledger.roles.target, str):
        return given, False
    if not len(found := review.ledger.targets(review.periods.whole)):
        raise InputError(f"--target: {quoted(given)} has no value in this period. Give a number.")
    total, rows, low, high, last = (
        found[f].item() for f in ("value", "rows", "low", "high", "last")
    )
    if not review.measure.adds_up:
        return total / rows, False
    # One number on every row may be each row's part, or the whole period's target.
    whole, now = review.periods.whole, review.now
    scale = (whole.end - whole.start) / (now.end - now.start)
    reached, recorded = abs(review.value or 0) * scale, review.periods.total(now, "rows") * scale
    if low == high and reached <= abs(low) * recorded**0.5:
        return low, False
    if abs(total) > _OUT_OF_REACH * reached > 0 and rows > _OUT_OF_REACH:
        raise InputError(
            f"--target: {quoted(given)} adds up to {total:,.0f}, so its rows seem to repeat their "
            "targets. Give the period's target as a number."
        )
    return total, not review.periods.finished and last < review.now.end


def standing(review: Review) -> dict[str, Any] | None:
    """As `truce-narrate --metric` would judge the figures of the same part of each period."""
    series = review.like_course
    changes = np.diff(series.values[:-1])
    if review.change is None or (count := int(np.isfinite(changes).sum())) < _FEWEST_CHANGES:
        return None
    if review.periods.period != "year":  # Decades are too long a cycle for a business.
        metric = Metric(
            dataclasses.replace(series, unit=None), None, None, Options(aggregate="mean")
        )
        if Stretch(metric, *review.now, ()).judged:
            found = (one.claim for one in metric.found if one.severity)
            signs = {
                one.sign for one in found if isinstance(one, Happening) and one.overlap(*review.now)
            }
            if len(signs) < 2 and 0 not in signs:
                return {"level": ("usual", "high", "low")[sum(signs)]}
    return {"count": count, "low": float(np.nanmin(changes)), "high": float(np.nanmax(changes))}
