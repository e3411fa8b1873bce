"""Questions that need not be asked, since every answer gives the same story.

The table is read again with one answer assumed. The question stands if that answer mattered.
"""

import copy
import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from narrative.data.log import EventLog
from narrative.data.readings import Readings
from narrative.data.series import Series
from narrative.errors import InputError
from narrative.reading.tables.overlaps import LoneRepeat
from narrative.reading.tables.spellings import RECENT_YEAR
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table
from narrative.reading.values.times import AmbiguousDates, NoYear

Reader = Callable[[Table, Options], Sequence[Series | EventLog]]


def read_assuming(read: Reader, table: Table, options: Options, *, years: bool) -> list[Any]:
    """What `read` makes of a table, with its warnings. A year is assumed only with `years`."""

    def assuming(**answer: Any) -> list[Any]:
        return read_assuming(read, table, dataclasses.replace(options, **answer), years=years)

    trial = copy.copy(table)  # Reading changes a table.
    for name in ("names", "columns", "warnings", "lost", "fiscal"):
        setattr(trial, name, copy.copy(getattr(table, name)))
    try:
        return _doubted(read(trial, options), trial.warnings)
    except AmbiguousDates as question:
        try:
            found = assuming(date_order="dmy")
        except InputError:
            raise question from None
        if np.ptp(_days(found)):
            raise
        doubt = "The date does not show its order, so the text names no date. Pass --date_order."
        return _doubted(found, [doubt], dates_shown="none")
    except NoYear:
        if options.year is not None or not years:
            raise
        days = _days(found := assuming(year=RECENT_YEAR))
        if np.ptp(days) > np.timedelta64(365, "D"):  # Two of them would go by one name.
            raise
        doubt = (
            "The dates have no year, so the text names none. Elsewhere they are taken to start in "
            f"{days.min().item().year}. If they do not, pass --year with that of the first row."
        )
        shown = "no year" if found[0].dates_shown == "whole" else "none"
        return _doubted(found, [doubt], dates_shown=shown)
    except LoneRepeat as question:
        found = assuming(overlap="all")
        valued = [one for one in found if one.times is not None and np.isfinite(one.values).any()]
        if any(Readings.of(one, None).measure == "sum" for one in valued):
            raise
        return _doubted(found, [f"Both rows are kept at {question}"])


def _days(found: Sequence[Series | EventLog]) -> np.ndarray:
    parts = ([one.times] if isinstance(one, Series) else [one.starts, one.ends] for one in found)
    times = np.concatenate([own for part in parts for own in part if own is not None])
    return times[~np.isnat(times)].astype("datetime64[D]")


def _doubted(found: Sequence[Series | EventLog], doubts: list[str], **changes: Any) -> list[Any]:
    warnings = tuple(dict.fromkeys([*doubts, *(found[0].warnings if found else ())]))
    return [dataclasses.replace(one, warnings=warnings, **changes) for one in found]
