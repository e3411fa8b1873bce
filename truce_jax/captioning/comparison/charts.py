"""The charts of a comparison."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from narrative.data.alignment import Table, clock_of
from narrative.data.groups import by_key
from narrative.data.series import Series, place_of
from narrative.showing.charts import Curves, Line

_MOST_CHARTS = 4
_WIDE_FACTOR = 100  # Positive values that span this are drawn on a logarithmic axis.


def charts_of(compared: Sequence[Series], named: set[str], *, indexed: bool) -> list[Curves]:
    """Lines that should be `indexed` all start at 100 if they can. Else each unit has a chart."""
    if indexed and not any((series.values <= 0).any() for series in compared):
        return [dataclasses.replace(_curves(compared, named), indexed=True, log=True)]
    named_first = sorted(compared, key=lambda series: series.name not in named)
    by_unit = by_key(named_first, lambda series: series.unit)
    return [_curves(group, named) for group in list(by_unit.values())[:_MOST_CHARTS]]


def within_span(table: Table, series: Series) -> Series:
    """From the value that holds as the span starts, or from the first, to the span's end."""
    known = np.flatnonzero(np.isfinite(series.values))
    counts = clock_of(series)[known].searchsorted(table.times[[0, -1]], "right")
    first, last = known[np.maximum(counts - 1, 0)]
    return series.take(slice(first, last + 1))


def _curves(group: Sequence[Series], named: set[str]) -> Curves:
    lines = [
        Line(
            place_of(series, np.arange(len(series))),
            series.values,
            series.name,
            "main" if series.name in named or len(group) <= 4 else "crowd",
        )
        for series in group
    ]
    low, high = (end([end(series.values) for series in group]) for end in (np.nanmin, np.nanmax))
    return Curves(
        lines=lines,
        unit=group[0].unit,
        x_name=group[0].time_column or "",
        log=bool(0 < low < high / _WIDE_FACTOR),
        resolution=group[0].resolution,
    )
