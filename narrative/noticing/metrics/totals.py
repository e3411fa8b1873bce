"""Totals of rows that come when they will, such as sales, where each row may look ordinary."""

from collections.abc import Iterator

import numpy as np

from narrative.analysis import robust
from narrative.claims.findings import Finding
from narrative.claims.metrics import OddTotal
from narrative.claims.recounts import Like
from narrative.data.readings import Readings
from narrative.data.times import DAY
from narrative.noticing.events import tails
from narrative.noticing.metrics.expectation import FEWEST
from narrative.noticing.metrics.grid import Grid
from narrative.noticing.metrics.weights import ALERT, weighed

# These are judgements. Four weeks of days hold each weekday in their usual range.
_PEERS = 28
_ALERT_WIDTHS = 1.5  # of the usual range, beyond it: five standard deviations of a normal total
_IRREGULAR = 0.25  # the share of odd pauses that closing hours cannot explain


def come_at_will(readings: Readings) -> bool:
    """Whether the rows are amounts within days, and not one for each step of a clock."""
    off_step = np.abs(np.diff(readings.times) / readings.step - 1) > 0.5
    irregular = not readings.even or off_step.sum() > _IRREGULAR * len(off_step)
    return readings.measure == "sum" and readings.step < DAY and bool(irregular)


def odd_totals(rows: Readings, grid: Grid, usual: Grid, earlier_only: bool) -> Iterator[Finding]:
    """The periods whose totals lie outside those of the nearest others, over the same part."""
    readings = grid.readings
    lump = float(rows.values @ rows.values) / max(np.abs(rows.values).sum(), 1e-300)
    edges = grid.edges[:: grid.size]
    # A record may start, and end, at any time of its first and last period.
    own = np.unique(grid.slot_of(readings.times) // grid.size)[1:]
    known = np.unique(usual.slot_of(usual.readings.times) // grid.size)[1:-1]
    for period, near in zip(own, robust.nearest(own, known, _PEERS, earlier_only), strict=True):
        if len(starts := edges[near[near >= 0]]) < FEWEST:
            continue
        start, end = int(edges[period]), int(edges[period + 1])
        length = min(end, readings.last + 1) - start
        like = Like(usual.readings, [(first, first + length) for first in starts.tolist()])
        theirs = np.sort([usual.readings.figure(*ends) or 0.0 for ends in like.stretches])
        seen, total = tails.usual_range(theirs), readings.figure(start, start + length) or 0.0
        # Rows that come at random make totals vary at least so much.
        scatter = 2.56 * np.sqrt(lump * np.abs(theirs).mean())
        widths = float(
            max(seen.low - total, total - seen.high) / max(seen.high - seen.low, scatter, 1e-300)
        )
        if widths > 0 and scatter > 0:
            claim = OddTotal(
                readings=readings,
                sign=1 if total > seen.high else -1,
                start=start,
                end=min(end, start + length + readings.step),
                over=readings.last >= end,
                value=total,
                usual=seen,
                like=like,
            )
            reason = f"the total is outside those of {len(starts)} other periods"
            yield weighed(claim, max(0.5 * (2 * ALERT) ** (widths / _ALERT_WIDTHS), 1e-300), reason)
