"""A series that is the sum of the others, whatever its name."""

import numpy as np

from narrative.claims.comparisons import Sum, adds_up, laid_out
from narrative.data.alignment import Table

_SAMPLE = 64  # columns that are enough to pick the likeliest series


def total_in(table: Table) -> Sum | None:
    """None if two series fit, as twins beside a negligible third do."""
    series, known = [*table.series, *table.left_out], np.isfinite(table.values).sum(0)
    fullest = np.flatnonzero(known >= np.sort(known)[-_SAMPLE:][0])
    sample = laid_out(table, fullest[:: len(fullest) // _SAMPLE or 1])
    shares = np.nan_to_num(sample) / (np.nanmax(np.abs(sample)) or 1)
    likeliest = np.abs(2 * shares - shares.sum(0)).sum(1).argsort()[:2]
    fits = (series[number] for number in likeliest if adds_up(sample, number))
    claims = [Sum(table=table, series=one, count=len(series) - 1) for one in fits]
    return claims[0] if len(claims) == 1 and claims[0].holds() else None
