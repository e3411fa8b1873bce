"""Runs a statement on the data, and finds the exact claims that the data makes in its place."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from truce_jax.checking.clauses import OF_TABLES
from truce_jax.checking.figures import Truth
from truce_jax.checking.judging import cycles, moves, points, stretches, tables
from truce_jax.checking.lines import Line, Unchecked
from truce_jax.checking.statements import Outcome, Reached, Statement, best
from truce_jax.checking.times import SECONDS

_JUDGES: dict[str, Callable[[Statement, Line], Outcome]] = {
    "value": points.value,
    "standing": points.standing,
    "level": stretches.level,
    "constant": stretches.constant,
    "range": stretches.within,
    "swings": stretches.swings,
    "trendless": stretches.trendless,
    "gap": stretches.gap,
    "cycle": cycles.cycle,
    **dict.fromkeys(moves.SIGNS, moves.move),
    **dict.fromkeys(("mean", "total"), points.aggregate),
    **dict.fromkeys(("highest", "lowest"), points.extreme),
    **dict.fromkeys(("zeros", "empty", "single"), stretches.counted),
    **dict.fromkeys(("usually_highest", "usually_lowest"), cycles.turn),
    **{f"{rank}_{way}": moves.largest for rank in ("largest", "smallest") for way in moves.SIGNS},
}
KINDS = _JUDGES.keys() - {"standing", "cycle", "usually_highest", "usually_lowest"}
_LEVELS = ("value", "from_", "to", "low", "high")
_BY_PERIOD = {
    "value",
    "highest",
    "lowest",
    "rise",
    "fall",
    "move",
    "unchanged",
    "largest_rise",
    "largest_fall",
    "largest_move",
}


class Judge:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines, self._tables = lines, tables.Tables(lines)

    def __call__(self, statement: Statement) -> Outcome:
        """Raises `Unchecked` if the statement cannot be run."""
        if statement.reason:
            raise Unchecked(statement.reason)
        denied = "not" in statement.qualifiers
        if denied and (statement.manner or statement.period) and statement.kind != "standing":
            raise Unchecked("wording")  # What is denied in "it did not rise steadily"?
        with np.errstate(all="ignore"):
            outcome = best(self._readings(statement))
        return outcome._replace(truth=Truth(2 - outcome.truth)) if denied else outcome

    def _readings(self, statement: Statement) -> Iterator[Outcome]:
        kind, marks, several = statement.kind, statement.qualifiers, len(self._lines) > 1
        if (
            kind in (*OF_TABLES, "odd", "sum", "leaves_out")
            or kind == "overtake"
            or "only_among" in marks
        ):
            if not several:
                raise Unchecked("series")
            judge = (
                tables.rank if kind in ("overtake", "highest", "lowest") else tables.about_the_table
            )
            yield judge(statement, self._tables)
        elif "counted" in marks:
            yield tables.count(statement, self._tables)
        elif statement.than is not None and kind in moves.SIGNS:
            yield tables.rank(statement, self._tables)
        elif several and kind.startswith(("largest", "smallest")) and "among" in marks:
            own = self._of_one(
                statement.having(kind=kind.partition("_")[2], qualifiers=marks - {"among"})
            )
            ranked = tables.change_rank(statement, self._tables)
            yield min(ranked, own, key=lambda one: one.truth)
        elif (
            (several
            and "among" in marks
            and not statement.since
            and statement.whens())
            or (several and "among" in marks and "is" in marks)
        ):
            try:
                yield tables.rank(statement, self._tables)
            except Unchecked:
                yield Outcome(Truth.CLOSE)
            if statement.time and "ended" not in marks:  # It may be the series' own highest.
                yield self._of_one(statement)
        else:
            yield self._of_one(statement)

    def _of_one(self, statement: Statement) -> Outcome:
        line = self._lines[statement.series[0]]
        if line.last < 0 and statement.kind != "empty":
            raise Unchecked("time")
        try:
            return best(_outcomes(statement, line))
        except Unchecked as unchecked:  # One end may be wrong, though the other is not in the data.
            for when, figure in ((statement.start, statement.from_), (statement.end, statement.to)):
                if (
                    unchecked.args[0] == "time"
                    and when
                    and figure
                    and "not" not in statement.qualifiers
                ):
                    try:
                        outcome = best(
                            _outcomes(Statement(kind="value", time=when, value=figure), line)
                        )
                    except Unchecked:
                        continue
                    if not outcome.truth:
                        return outcome
            raise


def _outcomes(statement: Statement, line: Line) -> Iterator[Outcome]:
    """A year of months may mean its points, its mean or its total."""
    units = (
        [statement.period]
        if statement.period in SECONDS
        else [one.unit for one in statement.whens()]
    )
    periods = (
        line.by_period(min(units, key=lambda unit: SECONDS.get(unit, 0)))
        if units and statement.kind in _BY_PERIOD
        else []
    )
    stated = max(
        (abs(one.value) for name in _LEVELS if (one := getattr(statement, name))), default=0
    )
    is_a_total = stated / 10**line.power > 1.5 * max(line.high, -line.low)
    coarse = statement.period or (
        units
        and all(unit in ("year", "quarter") for unit in units)
        and statement.kind in ("value", "rise", "fall")
    )
    lines = (
        [*periods[::-1], line] if is_a_total else [*periods, line] if coarse else [line, *periods]
    )
    failure, judged = None, False
    for one in lines:
        try:
            outcome = _on(statement, one)
        except Unchecked as unchecked:
            failure = failure or unchecked
            continue
        partial = one.of and not all(map(line.covers, statement.whens()))
        judged = True
        yield (
            outcome._replace(truth=Truth.CLOSE)
            if partial and one.of == "total" and (is_a_total or outcome.truth)
            else outcome
        )
    if failure and not judged:
        raise failure


def _on(statement: Statement, line: Line) -> Outcome:
    scaled: dict[str, object] = {}
    for name in _LEVELS if statement.kind != "cycle" else ():
        if figure := getattr(statement, name):
            scaled[name] = line.own(
                figure, size=abs(line.values.sum()) if statement.kind == "total" else None
            )
    if statement.change:
        scaled["change"] = line.own(statement.change, size=line.height).having(height=np.inf)
    for name in ("after", "previous"):
        if (reached := getattr(statement, name)) and reached.value:
            scaled[name] = Reached(reached.when, line.own(reached.value))
    statement, marks = statement.having(**scaled) if scaled else statement, statement.qualifiers
    if statement.kind in moves.SIGNS and "not" in marks and not statement.to:
        ended = statement.start and statement.end and "never" not in marks
        if not (
            ended or statement.change or statement.percent or statement.factor or "than" in marks
        ):
            stepped = moves.never(statement, line)
            if "never" in marks or not stepped.truth:
                return stepped
            outcome = moves.move(statement, line)
            return (
                outcome if outcome.truth or statement.time else stepped._replace(truth=Truth.CLOSE)
            )
    if statement.kind in moves.SIGNS and "not" in marks and statement.to and statement.to.bound:
        bound = statement.having(kind="value", value=statement.to, qualifiers={"reach"})
        return points.value(bound, line)  # "It never fell below 37."
    if marks & {"spike", "dip"} and statement.kind in ("rise", "fall"):
        outcome = points.excursion(statement, line)
        try:
            return best(
                (outcome, moves.move(statement, line))
                if statement.to
                else (moves.move(statement, line), outcome)
            )
        except Unchecked:
            if not statement.whens():
                raise
            return outcome
    return _JUDGES[statement.kind](statement, line)
