"""Tables that are summed where they live, through Narwhals. Only the sums come to us."""

import functools
import operator
from collections.abc import Sequence
from typing import Any

import narwhals as nw
import numpy as np

from narrative.data.log import Categories
from narrative.data.sums import EXTREMES, Sums
from narrative.data.times import DAY, HOUR, MINUTE, SECOND, moment_of
from narrative.reading.containers.detection import read_table
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, distinct_names, fold
from truce_jax.transactions.ledger import Ledger, Row, Rows, Window, lacks, one_spelling
from truce_jax.transactions.roles import SAMPLE, Asked

_EVERY = {MINUTE: "1m", HOUR: "1h", DAY: "1d"}


class NotPlain(Exception):
    """The table needs our own reader, for the reason given."""


def _first_rows(frame: nw.LazyFrame[Any], asked: Asked, options: Options) -> Table:
    """As our reader has them. A measure of true and false counts as ones and zeros."""
    rows, measures = frame.head(SAMPLE).collect(), {fold(str(asked.column)), fold(str(asked.per))}
    flags = [
        c for c, dtype in rows.schema.items() if dtype == nw.Boolean and fold(str(c)) in measures
    ]
    rows = rows.with_columns(nw.col(name).cast(nw.Float64) for name in flags)
    return read_table(rows.to_dict(as_series=False), options)


class Engine(Ledger):
    """The roles of its columns are judged from its first rows, which our own reader is given."""

    def __init__(self, frame: nw.LazyFrame[Any], asked: Asked, options: Options) -> None:
        schema = frame.collect_schema()
        if not any(dtype in (nw.Date, nw.Datetime) for dtype in schema.dtypes()):
            raise NotPlain("it has no column of the type of dates")
        table = _first_rows(frame, asked, options)
        self._names = dict(zip(table.names, schema.names(), strict=True))
        sample = Rows(table, asked, options)
        self.roles, self.unit = sample.roles, sample.unit
        self._options, self._schema, measure = options, schema, self.roles.measure
        if sample.mended or options.missing is not None:
            raise NotPlain("some of its values must be left out")
        # The warnings on its first rows are given again for all of them.
        self.warnings = [one for one in sample.warnings if not one[0].isdigit()]
        self._value = self._number(measure.column, counted=measure.aggregate == "count")
        self._weight = self._number(measure.per)
        self._timed = self._with_time(frame)
        numbers = ((measure.column, self._value), (measure.per, self._weight))
        finite = (own.is_finite() for name, own in numbers if name)
        self._known = functools.reduce(operator.and_, finite, ~self._time.is_null())
        self._frame = self._timed.filter(self._known)
        # Days are cut where the last one most likely ends, which saves a pass over the table.
        last = _sums(self._timed.select(last=self._time.max()).collect(), "last")["last"][0]
        self._cut = int(last % DAY and (last // SECOND + 1) * SECOND % DAY)
        self._days = self._by_time(DAY, self._cut)

    def _with_time(self, frame: nw.LazyFrame[Any]) -> nw.LazyFrame[Any]:
        self._time = nw.col(name := self._names.get(self.roles.time, ""))
        dtype = self._schema.get(name)
        if dtype not in (nw.Date, nw.Datetime):
            raise NotPlain(f"{self.roles.time!r} is not of the type of dates")
        time = self._time.cast(nw.Datetime("us")) if dtype == nw.Date else self._time
        if getattr(dtype, "time_zone", None):
            zone = self._options.timezone
            time = (time.dt.convert_time_zone(zone) if zone else time).dt.replace_time_zone(None)
        try:
            return frame.with_columns(time.alias(name))
        except NotImplementedError:
            raise NotPlain("its engine keeps another time zone") from None

    def _number(self, name: str | None, *, counted: bool = False) -> nw.Expr:
        if name is None:
            return nw.lit(1.0)
        column, dtype = nw.col(self._names[name]), self._schema[self._names[name]]
        if counted:
            filled = column != "" if dtype == nw.String else ~column.is_null()
            return nw.when(filled).then(1.0)
        if not (dtype.is_numeric() or dtype == nw.Boolean):
            raise NotPlain(f"{name!r} is not of a type of numbers")
        return column.cast(nw.Float64)

    def _summed(
        self, frame: nw.LazyFrame[Any], keys: dict[str, nw.Expr], **fields: nw.Expr
    ) -> nw.DataFrame[Any]:
        """All summing in an engine is this one query."""
        sums = [getattr(nw.col(name), EXTREMES.get(name, "sum"))() for name in fields]
        rows = frame.select(**keys, **fields).group_by(*keys)
        return rows.agg(*sums, rows=nw.len()).collect()

    def _within(self, windows: Sequence[Window], frame: Any = None) -> nw.LazyFrame[Any]:
        def inside(start: int, end: int) -> nw.Expr:
            return (self._time >= moment_of(start)) & (self._time < moment_of(end))

        # One span around them all lets an engine pass over whole blocks of a sorted file.
        around = inside(min(one.start for one in windows), max(one.end for one in windows))
        each = functools.reduce(operator.or_, (inside(*one) for one in windows))
        return (self._frame if frame is None else frame).filter(around, each)

    def by_time(self, length: int, offset: int = 0) -> Sums:
        if (length, offset) == (DAY, 0):
            return Sums({**self._days.fields, "key": self._days["first"] // DAY}).joined("key")
        return self._days if (length, offset) == (DAY, self._cut) else self._by_time(length, offset)

    def _by_time(self, length: int, offset: int) -> Sums:
        def start(time: nw.Expr) -> nw.Expr:
            quicker = length == DAY and self._timed.implementation.is_duckdb()  # by a quarter
            return time.cast(nw.Date) if quicker else time.dt.truncate(_EVERY[length])

        keys = {"key": start(self._time), "known": self._known}
        if offset:
            keys["cut"] = start(self._time.dt.offset_by(f"-{offset // SECOND}s"))
        times = {"first": self._time, "last": self._time}
        found = self._summed(self._timed, keys, value=self._value, weight=self._weight, **times)
        measure = self.roles.measure
        untimed, valued = nw.col("key").is_null(), nw.col("known").fill_null(False)
        for rows, why in (
            (untimed, f"no time in {self.roles.time!r}"),
            (~untimed & ~valued, lacks(measure.column, measure.per)),
        ):
            if count := int(found.filter(rows)["rows"].sum() or 0):
                self.warnings.append(f"{count:,} row{'s' * (count > 1)} left out: {why}.")
        found = found.filter(~untimed, valued).sort("first")
        return _sums(found, "first", "last", "rows", "value", "weight")

    def sizes(self, windows: Sequence[Window], columns: Sequence[str]) -> list[int]:
        counts = {f"c{n}": nw.col(self._names[name]).n_unique() for n, name in enumerate(columns)}
        return list(map(int, self._within(windows).select(**counts).collect().row(0)))

    def row(self, window: Window, value: float) -> Row:
        fields = {"time": self._time, "weight": self._weight}
        if self.roles.label:
            fields["label"] = nw.col(self._names[self.roles.label])
        found = self._within([window]).filter(self._value == value).select(**fields)
        first = found.sort("time").head(1).collect()
        label = self._column(first["label"], self.roles.label).name(0) if self.roles.label else None
        return Row(int(_sums(first, "time")["time"][0]), float(first["weight"][0]), label)

    def targets(self, window: Window) -> Sums:
        target = self._number(str(self.roles.target))
        frame = self._within([window], self._timed).filter(target.is_finite())
        fields = {"value": target, "low": target, "high": target, "last": self._time}
        return _sums(self._summed(frame, {"key": target.is_null()}, **fields), *fields, "rows")

    def _pieces(self, edges: Sequence[int], kept: Sequence[Window], columns: Sequence[str]) -> Sums:
        keys = {f"c{n}": nw.col(self._names[name]) for n, name in enumerate(columns)}
        reached = ((self._time >= moment_of(edge)).cast(nw.Int16) for edge in edges)
        fields = self.roles.measure.fields(self._value, self._weight)
        fields |= {"low": self._value, "high": self._value}
        window = {"window": functools.reduce(operator.add, reached)}
        found = self._summed(self._within(kept), keys | window, **fields)
        rows = found["rows"].to_numpy()
        named = {
            name: one_spelling(self._column(found[key], name), rows)
            for key, name in zip(keys, columns, strict=True)
        }
        return Sums(_sums(found, *fields, "rows", "window").fields, named)

    def _column(self, values: nw.Series[Any], name: str) -> Categories:
        """Each distinct value is read and masked as a file's cell would be."""
        if values.dtype in (nw.Categorical, nw.Enum):
            values = values.cast(nw.String)
        distinct = values.drop_nulls().unique().sort().to_list()
        if not distinct:
            return Categories(np.full(len(values), -1, np.int32), ())
        codes = values.replace_strict(
            distinct, range(len(distinct)), default=-1, return_dtype=nw.Int32
        )
        read = read_table({distinct_names([name])[0]: distinct}, self._options).categories(0)
        return Categories(
            np.append(read.codes, np.int32(-1))[codes.fill_null(-1).to_numpy()], read.names
        )


def _sums(frame: nw.DataFrame[Any], *names: str) -> Sums:
    def array(name: str) -> np.ndarray:
        if frame[name].dtype == nw.Datetime:
            return frame[name].to_numpy().astype("datetime64[us]").view(np.int64)
        return frame[name].cast(nw.Int64 if name == "window" else nw.Float64).to_numpy().copy()

    return Sums({name: array(name) for name in names})
