"""Which series can be ranked, and which led them for a lasting stretch."""

import re
from typing import NamedTuple

import numpy as np

from narrative.reading.tables.headers import unit_in
from truce_jax.captioning.comparison.table import Table
from truce_jax.captioning.story.changes import Scale, scale_of

# A unit that stands for a different one in each series.
OWN_CURRENCY = re.compile(r"\bLCU\b|(local|national) currenc|monnaie (locale|nationale)", re.I)
# Names that say what is measured. Series that differ in this are not taken to share a unit.
_MEASURES = [
    re.compile(rf"\b({words})s?\b")
    for words in (
        "price|prix|cost|coût|revenue|profit|salary|wage|gdp|pib",
        "number|nombre|count|volume|quantity|quantité|population|order|request|user|visit",
        "employee|staff|headcount|effectif",
        "latency|latence|duration|durée",
        "speed|vitesse",
        "pressure|pression",
        "weight|poids|mass",
        "height|distance|length|hauteur",
        "memory|mem|mémoire|byte",
        "voltage|tension",
        "power|puissance",
        "rating|score",
        "rain|rainfall|precipitation|pluie|précipitation",
    )
]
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
    """Names count as well as units: a temperature and a humidity never share one."""
    units, plain = {series.unit for series in table.series}, np.array([2.0])
    by_name = {scale_of(series, plain) for series in table.series}
    named = {_measured(series.name) for series in table.series if not series.unit}
    # A long table's series are named "Chad: births" if it has several columns of values.
    columns = {series.name.rpartition(": ")[2] for series in table.series if not series.unit}
    same = len(named) <= len(units) == len(by_name) == 1 and not 1 < len(columns) <= len(table) / 2
    same = same and not OWN_CURRENCY.search(units.pop() or "")
    scale = scale_of(table.series[0], table.held) if len(by_name) == 1 else None
    if scale == "ratio" and not (table.held[:, 0] > 0).all():
        scale = None
    return Measures(same, scale if same or scale == "ratio" else None)


def _measured(name: str) -> tuple[object, ...]:
    """The measures that a name speaks of, and the unit that ends one such as "depth_mm"."""
    words, (stem, _, last) = name.replace("_", " ").lower(), name.rpartition("_")
    unit = unit_in(f"({last})") if stem and len(last) > 1 else None
    return unit, *(bool(measure.search(words)) for measure in _MEASURES)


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
