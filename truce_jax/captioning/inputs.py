"""What Python callers may pass as series."""

import dataclasses
import numbers
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

import narrative  # It imports its readers on first use, so that an array need not wait for them.
from narrative.data.series import Series
from narrative.errors import InputError


def as_series(
    values: Any, times: Any, name: str | None, *, several: bool = False, **reading: Any
) -> tuple[list[Series], bool]:
    """The series in `values`, and whether it was one series rather than a collection of them.

    `reading` has the options of `read_series`. Its `column` may hold `several` series only if so
    allowed.
    """
    columns = _named_columns(values)
    if columns and isinstance(values, Mapping):  # One may hold the times, as in a frame.
        import pandas

        try:
            frame = pandas.DataFrame(dict(columns))
        except (ValueError, TypeError) as error:
            raise InputError(f"the indexes cannot be aligned ({error}): give a list") from None
        found, single = _read(frame, reading, several)
    elif columns:  # Each keeps its own index.
        found = [as_series(one, None, title, **reading)[0][0] for title, one in columns]
        single = False
    elif (plain := _plain(values)) is None:
        found, single = _read(values, reading, several)
    elif given := " and ".join(n for n in reading if reading[n] is not None and n != "reveal"):
        raise InputError(f"{given} can serve only a frame or a file. In an array, NaN is a gap")
    else:  # A result reads its values again later, by when the caller may have reused the array.
        found = [dataclasses.replace(one, values=one.values.copy()) for one in plain[0]]
        single = plain[1]
    found = [one.totals() if one.itemised else one for one in found]
    if times is not None:
        found = [_timed(series, times) for series in found]
    if name is not None:
        if len(found) != 1:
            raise InputError(f"one name cannot serve {len(found)} series: leave it out")
        found = [dataclasses.replace(found[0], name=name)]
    return found, single


def as_rows(values: Any) -> np.ndarray:
    """`values` as an array [series, points] of numbers."""
    plain = type(values) is np.ndarray and values.ndim == 2 and values.dtype.kind in "fiu"
    return _finite(values) if plain else _floats(values, 2)


def _finite(array: np.ndarray) -> np.ndarray:
    if np.isinf(array).any():
        place = ", ".join(map(str, np.argwhere(np.isinf(array))[0]))
        raise InputError(f"values[{place}] is infinite: use NaN for a value that is missing")
    return array


def checked_count(name: str, count: Any, least: int) -> int:
    if isinstance(count, bool) or not isinstance(count, numbers.Integral) or int(count) < least:
        raise InputError(f"{name} is {count!r}: give a whole number, at least {least}")
    return int(count)


def _named_columns(values: Any) -> list[tuple[str, Any]]:
    """The pandas Series in a list, a dict or a `groupby`, if it holds nothing else."""
    if hasattr(values, "ngroups"):
        pairs = list(values)
    elif isinstance(values, Mapping):
        pairs = list(values.items())
    elif isinstance(values, list | tuple) and values and hasattr(values[0], "to_frame"):
        pairs = [(getattr(one, "name", None), one) for one in values]
    else:
        return []
    if not all(hasattr(one, "to_frame") and hasattr(one, "index") for _, one in pairs):
        return []
    return [
        (f"series {n}" if name is None else str(name), one)
        for n, (name, one) in enumerate(pairs, 1)
    ]


def _read(values: Any, reading: dict[str, Any], several: bool) -> tuple[list[Series], bool]:
    if (column := reading.get("column")) is not None:  # pandas may number its columns.
        reading = reading | {"column": str(column)}
    found = narrative.reading.read_series(values, **reading)
    for warning in dict.fromkeys(warning for series in found for warning in series.warnings):
        warnings.warn(warning, stacklevel=4)
    if column is not None and len(found) > 1 and not several:
        raise InputError(
            f"the column {column!r} holds {len(found)} series, such as {found[0].name!r}: give one "
            "of their names as the column, or leave it out to describe them all"
        )
    return found, column is not None or len(getattr(values, "shape", ())) == 1


def _plain(values: Any) -> tuple[list[Series], bool] | None:
    """As `as_series`, for what needs no reader: our own series, arrays and lists of numbers."""
    if isinstance(values, Series):
        return [values], True
    if isinstance(values, list | tuple):
        if values and all(isinstance(one, Series) for one in values):
            return list(values), False
        if not all(one is None or isinstance(one, numbers.Number) for one in values):
            if not all(isinstance(one, list | tuple) or _is_array(one) for one in values):
                return None
            return _numbered([_floats(row, 1) for row in values]), False  # of any lengths
    elif not (_is_array(values) or isinstance(values, range)):
        return None
    if (array := _floats(values, 1, 2)).ndim == 1:
        return [Series(name="value", values=array)], True
    return _numbered(list(array)), False


def _is_array(values: Any) -> bool:
    return hasattr(values, "__array_namespace__") and hasattr(values, "__len__")


def _numbered(rows: list[np.ndarray]) -> list[Series]:
    return [Series(name=f"series {n}", values=row) for n, row in enumerate(rows, 1)]


def _floats(values: Any, *ranks: int) -> np.ndarray:
    """Masked values and None become NaN."""
    try:
        array = values if isinstance(values, np.ndarray) else np.asarray(values)
        if array.dtype.kind not in "fiubO" and array.dtype.name != "bfloat16":
            raise TypeError(f"they are of type {array.dtype}")
        array = np.ma.filled(array.astype(np.float64, copy=False), np.nan)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"the values are not an array of real numbers: {error}") from None
    if array.ndim not in ranks:
        shapes = " or ".join({1: "[points]", 2: "[series, points]"}[rank] for rank in ranks)
        raise InputError(f"the values have the shape {array.shape}: give {shapes}")
    return _finite(np.asarray(array))


def _timed(series: Series, times: Any) -> Series:
    """`series` at `times`, which are read, and sorted by, as a file's column would be."""
    if len(times) != len(series):
        raise InputError(
            f"there are {len(times)} times for {len(series)} values: give one time for each value"
        )
    if series.times is not None:
        raise InputError("the values have times of their own: leave `times` out")
    if np.isnan(series.values).all():
        return series
    (timed,) = narrative.reading.read_series(
        {"time": times, "value": series.values}, time_column="time"
    )
    return dataclasses.replace(timed, name=series.name, unit=series.unit)
