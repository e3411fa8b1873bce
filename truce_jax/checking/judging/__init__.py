"""Runs a statement on the data, and finds the exact claims that the data makes in its place."""

import contextlib
from collections.abc import Callable, Iterator, Sequence

from truce_jax.checking.judging import counts, cycles, moves, points, ranks, stretches
from truce_jax.checking.judging.tables import Tables
from truce_jax.checking.terms.figures import CLOSE
from truce_jax.checking.terms.lines import Line, Unchecked
from truce_jax.checking.terms.statements import LEVELS, OF_TABLES, Outcome, Statement, best
from truce_jax.checking.terms.times import SECONDS

_LARGEST = [f"largest_{way}" for way in moves.SIGNS]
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
    **dict.fromkeys(_LARGEST, moves.largest),
    **dict.fromkeys(("mean", "total"), points.aggregate),
    **dict.fromkeys(("highest", "lowest"), points.extreme),
    **dict.fromkeys(("zeros", "empty", "single"), stretches.counted),
    **dict.fromkeys(("usually_highest", "usually_lowest"), cycles.turn),
}
_BY_PERIOD = {"value", "highest", "lowest", *moves.SIGNS, *_LARGEST}
_HAVE_POINTS = ("highest", "lowest", "rise", "fall", "move", "constant")
_OF_THE_TABLE = (*OF_TABLES, "odd", "sum", "leaves_out")
_NEED_A_TABLE = (*_OF_THE_TABLE, "overtake")


class Judge:
    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines, self._tables = lines, Tables(lines)

    def __call__(self, statement: Statement) -> Outcome:
        """Raises `Unchecked` if the statement cannot be run."""
        if statement.reason:
            raise Unchecked(statement.reason)
        denied = "not" in statement.qualifiers
        is_vague = statement.kind == "swings" or statement.manner or statement.period
        if denied and is_vague and statement.kind != "standing":
            raise Unchecked("wording")  # What is denied in "it did not rise steadily"?
        outcome = self._of_all(statement)
        outcome = outcome._replace(truth=outcome.truth.denied()) if denied else outcome
        if statement.guessed and not outcome.truth:
            if wrong := self._a_wrong_point(statement):
                return wrong
            if statement.guessed & {"kind", "place"}:
                raise Unchecked("wording" if "kind" in statement.guessed else "when")
            if self(statement.having(**dict.fromkeys(statement.guessed), guessed=set())).truth:
                raise Unchecked("wording")
        return outcome

    def _of_all(self, statement: Statement) -> Outcome:
        if len(self._lines) > 1:
            return best(self._in_the_table(statement))
        if statement.kind in _NEED_A_TABLE or statement.qualifiers & {"only_among", "like"}:
            raise Unchecked("series")
        return self._of_one(statement)

    def _in_the_table(self, statement: Statement) -> Iterator[Outcome]:
        kind, marks, tables = statement.kind, statement.qualifiers, self._tables
        if kind in _OF_THE_TABLE:
            yield counts.about_the_table(statement, tables)
        elif "counted" in marks:
            yield counts.count(statement, tables)
        elif kind.startswith(("largest", "smallest")) and "among" in marks:
            own = self._of_one(statement.having(kind=kind.partition("_")[2]))
            yield min(ranks.by_change(statement, tables), own, key=lambda one: one.truth)
        elif "like" in marks and kind in moves.SIGNS:
            yield ranks.by_like_periods(statement, tables)
        elif statement.than is not None or "only_among" in marks:
            yield ranks.by_level(statement, tables)
        elif "among" in marks and not statement.since and (statement.whens() or "is" in marks):
            try:
                yield ranks.by_level(statement, tables)
            except Unchecked:
                yield Outcome(CLOSE)
            if statement.time and not marks & {"start", "end", "definite"}:
                own = self._of_one(statement)  # It may mean the series' own highest.
                yield own._replace(truth=min(own.truth, CLOSE))
        else:
            yield self._of_one(statement)
            if kind == "value" and "end" in marks:  # A comparison ends where the first series does.
                with contextlib.suppress(Unchecked):
                    yield self._of_one(statement.having(time=tables.clock.when(tables.clock.last)))

    def _of_one(self, statement: Statement) -> Outcome:
        line = self._lines[statement.series[0]]
        if statement.kind not in _JUDGES:
            raise Unchecked("wording")
        if line.last < 0 and statement.kind != "empty":
            raise Unchecked("time")
        try:
            return _on_any_period(statement, line)
        except Unchecked as unchecked:
            if unchecked.args[0] in ("time", "when") and (wrong := self._a_wrong_point(statement)):
                return wrong
            raise

    def _a_wrong_point(self, statement: Statement) -> Outcome | None:
        """A figure may be wrong for its own date, though the rest of the claim cannot be run."""
        has_points = statement.kind in _HAVE_POINTS and statement.series
        if "not" in statement.qualifiers or not has_points:
            return None
        line = self._lines[statement.series[0]]
        points = {"from_": statement.start, "to": statement.end, "value": statement.time}
        for name, when in points.items():
            if not (when and (figure := getattr(statement, name))) or name in statement.guessed:
                continue
            with contextlib.suppress(Unchecked):
                point = Statement(kind="value", time=when, value=figure)
                if not (outcome := _on_any_period(point, line)).truth:
                    return outcome
        return None


def _on_any_period(statement: Statement, line: Line) -> Outcome:
    """A year of months may mean its points, its mean or its total."""
    units = [statement.period] if statement.period else [one.unit for one in statement.whens()]
    finest = min(units, key=lambda unit: SECONDS.get(unit, 0), default="")
    periods = line.by_period(finest) if statement.kind in _BY_PERIOD else []
    if not periods:
        return _on(statement, line)
    stated = [abs(one.value) for name in LEVELS if (one := getattr(statement, name))]
    is_a_total = max(stated, default=0) / 10**line.power > 1.5 * max(line.high, -line.low)
    is_coarse = finest in ("year", "quarter") and statement.kind in ("value", "rise", "fall")
    lines = [line, *periods]
    if is_a_total or is_coarse or statement.period:
        lines = [*periods[:: -1 if is_a_total else 1], line]
    failures, outcomes = [], []
    for one in lines:
        try:
            outcome = _on(statement, one)
        except Unchecked as unchecked:
            failures.append(unchecked)
            continue
        is_partial = one.of == "total" and not all(map(line.covers, statement.whens()))
        is_unknown = is_partial and (is_a_total or outcome.truth)
        outcomes.append(outcome._replace(truth=CLOSE) if is_unknown else outcome)
    if not outcomes:
        raise failures[0]
    return best(outcomes)


def _on(statement: Statement, line: Line) -> Outcome:
    statement = _in_its_scale(statement, line)
    outcome = _by_kind(statement, line)
    if outcome.truth != CLOSE:
        return outcome
    # A figure that is another point's to the last digit was not read off a chart.
    figures = {name: getattr(statement, name) for name in LEVELS}
    quoted = {
        name: one.having(is_exact=True) for name, one in figures.items() if one and line.has(one)
    }
    return _by_kind(statement.having(**quoted), line) if quoted else outcome


def _by_kind(statement: Statement, line: Line) -> Outcome:
    sign = moves.SIGNS.get(statement.kind)
    if sign is not None and "not" in statement.qualifiers:
        return _denied_move(statement, line)
    if sign and statement.time and statement.percent and line.is_a_change:
        rate = line.own(statement.percent.having(value=sign * statement.percent.value))
        as_value = points.value(Statement(kind="value", time=statement.time, value=rate), line)
        return best((as_value, moves.move(statement, line)))  # "GDP grew by 3%" of GDP growth
    if sign and statement.qualifiers & {"spike", "dip"}:
        outcome = points.excursion(statement, line)
        if "several" in statement.qualifiers and statement.to:
            return outcome
        try:
            both = outcome, moves.move(statement, line)
        except Unchecked:
            if not statement.whens():
                raise
            return outcome
        return best(both if statement.to else both[::-1])
    return _JUDGES[statement.kind](statement, line)


def _in_its_scale(statement: Statement, line: Line) -> Statement:
    scaled = statement.having()
    size = abs(line.values.sum()) if statement.kind == "total" else None
    for name in LEVELS if statement.kind != "cycle" else ():
        if figure := getattr(statement, name):
            if figure.unit == "fold":
                raise Unchecked("wording")  # "It peaked twice."
            setattr(scaled, name, line.own(figure, size=size))
    if statement.change:
        scaled.change = line.own(statement.change, size=line.height)
    for name in ("after", "previous"):
        if (reached := getattr(statement, name)) and reached.value:
            try:
                setattr(scaled, name, reached._replace(value=line.own(reached.value)))
            except Unchecked:
                setattr(scaled, name, reached._replace(value=None))
    return scaled


def _denied_move(statement: Statement, line: Line) -> Outcome:
    """The truth of what is denied. With no ends and no size, that may be any step of the span."""
    marks = statement.qualifiers
    if (to := statement.to) and to.bound:  # "It never fell below 37."
        bound = {"high" if to.bound > 0 else "low": to.not_passed(to.bound)}
        kept = statement.having(kind="range", qualifiers=set(), **bound)
        if not (statement.start or statement.time):
            kept.after = None
        outcome = stretches.within(kept, line)
        return outcome._replace(truth=outcome.truth.denied())
    if statement.kind == "unchanged" and not statement.whens():
        raise Unchecked("when")
    has_ends = statement.start and statement.end and "never" not in marks
    if has_ends or statement.to or statement.is_sized() or "than" in marks:
        return moves.move(statement, line)
    stepped = moves.at_any_step(statement, line)
    if "never" in marks or not stepped.truth:
        return stepped
    outcome = moves.move(statement, line)
    return outcome if outcome.truth or statement.time else stepped._replace(truth=CLOSE)
