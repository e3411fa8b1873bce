"""Whether a series of a table stood above another or above all, or moved more than they did."""

import numpy as np

from narrative.claims.comparisons import changes_of
from narrative.claims.series import Mean
from narrative.data.units import share_a_unit
from truce_jax.captioning.comparison.ends import movement
from truce_jax.checking.judging import moves
from truce_jax.checking.judging.tables import Tables
from truce_jax.checking.terms.figures import Truth, fit
from truce_jax.checking.terms.lines import Unchecked
from truce_jax.checking.terms.statements import Outcome, Statement, best

_MOST_SHOWN = 5  # rivals, where a rank is in question
_SIDES = {"highest": 1, "rise": 1, "overtake": 1, "lowest": -1, "fall": -1}


def _rivals(statement: Statement, tables: Tables) -> tuple[int, list[int]]:
    own = tables.number(statement.series[0])
    if statement.than is None:
        return own, [number for number in range(len(tables.table)) if number != own]
    return own, [tables.number(statement.than)]


def by_level(statement: Statement, tables: Tables) -> Outcome:
    """It was above or below all the others, or one other, throughout the time named."""
    (own, rivals), table, kind = _rivals(statement, tables), tables.table, statement.kind
    is_a_move = kind in ("rise", "fall") and not statement.qualifiers & {"higher", "lower"}
    if kind not in _SIDES or is_a_move:
        raise Unchecked("wording")
    pair = [table.series[own], table.series[rivals[0]]]
    if not (tables.share_a_unit if statement.than is None else share_a_unit(pair, alike=True)):
        raise Unchecked("unit")
    columns = tables.columns(statement)
    if kind == "overtake":
        if not (statement.time and columns[0]):
            raise Unchecked("when")
        columns = range(columns[0] - 1, columns.stop)
    held = _SIDES[kind] * table.held[[own, *rivals], columns.start : columns.stop]
    leads = (held[1:] >= held[0]).sum(0) == (statement.rank.value - 1 if statement.rank else 0)
    column = columns[int(leads.argmin())]
    if kind == "overtake":
        truth, column = Truth.of(not leads[0] and leads[1:].any()), columns[0 if leads[0] else -1]
    elif "always" in statement.qualifiers:
        truth = Truth.of(leads.all())
    elif not statement.whens():  # At the end, on the whole, or always?
        readings = leads[-1], leads.mean() > 0.5
        truth, column = Truth.of(all(readings), any(readings)), table.last
    elif statement.time and not (statement.start or statement.end):
        on_average = not statement.rank and held[0].mean() > held[1:].mean(1).max()
        truth = Truth.of(leads.all() or on_average, leads.any())
    else:  # A lead may have begun or ended anywhere in the month or year that is named.
        first = tables.clock.rows(statement.start)[-1] if statement.start else columns[0]
        last = tables.clock.rows(statement.end)[0] if statement.end else columns[-1]
        inner = leads[min(first, last) - columns[0] : max(first, last) - columns[0] + 1]
        truth = Truth.of(inner.all() if first <= last else inner.any())
    rivals = [rivals[one] for one in np.argsort(-held[1:, column - columns[0]], kind="stable")]
    rival = rivals[0]
    mine, theirs = table.held[[own, rival], column].tolist()
    line, figure = tables.lines[statement.series[0]], statement.value or statement.to
    figures = min(
        fit(figure and line.own(figure), mine),
        fit(statement.from_ and line.own(statement.from_), theirs),
        moves.size_fit(statement, line, theirs, mine),
    )
    shown = [own, *(rivals[:_MOST_SHOWN] if statement.rank else [rival])]
    return Outcome(min(truth, figures), tuple(tables.point(number, column) for number in shown))


def by_like_periods(statement: Statement, tables: Tables) -> Outcome:
    """It rose or fell from one period's mean to another's, as a comparison has those periods."""
    own, periods = tables.number(statement.series[0]), tables.detector.ends.periods
    if not periods or statement.to or statement.from_ or statement.is_sized():
        raise Unchecked("wording")
    before, after, _, _ = tables.ends(statement)
    line, times = tables.lines[statement.series[0]], tables.clock.when
    spans = (line.span(times(one.start), times(one.end)) for one in periods)
    means = (
        line.claim(Mean, start=rows[0], end=rows[-1], value=float(values[own]))
        for rows, values in zip(spans, (before, after), strict=True)
    )
    return Outcome(
        Truth.of(np.sign(after[own] - before[own]) == moves.SIGNS[statement.kind]), tuple(means)
    )


def by_change(statement: Statement, tables: Tables) -> Outcome:
    """It rose or fell the most, the least, or more or less than another: in percent or in size."""
    rank, _, way = statement.kind.partition("_")
    (own, rivals), side = _rivals(statement, tables), 1 if rank == "largest" else -1
    before, after, first, last = tables.ends(statement)
    known = np.array([one for one in rivals if np.isfinite(after[one] - before[one])])
    if not len(known) or not moves.SIGNS[way]:
        raise Unchecked("wording" if len(known) else "time")
    outcomes = []
    for by in ["difference"] if (before <= 0).any() else ["ratio", "difference"]:
        sizes = moves.SIGNS[way] * (changes_of(before, after, by) - (by == "ratio"))
        rival = int(known[(side * sizes[known]).argmax()])
        found = (movement(tables.table, number, first, last, "ratio") for number in (own, rival))
        truth = Truth.of(sizes[own] > 0 and side * (sizes[own] - sizes[rival]) > 0)
        outcomes.append(Outcome(truth, tuple(found)))
    return best(outcomes)
