"""Which series can be ranked, and which led them for a lasting stretch."""

from typing import NamedTuple

import numpy as np

from truce_jax.captioning.comparison.table import Table
from truce_jax.captioning.comparison.units import share_a_unit
from truce_jax.captioning.story.changes import Scale, scale_of

_LASTING, _FEWEST_COLUMNS = 0.1, 3  # A lasting lead covers this share of the span's times.
_MOST_LEADS = 3


class Measures(NamedTuple):
    same_unit: bool  # so that levels and differences can be compared
    scale: Scale | None  # in which all the series' changes can be told


class Lead(NamedTuple):
    series: int
    start: int  # columns
    end: int


def measures_of(table: Table) -> Measures:
    same = share_a_unit(table.series)
    by_name = {scale_of(series, np.array([2.0])) for series in table.series}
    scale = scale_of(table.series[0], table.held) if len(by_name) == 1 else None
    if scale == "ratio" and not (table.held[:, 0] > 0).all():
        scale = None
    return Measures(same, scale if same or scale == "ratio" else None)


def lasting_leads(table: Table) -> list[Lead]:
    """The last few stretches in which one series stayed above all others, if the lead changed."""
    held = table.held
    leader = np.where((held == held.max(0)).sum(0) == 1, held.argmax(0), -1)
    starts = np.flatnonzero(np.diff(leader, prepend=-2))
    stops = np.append(starts[1:], len(leader))
    lasting = (stops - starts >= max(_LASTING * len(leader), _FEWEST_COLUMNS)) & (
        leader[starts] >= 0
    )
    leads: list[Lead] = []
    for start, stop in zip(starts[lasting].tolist(), stops[lasting].tolist(), strict=True):
        if leads and leads[-1].series == leader[start]:
            leads.pop()
        leads.append(Lead(int(leader[start]), start, stop - 1))
    return leads[-_MOST_LEADS:] if len(leads) > 1 else []
