"""Whether a statement that ranks, compares or counts the series of a table is true."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from narrative.claims import comparisons as claims
from narrative.claims.claim import Claim
from narrative.claims.series import Value
from narrative.data.alignment import Table, align
from narrative.data.units import share_a_unit
from truce_jax.checking.figures import Truth, fit
from truce_jax.checking.judging import moves
from truce_jax.checking.judging.moves import CLOSE, FALSE, SIGNS, TRUE
from truce_jax.checking.judging.stretches import exact
from truce_jax.checking.lines import Line, Unchecked
from truce_jax.checking.statements import Outcome, Statement, best

_DIFFER = {"starts_differ": ["start"], "ends_differ": ["end"], "both_differ": ["start", "end"]}
_DIFFER["long_gaps"] = []


class Tables:
    """The series on common times, as a comparison has them. A total is not among its parts."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self._series = [line.series for line in lines if line.last >= 0]

    @functools.cached_property
    def total(self) -> claims.Sum | None:
        from truce_jax.captioning.comparison.totals import total_in

        return total_in(table) if len(self._series) > 2 and (table := align(self._series)) else None

    @functools.cached_property
    def table(self) -> Table:
        parts = [one for one in self._series if not (self.total and one is self.total.series)]
        if len(parts) < 2 or (table := align(parts)) is None:
            raise Unchecked("time")
        return table

    @functools.cached_property
    def detector(self):  # type: ignore[no-untyped-def]
        from truce_jax.captioning.comparison.noticing import Detector

        return Detector(self.table, None)

    @functools.cached_property
    def clock(self) -> Line:
        """Its rows are the table's columns."""
        table = self.table
        places = (
            [table.place(column) for column in range(table.last + 1)]
            if table.series[0].offsets is not None
            else table.times
        )
        name = "steps" if table.series[0].times is None else "times"
        own = np.asarray(places, None if name == "steps" else "M8[us]")
        return Line(
            dataclasses.replace(
                table.series[0], values=np.zeros(len(own)), offsets=None, **{name: own}
            )
        )

    def number(self, line: int) -> int:
        series = self.lines[line].series
        if series not in self.table.series:
            raise Unchecked("time")
        return self.table.series.index(series)

    def point(self, number: int, column: int) -> Value:
        series, row = self.table.series[number], self.table.row(number, column)
        return Value(series=series, time=row, value=float(series.values[row]))

    def columns(self, statement: Statement) -> range:
        start = statement.start or statement.since
        return self.clock.span(start, statement.end, statement.time)

    def check_units(self, numbers: Sequence[int]) -> None:
        if not share_a_unit([self.table.series[n] for n in numbers], alike=True):
            raise Unchecked("unit")

    def ends(self, statement: Statement) -> tuple[np.ndarray, np.ndarray, int, int]:
        """Each series' value at the two ends of a move, or NaN, and those columns."""
        table = self.table
        if "like" in statement.qualifiers and self.detector.ends.periods:
            return *claims.ends_of(table, self.detector.ends.periods), 0, table.last
        columns = self.columns(statement)
        first = columns[0] - (bool(statement.time) and len(columns) == 1)
        if first < 0 or first == columns[-1]:
            raise Unchecked("when")
        whole = (first, columns[-1]) == (0, table.last)
        return *(table.held if whole else table.values).T[[first, columns[-1]]], first, columns[-1]


def rank(statement: Statement, tables: Tables) -> Outcome:
    """It was above or below all the others, or one other, throughout the time named."""
    own, table = tables.number(statement.series[0]), tables.table
    rivals = (
        [n for n in range(len(table)) if n != own]
        if statement.than is None
        else [tables.number(statement.than)]
    )
    tables.check_units([own, *rivals])
    sign = 1 if statement.kind in ("highest", "rise", "overtake") else -1
    columns = tables.columns(statement) if statement.whens() else range(table.last + 1)
    if statement.kind == "overtake":
        if not (statement.time and columns[0]):
            raise Unchecked("when")
        columns = range(columns[0] - 1, columns.stop)
    held = sign * table.held[:, columns.start : columns.stop]
    leads = held[own] > held[rivals].max(0)
    column = columns[int(leads.argmin())]
    if statement.kind == "overtake":
        truth, column = Truth.of(not leads[0] and leads[1:].any()), columns[0 if leads[0] else -1]
    elif not statement.whens():  # At the end, on the whole, or always?
        truth, column = (
            Truth.of(leads[-1] and leads.mean() > 0.5, leads[-1] or leads.mean() > 0.5),
            table.last,
        )
    else:
        on_average = bool(statement.time) and held[own].mean() > held[rivals].mean(1).max()
        edges = [
            tables.clock.rows(when)
            for when in (statement.start or statement.since, statement.end)
            if when
        ]
        inner = (
            leads[
                len(edges[0]) - 1 : len(leads)
                - len(edges[-1]) * (len(edges) > 1)
                + (len(edges) > 1)
            ]
            if edges
            else leads
        )
        truth = Truth.of(
            (len(inner) and inner.all()) or on_average, bool(statement.time) and leads.any()
        )
    rival = rivals[int((sign * table.held[rivals, column]).argmax())]
    mine, theirs = table.held[[own, rival], column].tolist()
    line = tables.lines[statement.series[0]]
    figure = statement.value or statement.to
    truth = min(
        truth, fit(figure and line.own(figure), mine), moves.size_fit(statement, line, theirs, mine)
    )
    return Outcome(truth, (tables.point(own, column), tables.point(rival, column)))


def change_rank(statement: Statement, tables: Tables) -> Outcome:
    """It rose or fell the most, the least, or more or less than another: in percent or in size."""
    rank, _, way = statement.kind.partition("_")
    own, sign, table = tables.number(statement.series[0]), SIGNS[way], tables.table
    others = (
        np.arange(len(table)) != own
        if statement.than is None
        else np.arange(len(table)) == tables.number(statement.than)
    )
    outcomes = []
    readings = [statement.having(qualifiers=statement.qualifiers | {"like"})] * (
        "mean" in statement.qualifiers
    )
    for reading in [
        *readings,
        statement.having(start=None, end=None, time=None)
        if "mean" in statement.qualifiers
        else statement,
    ][: 1 if readings else 2]:
        before, after, first, last = tables.ends(reading)
        for by in ("ratio", "difference")[bool((before <= 0).any()) :]:
            sizes = sign * (claims.changes_of(before, after, by) - (by == "ratio"))
            rivals = np.flatnonzero(others & ~np.isnan(sizes))
            if not len(rivals):
                raise Unchecked("time")
            direction = 1 if rank == "largest" else -1
            rival = int(rivals[(direction * sizes[rivals]).argmax()])
            found = [_moved(tables, number, first, last) for number in (own, rival)]
            outcomes.append(
                Outcome(
                    Truth.of(sizes[own] > 0 and direction * (sizes[own] - sizes[rival]) > 0),
                    tuple(found),
                )
            )
    return best(outcomes)


def _moved(tables: Tables, number: int, first: int, last: int) -> Claim:
    from truce_jax.captioning.comparison.ends import movement

    return movement(tables.table, number, first, last, "ratio")


def count(statement: Statement, tables: Tables) -> Outcome:
    """So many of the series did it. With no count, all of them did."""
    table, kind, marks = tables.table, statement.kind, statement.qualifiers
    before = after = None
    if kind in ("highest", "lowest"):
        columns, sign = tables.columns(statement), 1 if kind == "highest" else -1
        at = (sign * table.held).argmax(1)
        did, of = (columns.start <= at) & (at < columns.stop), len(table)
        tables.turned = table.held[np.arange(of), at][did], table.held[did, -1]  # type: ignore[attr-defined]
        pattern = {
            "pattern": "peak" if sign > 0 else "low",
            "start": columns[0],
            "end": columns[-1],
        }
        found: Claim = claims.Turn(table=table, count=int(did.sum()), of=of, **pattern)
    elif kind == "trendless":
        did, of = tables.detector.trendless, len(table)
        found = claims.TrendlessCrowd(
            table=table, start=0, end=table.last, of=of, trendless=int(did.sum())
        )
    elif kind not in SIGNS:
        raise Unchecked("wording")
    elif "sequel" in marks and "median" in marks and hasattr(tables, "turned"):
        return Outcome(_median_fit(statement, tables, *tables.turned, SIGNS[kind]))
    elif marks & {"sequel", "reversed"}:
        peak = (kind == "fall") == ("sequel" in marks)
        rows = table.held / (2 if peak else -2)
        did, of = (
            rows.max(1) - rows[:, [0, -1]].max(1) > claims.LEAST_RETURN * np.ptp(rows, axis=1),
            len(table),
        )
        found = claims.Reversal(
            table=table,
            start=0,
            end=table.last,
            of=of,
            pattern="peak" if peak else "low",
            count=int(did.sum()),
        )
    else:
        before, after, first, last = tables.ends(statement)
        did, of = np.sign(after - before) == SIGNS[kind], int(np.isfinite(after - before).sum())
        if (first, last) == (0, table.last) or kind not in ("rise", "fall"):
            own = (
                (before, after) if (first, last) == (0, table.last) else table.held.T[[first, last]]
            )
            counts = {"rose": own[1] > own[0], "fell": own[1] < own[0], "same": own[1] == own[0]}
            periods = tables.detector.ends.periods if "like" in marks else None
            found = claims.Crowd(
                table=table,
                start=first,
                end=last,
                of=len(table),
                periods=periods,
                **{name: int(one.sum()) for name, one in counts.items()},
            )
        else:
            found = claims.Turn(
                table=table, start=first, end=last, of=of, pattern=kind, count=int(did.sum())
            )
    truth = min(
        fit(exact(statement.of), of),
        fit(exact(statement.count), did.sum()) if statement.count else Truth.of(did.sum() == of),
    )
    if (
        truth < TRUE
        and (tables.total or table.left_out)
        and statement.of
        and statement.of.value == len(tables.lines)
    ):
        truth = CLOSE  # The writer counts series that a comparison leaves out.
    if (
        before is not None
        and after is not None
        and truth
        and (statement.percent or statement.change or statement.factor)
    ):
        truth = min(
            truth,
            _median_fit(statement, tables, before[did], after[did], SIGNS[kind])
            if "median" in marks
            else CLOSE,
        )
    return Outcome(truth, (found,))


def _median_fit(
    statement: Statement, tables: Tables, before: np.ndarray, after: np.ndarray, sign: int
) -> Truth:
    if not len(before):
        return FALSE
    by = "difference" if statement.change else "ratio"
    size, base = float(np.median(claims.changes_of(before, after, by))), float(by == "ratio")
    fits = moves.size_fit(statement, tables.clock, base, size)
    return min(fits, Truth.of(sign * (size - base) > 0))


def about_the_table(statement: Statement, tables: Tables) -> Outcome:
    """What a comparison says of totals, odd series, units and spans, by its own tests."""
    kind, named = statement.kind, [tables.lines[number].series for number in statement.series]
    if kind == "apart":
        apart = claims.NoSharedSpan(series=[line.series for line in tables.lines if line.last >= 0])
        return Outcome(TRUE, (apart,)) if apart.holds() else Outcome(CLOSE)
    table = tables.table
    if kind == "sum":
        total = tables.total
        right = total and named == [total.series] and fit(exact(statement.count), total.count)
        return Outcome(Truth.of(right), (total,)) if total else Outcome(CLOSE)
    if kind == "units":
        units = claims.Units(table=table)
        return Outcome(TRUE, (units,)) if units.holds() else Outcome(CLOSE)
    if kind == "odd":
        from truce_jax.captioning.comparison.oddness import odd_ones

        odd = [table.series[number] for number in odd_ones(tables.detector.courses)]
        truth = min(
            fit(exact(statement.count), len(odd)),
            Truth.of(odd and all(one in odd for one in named)),
        )
        found = claims.Odd(table=table, count=len(odd), series=odd[:3])
        return Outcome(
            truth if statement.count else max(truth, CLOSE),
            (found,) if odd and found.holds() else (),
        )
    span = claims.SharedSpan(
        table=table, start=0, end=table.last, left_out=len(table.left_out), differ=table.differ
    )
    if kind == "leaves_out":
        truth = min(
            fit(exact(statement.count), span.left_out),
            Truth.of(all(one in table.left_out for one in named)),
        )
    else:
        truth = Truth.of(
            set(_DIFFER[kind]) <= set(table.differ) and (table.differ or table.left_out), True
        )
    return Outcome(truth, (span,))
