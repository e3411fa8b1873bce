"""pandas' periods, which it stores as numbers that count from the one holding 1 January 1970."""

import re

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.errors import InputError
from narrative.reading.values.table import Times, quoted
from narrative.reading.values.time_shapes import MONTHS

_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_UNITS = {"M": "M", "D": "D", "H": "h", "T": "m", "MIN": "m", "S": "s", "MS": "ms", "US": "us"}
_UNITS |= {"L": "ms", "U": "us", "N": "ns", "NS": "ns"}


def period_starts(ordinals: np.ndarray, frequency: str) -> Times:
    """The first moment of each period. The suffix of Q-MAR or W-SUN says when periods end."""
    unit, _, last = re.sub(r"^\d+", "", frequency.upper()).partition("-")
    known = ordinals != np.iinfo(np.int64).min
    counts = np.where(known, ordinals, 0)
    period: str | None = "day"
    if unit in ("A", "Y", "Q"):
        size, early = 3 if unit == "Q" else 12, 12 - MONTHS.get(last.lower(), 12)
        starts = (counts * size - early).astype("datetime64[M]")
        period = "month" if early % size else "quarter" if unit == "Q" else "year"
    elif unit == "W":
        starts = (counts * 7 - 10 + _WEEKDAYS.index(last or "SUN")).astype("datetime64[D]")
    elif unit == "B":
        starts = np.busday_offset(np.zeros(len(counts), "datetime64[D]"), counts)
    elif unit in _UNITS:
        starts = counts.astype(f"datetime64[{_UNITS[unit]}]")
        period = {"M": "month", "D": "day"}.get(unit)
    else:
        raise InputError(f"has periods of {quoted(frequency)}. Convert them with to_timestamp().")
    return Times(np.where(known, starts.astype(TIME_DTYPE), np.datetime64("NaT")), None, period)
