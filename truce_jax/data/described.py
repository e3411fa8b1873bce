"""Series of any length with what people wrote about them, from which the story model learns."""

import dataclasses
import hashlib
import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from narrative.data.series import Series
from narrative.errors import InputError
from narrative.reading import read_series
from truce_jax.data.facts import Facts, facts_in
from truce_jax.data.own_rows import Row, read_rows

_HELD_OUT = 0.25


class Described(NamedTuple):
    series: Series
    descriptions: list[Facts]  # empty if nobody described it
    held_out: bool


def read(path: str | os.PathLike[str]) -> list[Described]:
    """One for each row of a JSON Lines or CSV file: see docs/training.md."""
    file = Path(path).expanduser()
    rows = read_rows(file, captioned=False)
    if not rows:
        raise InputError(f"{file}: there are no series. Give one in each row.")
    held_out = {id(row): side for kin in _kin(rows) for row, side in _sides(kin)}
    teaching = [row for row in rows if row.captions] or rows
    if not any(row.split for row in rows) and all(held_out[id(row)] for row in teaching):
        held_out = dict.fromkeys(held_out, False)  # The hash left nothing to learn from.
    return [
        Described(series, [facts_in(text, series) for text in row.captions], held_out[id(row)])
        for row, series in zip(rows, map(_series, rows), strict=True)
    ]


def _series(row: Row) -> Series:
    row.check_length()
    name = row.title or "value"
    if row.clock is None:
        return Series(name=name, values=row.values, source=row.place)
    heading, times = row.clock
    try:
        columns = {heading: times, "value": row.values}
        (series,) = read_series(columns, time_column=heading, column="value")
    except InputError as error:
        # The reader's advice names flags that training does not take.
        cause = str(error).partition(": ")[2].partition(". ")[0].rstrip(".")
        advice = "Write times as 2020-03-15 or 2020-03-15T14:00, and steps as numbers."
        raise InputError(f"{row.place}: {cause}. {advice}") from None
    return dataclasses.replace(series, name=name, source=row.place)


def _family(row: Row) -> str:
    """What the charts of one indicator share, as in "Oil use, AUS" or the id "s252AUS"."""
    if row.title:
        return row.title.partition(",")[0].strip().casefold()
    return re.sub(r"(?<=\d)[A-Z_]+$", "", row.id) or row.values.tobytes().hex()


def _kin(rows: list[Row]) -> list[list[Row]]:
    """The groups that a family or the same values join, however indirectly."""
    links: dict[str | bytes, list[Row]] = defaultdict(list)
    for row in rows:
        links[_family(row)].append(row)
        links[row.values.tobytes()].append(row)
    groups = []
    for first in rows:
        group, waiting = {}, links.pop(_family(first), [])
        while waiting:
            row = waiting.pop()
            group[id(row)] = row
            waiting += links.pop(_family(row), []) + links.pop(row.values.tobytes(), [])
        if group:
            groups.append(list(group.values()))
    return groups


def _sides(kin: list[Row]) -> list[tuple[Row, bool]]:
    """A row's own split wins. The others follow their kin, or else a hash of their family."""
    given = [row.split != "train" for row in kin if row.split]
    digest = hashlib.sha256(min(map(_family, kin)).encode()).digest()
    side = any(given) if given else digest[0] < 256 * _HELD_OUT
    return [(row, row.split != "train" if row.split else side) for row in kin]
