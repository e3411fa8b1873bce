"""Tables from Python's own values, and from arrays and frames, without importing their makers.

Each comes down to pairs of a name and its values, which `named_table` makes into columns.
"""

import contextlib
import datetime
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.data.zones import zone_named
from narrative.errors import InputError
from narrative.reading.values.cells import Cells
from narrative.reading.values.clocks import from_instants
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.table import Column, Table, Times, distinct_names, quoted
from narrative.reading.values.time_shapes import MONTHS

_PERIODS = {"Y": "year", "M": "month", "D": "day", "W": "day"}
_MOST_COLUMNS = 3  # Rows of up to so many numbers are points, as in [time, value], not series.
_NOTHING = ("NaT", "<NA>", "nan", "None")
_NO_PERIOD = np.iinfo(np.int64).min
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
# pandas' frequencies, as numpy's units.
_UNITS = {"M": "M", "D": "D", "H": "h", "T": "m", "MIN": "m", "S": "s", "MS": "ms", "US": "us"}
_UNITS |= {"L": "ms", "U": "us", "N": "ns", "NS": "ns"}


def object_table(source: Any) -> Table:
    library = type(source).__module__.partition(".")[0]
    if library == "pandas" and hasattr(source, "index"):
        return _pandas_table(source)
    if hasattr(source, "column_names"):
        return _arrow_table(source)
    if library == "polars":
        frame = source.collect() if hasattr(source, "collect") else source
        parts = frame.get_columns() if hasattr(frame, "get_columns") else [frame]
        return named_table((part.name or "value", part) for part in parts)
    if isinstance(source, Mapping):
        if not any(map(_is_sequence, source.values())):
            source = {"time": list(source), "value": list(source.values())}
        if not all(map(_is_sequence, source.values())):
            raise InputError("mixes columns with single values. Give a list for each column.")
        return named_table(source.items())
    if hasattr(source, "__array__"):
        return _array_table(np.asanyarray(source))
    try:
        items = list(source)
    except TypeError:
        raise InputError(
            f"a {type(source).__name__} cannot be read. Give a path, a list, an array or a frame."
        ) from None
    return items_table(items)


def named_table(pairs: Iterable[tuple[Any, Any]], **fields: Any) -> Table:
    named = [(str(name), _as_column(values)) for name, values in pairs]
    lengths = sorted({len(column) for _, column in named})
    if len(lengths) > 1:
        raise InputError(f"has columns of different lengths: {lengths[0]} and {lengths[-1]}.")
    if not any(lengths):
        raise InputError("holds no values.")
    names, columns = zip(*named, strict=True)
    return Table(distinct_names(names), list(columns), **fields)


def items_table(items: Sequence[Any]) -> Table:
    """Values, records, or rows. Rows of plain numbers are a series each, as in an array."""
    if items and all(isinstance(item, Mapping) for item in items):
        names = dict.fromkeys(name for item in items for name in item)
        return named_table((name, [item.get(name) for item in items]) for name in names)
    if not items or not all(map(_is_sequence, items)):
        return named_table([("value", items)], named=False)
    if fields := getattr(items[0], "_fields", None):
        items = [fields, *items]
    if len({len(item) for item in items}) > 1:
        raise InputError("has rows of different lengths. Give rows of one length, or one series.")
    if all(isinstance(cell, numbers.Real | None) for cell in items[0]) and not _are_points(items):
        return named_table((f"series {n}", item) for n, item in enumerate(items, 1))
    worded = (isinstance(cell, str) and cell_kind(cell) is CellKind.TEXT for cell in items[0])
    headed, columns = len(items) > 1 and all(worded), zip(*items, strict=True)
    return named_table(((own[0] if headed else "", own[headed:]) for own in columns), named=headed)


def _are_points(rows: Sequence[Any]) -> bool:
    """Whether rows of numbers are short, or start with a time, as in [1700000000, 2.5]."""
    if len(rows) > _MOST_COLUMNS >= len(rows[0]):
        return True
    firsts: Any = [row[0] for row in rows if len(row) > 1 and isinstance(row[0], numbers.Real)]
    if len(firsts) != len(rows) or len(rows) < 3:
        return False
    ordered = firsts in (sorted(firsts), sorted(firsts, reverse=True)) and firsts[0] != firsts[-1]
    return ordered and (min(firsts) > 7.9e8 or (len(rows[0]) == 2 and 1700 < min(firsts) < 2100))


def _array_table(array: np.ndarray) -> Table:
    """One series, or a series on each row of a matrix, unless its rows are too short for that."""
    if array.dtype.names:
        return named_table((name, array[name]) for name in array.dtype.names)
    if array.ndim == 1 or (array.ndim == 2 and 1 in array.shape) or not array.size:
        return named_table([("value", array.reshape(-1))], named=False)
    if array.ndim != 2:
        raise InputError(
            f"has {array.ndim} dimensions. Give one series, or a series on each row of a matrix."
        )
    if array.dtype.kind not in "biuf":
        return items_table(array.tolist())
    if len(array) > _MOST_COLUMNS >= array.shape[1]:
        return named_table((("", column) for column in array.T), named=False)
    return named_table(((f"series {n}", row) for n, row in enumerate(array, 1)), place_word="item")


def _pandas_table(source: Any) -> Table:
    index, elapsed = source.index, source.index.dtype.kind == "m"
    only_counts = index.name is None and getattr(index, "start", None) == 0 and index.step == 1
    levels = [] if only_counts else map(index.get_level_values, range(index.nlevels))
    unnamed = "second" if elapsed else "index"
    parts = [(unnamed if level.name is None else level.name, level) for level in levels]
    if source.ndim == 1:
        source = source.to_frame("value" if source.name is None else source.name)
    parts += source.items()
    pairs = ((" ".join(map(str, n)) if isinstance(n, tuple) else n, own) for n, own in parts)
    return named_table(pairs, steps=0 if elapsed else None)


def _arrow_table(source: Any) -> Table:
    """pandas keeps its index and its periods in the metadata, and only numbers in the columns."""
    indices = (source.schema.pandas_metadata or {}).get("index_columns", [])
    parts: list[tuple[str, Any]] = []
    for index in (index for index in indices if isinstance(index, dict)):
        counts, rows = range(index["start"], index["stop"], index["step"]), range(source.num_rows)
        if len(counts) == len(rows) and (index["name"] is not None or counts != rows):
            parts.append((index["name"] or "index", np.array(counts)))
    pairs = zip(source.schema, source.columns, strict=True)
    for field, values in sorted(pairs, key=lambda pair: pair[0].name not in indices):
        # The type is an extension only once pandas has been imported, and has registered it.
        described = (field.metadata or {}).get(b"ARROW:extension:metadata", b"")
        if getattr(field.type, "extension_name", "") == "pandas.period":
            described = field.type.__arrow_ext_serialize__()
            values = values.cast(field.type.storage_type)
        if frequency := re.fullmatch(rb'{"freq": ?"(.*)"}', described):
            values = _period_starts(np.asarray(values.fill_null(_NO_PERIOD)), frequency[1].decode())
        parts.append((field.name.replace("__index_level_0__", "index"), values))
    elapsed = any([f.name] == indices and "duration" in str(f.type) for f in source.schema)
    return named_table(parts, steps=0 if elapsed else None)


def _as_column(values: Any) -> Column:
    if isinstance(values, Times):
        return values
    dtype: Any = getattr(values, "dtype", None) or getattr(values, "type", None)
    dtype = getattr(dtype, "pyarrow_dtype", dtype)
    if zone := getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None):
        of_pandas = hasattr(values, "iloc") or hasattr(values, "tz")
        instants = _checked(values.to_numpy(dtype=TIME_DTYPE) if of_pandas else np.asarray(values))
        return from_instants(instants, zone_named(zone) if isinstance(zone, str) else zone)
    if str(dtype).startswith("period["):
        return _period_starts(values.array.asi8, str(dtype)[7:-1])
    if str(dtype).endswith("Int128"):  # Polars has no array to give for these.
        values = values.to_list()
    elif hasattr(values, "__array__"):
        array, masked = np.asarray(values), np.ma.is_masked(values)
        if array.ndim != 1:
            return Cells.of([""] * len(array))
        if array.dtype.kind in "biuf" and not masked:
            return array.astype(np.int8) if array.dtype == bool else array
        if array.dtype.kind == "M" and not masked:
            return Times(_checked(array), None, _PERIODS.get(np.datetime_data(array.dtype)[0]))
        array = values if masked else array
        values = (array.astype("timedelta64[us]") if array.dtype.kind == "m" else array).tolist()
    if (types := set(map(type, values))) <= {int, float, type(None)}:
        with contextlib.suppress(OverflowError):
            return np.array(values, np.int64 if types <= {int} else np.float64)
    return Cells.of([value if type(value) is str else text_of(value) for value in values])


def text_of(value: Any) -> str:
    if isinstance(value, str | bytes):
        return value if isinstance(value, str) else value.decode(errors="replace")
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.6f} s"
    try:
        text = "" if isinstance(value, Mapping) or _is_sequence(value) else str(value)
    except ValueError:  # an integer of thousands of digits
        return "inf"
    return "" if text in _NOTHING else text.removesuffix(".0")


def _period_starts(ordinals: np.ndarray, frequency: str) -> Times:
    """pandas counts periods from that of 1 January 1970. Q-MAR and W-SUN say when they end."""
    unit, _, last = re.sub(r"^\d+", "", frequency.upper()).partition("-")
    known = ordinals != _NO_PERIOD
    counts, period = ordinals * known, _PERIODS.get("D" if unit == "B" else unit)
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
    else:
        raise InputError(f"has periods of {quoted(frequency)}. Convert them with to_timestamp().")
    return Times(np.where(known, starts.astype(TIME_DTYPE), np.datetime64("NaT")), None, period)


def _checked(array: np.ndarray) -> np.ndarray:
    """Times in microseconds, with NaT for those outside the years 2 to 9998."""
    days = array.astype("datetime64[D]")
    inside = (days >= np.datetime64("0002-01-01")) & (days < np.datetime64("9999-01-01"))
    return np.where(inside, array, np.datetime64("NaT")).astype(TIME_DTYPE)


def _is_sequence(value: Any) -> bool:
    if isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0:
        return False
    return hasattr(value, "__len__") and hasattr(value, "__getitem__")
