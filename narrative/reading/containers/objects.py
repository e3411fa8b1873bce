"""Tables from Python's own values, and from arrays and frames, without importing their makers."""

import datetime
import numbers
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.data.zones import zone_named
from narrative.errors import InputError
from narrative.reading.containers.periods import period_starts
from narrative.reading.values.cells import Cells
from narrative.reading.values.clocks import from_instants
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.table import Column, Table, Times, distinct_names

_PERIODS = {"Y": "year", "M": "month", "D": "day", "W": "day"}
_PLAIN_NUMBERS = {int, float, type(None)}
_MOST_COLUMNS = 3  # Rows of up to so many numbers are points, as in [time, value], not series.
_NOTHING = ("NaT", "<NA>", "nan", "None")


def object_table(source: Any) -> Table:
    library = type(source).__module__.partition(".")[0]
    if library == "pandas" and hasattr(source, "index"):
        return _pandas_table(source)
    if hasattr(source, "column_names"):  # Arrow
        return _arrow_table(source)
    if library == "polars":
        frame = source.collect() if hasattr(source, "collect") else source
        parts = frame.get_columns() if hasattr(frame, "get_columns") else [frame]
        return columns_table({part.name or "value": part for part in parts})
    if isinstance(source, Mapping):
        return columns_table(source)
    if hasattr(source, "__array__"):
        return array_table(source if isinstance(source, np.ndarray) else np.asarray(source))
    try:
        items = list(source)
    except TypeError:
        raise InputError(
            f"a {type(source).__name__} cannot be read. Give a path, a list, an array or a frame."
        ) from None
    return items_table(items)


def columns_table(columns: Mapping[Any, Any], *, named: bool = True) -> Table:
    if not all(_is_sequence(values) for values in columns.values()):
        if any(map(_is_sequence, columns.values())):
            raise InputError("mixes columns with single values. Give a list for each column.")
        return columns_table({"time": list(columns), "value": list(columns.values())})
    return _table(list(map(str, columns)), [as_column(v) for v in columns.values()], named=named)


def array_table(array: np.ndarray) -> Table:
    """One series, or a series on each row of a matrix, unless its rows are too short for that."""
    if array.dtype.names:
        return columns_table({name: array[name] for name in array.dtype.names})
    if array.ndim == 1 or (array.ndim == 2 and 1 in array.shape):
        return columns_table({"value": array.reshape(-1)}, named=False)
    if array.ndim != 2:
        raise InputError(
            f"has {array.ndim} dimensions. Give one series, or a series on each row of a matrix."
        )
    if array.dtype.kind not in "biuf":
        return items_table(array.tolist())
    if len(array) > _MOST_COLUMNS >= array.shape[1]:
        return _table([""] * array.shape[1], list(array.T), named=False)
    table = columns_table({f"series {n}": row for n, row in enumerate(array, 1)})
    table.place_word = "item"
    return table


def items_table(items: Sequence[Any]) -> Table:
    """Values, records, or rows. Rows of plain numbers are a series each, as in an array."""
    if items and all(isinstance(item, Mapping) for item in items):
        names = dict.fromkeys(name for item in items for name in item)
        return columns_table({name: [item.get(name) for item in items] for name in names})
    if not items or not all(map(_is_sequence, items)):
        return columns_table({"value": items}, named=False)
    if fields := getattr(items[0], "_fields", None):
        items = [fields, *items]
    if len({len(item) for item in items}) > 1:
        raise InputError("has rows of different lengths. Give rows of one length, or one series.")
    if all(isinstance(cell, numbers.Real | None) for cell in items[0]) and not _are_points(items):
        return columns_table({f"series {n}": item for n, item in enumerate(items, 1)})
    headed = len(items) > 1 and all(
        isinstance(c, str) and cell_kind(c) is CellKind.TEXT for c in items[0]
    )
    columns = [as_column(cells) for cells in zip(*items[headed:], strict=True)]
    return _table(list(items[0]) if headed else [""] * len(columns), columns, named=headed)


def as_column(values: Any) -> Column:
    zone = _zone_of(values)
    if zone is not None:
        instants = (
            values.to_numpy(dtype=TIME_DTYPE)
            if hasattr(values, "iloc") or hasattr(values, "tz")
            else np.asarray(values)
        )
        return from_instants(
            _checked(instants), zone_named(zone) if isinstance(zone, str) else zone
        )
    kind = str(getattr(values, "dtype", ""))
    if kind.startswith("period["):
        return period_starts(values.array.asi8, kind[7:-1])
    if kind.endswith("Int128"):  # Polars has no array to give for these.
        return _plain_column(values.to_list())
    if not hasattr(values, "__array__"):
        return _plain_column(values)
    array = np.asarray(values)
    if array.ndim != 1:
        return Cells.of([""] * len(array))
    if np.ma.is_masked(values):
        return _plain_column(values.tolist())
    if array.dtype.kind in "iuf":
        return array
    if array.dtype.kind == "b":
        return array.astype(np.int8)
    if array.dtype.kind == "M":
        return Times(_checked(array), None, _PERIODS.get(np.datetime_data(array.dtype)[0]))
    if array.dtype.kind == "m":
        return _plain_column(array.astype("timedelta64[us]").tolist())
    return _plain_column(array.tolist())


def text_of(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds():.6f} s"
    if isinstance(value, Mapping) or _is_sequence(value):
        return ""
    try:
        text = str(value)
    except ValueError:  # an integer of thousands of digits
        return "inf"
    return "" if text in _NOTHING else text.removesuffix(".0")


def _plain_column(values: Sequence[Any]) -> Column:
    if set(map(type, values)) <= _PLAIN_NUMBERS:
        try:
            whole = all(type(value) is int for value in values)
            return np.array(values, np.int64 if whole else np.float64)
        except OverflowError:
            pass
    return Cells.of([value if type(value) is str else text_of(value) for value in values])


def _table(names: list[str], columns: list[Column], *, named: bool) -> Table:
    lengths = sorted({len(column) for column in columns})
    if len(lengths) > 1:
        raise InputError(f"has columns of different lengths: {lengths[0]} and {lengths[-1]}.")
    if not lengths or not lengths[0]:
        raise InputError("holds no values.")
    return Table(distinct_names(names), columns, named=named)


def _pandas_table(source: Any) -> Table:
    if source.ndim == 1:
        parts = [("value" if source.name is None else source.name, source)]
    else:
        parts = list(source.items())
    index = source.index
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    only_counts = index.name is None and getattr(index, "start", None) == 0 and index.step == 1
    kept = [] if only_counts else levels
    unnamed = "second" if index.dtype.kind == "m" else "index"
    parts = [(unnamed if level.name is None else level.name, level) for level in kept] + parts
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n, _ in parts]
    table = _table(names, [as_column(values) for _, values in parts], named=True)
    table.steps = 0 if index.dtype.kind == "m" else None
    return table


def _arrow_table(source: Any) -> Table:
    """pandas keeps its index and its periods in the metadata, and only numbers in the columns."""
    indices = (source.schema.pandas_metadata or {}).get("index_columns", [])
    names, columns, steps = [], [], None
    for index in indices:
        if isinstance(index, dict) and (index["name"], index["start"], index["step"]) != (
            None,
            0,
            1,
        ):
            counts = range(index["start"], index["stop"], index["step"])
            if len(counts) == source.num_rows:
                names.append(str(index["name"] or "index"))
                columns.append(as_column(np.array(counts)))
    pairs = zip(source.schema, source.columns, strict=True)
    for field, values in sorted(pairs, key=lambda pair: pair[0].name not in indices):
        if [field.name] == indices and str(field.type).startswith("duration"):
            steps = len(names)
        names.append(field.name.replace("__index_level_0__", "index"))
        # The type is an extension only once pandas has been imported, and has registered it.
        described = (field.metadata or {}).get(b"ARROW:extension:metadata", b"")
        if getattr(field.type, "extension_name", "") == "pandas.period":
            described = field.type.__arrow_ext_serialize__()
            values = values.cast(field.type.storage_type)
        if frequency := re.fullmatch(rb'{"freq": ?"(.*)"}', described):
            ordinals = np.asarray(values.fill_null(np.iinfo(np.int64).min))
            columns.append(period_starts(ordinals, frequency[1].decode()))
        else:
            columns.append(as_column(values))
    table = _table(names, columns, named=True)
    table.steps = steps
    return table


def _zone_of(values: Any) -> str | datetime.tzinfo | None:
    dtype = getattr(values, "dtype", None) or getattr(values, "type", None)
    dtype = getattr(dtype, "pyarrow_dtype", dtype)
    return getattr(dtype, "tz", None) or getattr(dtype, "time_zone", None)


def _checked(array: np.ndarray) -> np.ndarray:
    """Times in microseconds, with NaT for those outside the years 2 to 9998."""
    days = array.astype("datetime64[D]")
    inside = (days >= np.datetime64("0002-01-01")) & (days < np.datetime64("9999-01-01"))
    return np.where(inside, array, np.datetime64("NaT")).astype(TIME_DTYPE)


def _is_sequence(value: Any) -> bool:
    if isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0:
        return False
    return hasattr(value, "__len__") and hasattr(value, "__getitem__")


def _are_points(rows: Sequence[Any]) -> bool:
    """Whether rows of numbers start with an epoch time or a year, as in [1700000000, 2.5]."""
    firsts: list[Any] = [
        row[0] for row in rows if len(row) > 1 and isinstance(row[0], numbers.Real)
    ]
    if len(rows) > _MOST_COLUMNS >= len(rows[0]):
        return True
    if len(firsts) != len(rows) or len(rows) < 3:
        return False
    ordered = firsts in (sorted(firsts), sorted(firsts, reverse=True)) and firsts[0] != firsts[-1]
    return ordered and (min(firsts) > 7.9e8 or (len(rows[0]) == 2 and 1700 < min(firsts) < 2100))
