"""From the clauses of a text to its statements. Nothing here looks at the data's values."""

from collections.abc import Iterator
from typing import Any

from truce_jax.checking.clauses import EXTREMES, OF_TABLES, STANDINGS, WAYS, Clause, Spot
from truce_jax.checking.figures import Figure
from truce_jax.checking.lines import Line
from truce_jax.checking.statements import Reached, Statement
from truce_jax.checking.times import SECONDS, When

_FACTORS = {"doubled": 2, "tripled": 3, "quadrupled": 4, "halved": 2}
_NAMED_FACTOR = 0.05  # "Doubled" is within this share of 2.
_MANNERS = ["sharply", "much", "slightly", "steadily", "steady", "slowly", "faster", "slower", "further", "unevenly", "accelerating", "slowing", "compounding"]
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "yearly": "year"}
_POINTED = ("", "in", "on", "of", "at", "by")
_COPULAS = ("is", "stay", "reach", "exceed", "start", "end", "past")


class Grammar:
    """Reads the clauses of one text in order, and remembers where they have left the series."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self.reached: Reached | None = None
        self._began: Reached | None = None  # where the latest move did
        self._latest: Statement | None = None  # of this sentence

    def new_sentence(self) -> None:
        self._latest = None

    def __call__(self, clause: Clause) -> list[Statement]:
        """Whatever stays in the clause's `tags` and `spots` was not understood."""
        if "anew" in clause.links:
            self.reached = self._began = None
        self._clause, self._reason = clause, None
        self._settle_times()
        statements = list(self._statements())
        for one in statements:
            one.reason = one.reason or self._reason
        if statements:
            main, self._latest = statements[0], statements[0]
            denial = clause.take("not", "never")
            main.qualifiers |= {"not", denial} if denial else set()
            for one in statements:
                when, value = one.end or one.time, one.to or one.value
                if (when or one is main) and not one.qualifiers & {"aside", "not"}:
                    keeps = self.reached and not when and one.kind not in ("rise", "fall")
                    self.reached = Reached(
                        self.reached.when if keeps and self.reached else when, value
                    )
        return statements

    def _settle_times(self) -> None:
        """Gives "a year earlier" its time, and each end of a span its role."""
        spots = self._clause.spots
        own = [one.time.value for one in spots if one.time and one.time.tag == "time"]
        anchor = self._line.when(self._line.last) if self._clause.has("end") else None
        anchor = (own[-1] if own else anchor) or (self.reached.when if self.reached else None)
        for spot, following in zip(spots, [*spots[1:], None], strict=False):
            if spot.time and spot.time.tag == "relative":
                spot.time.value = anchor and anchor.shifted(*spot.time.value)
            if spot.time and spot.time.value is None:
                self._reason, spot.time = "time", None
            if following and following.role in ("to", "until") and spot.role in _POINTED:
                are_times = spot.time and following.time and not (spot.figure or following.figure)
                are_values = spot.figure and following.figure and not following.comma
                if (
                    are_values
                    and spot.role in ("of", "")
                    and (spot.figure.unit == following.figure.unit or spot.time)
                ) or (are_times and not spot.extreme):
                    spot.role = "from"

    def _statements(self) -> Iterator[Statement]:
        clause = self._clause
        verbs = clause.verbs()
        if "likewise" in clause.links and self._latest:
            yield from self._likewise(self._latest)
        elif kind := clause.take(
            *OF_TABLES, "odd", "sum", "leaves_out", "empty", "single", "zeros"
        ):
            clause.take("is")
            counts = [one.figure for one in self._take(lambda one: one.figure and not one.time)]
            if kind == "single":
                counts = []
            yield Statement(kind=kind, **dict(zip(("count", "of"), counts, strict=False)))
            yield from self._values()
        elif kind := clause.take(*STANDINGS):
            clause.take(*_COPULAS)
            yield from self._values()
            yield Statement(kind="standing", manner=kind, time=self._now(), qualifiers={"aside"})
        elif clause.take("gap"):
            yield self._spanned("gap", qualifiers={"aside"})
        elif (
            clause.has("cycle")
            or clause.has("usually")
            or any(one.tag == "part" for one in clause.tokens)
        ):
            yield from self._cycle()
        elif clause.take("trendless") or (
            clause.has("not") and clause.take("trend") and clause.take("not")
        ):
            clause.take("is")
            yield self._spanned("trendless", inherits=True)
        elif clause.take("wave"):
            yield from self._waves()
        elif any(verb in WAYS for verb in verbs) or (clause.has("move") and self._figures()):
            yield from self._move()
        elif clause.has("lead", "trail", "overtake") or any(verb in EXTREMES for verb in verbs):
            yield from self._extreme()
        elif clause.has("same") and not clause.has("stay", "fairly", "about", "nearly"):
            yield from self._move()
        elif self._is_a_stretch():
            yield from self._stretch()
        else:
            yield from self._plain()

    # What the kinds share.

    def _take(self, wanted: Any) -> list[Spot]:
        spots = self._clause.spots
        taken = [one for one in spots if wanted(one)]
        spots[:] = [one for one in spots if not wanted(one)]
        return taken

    def _figures(self) -> list[Figure]:
        return [one.figure for one in self._clause.spots if one.figure]

    def _times(self, *roles: str) -> list[When]:
        found = self._take(
            lambda one: one.role in roles and one.time and not (one.figure or one.extreme)
        )
        return [one.time.value for one in found if one.time]

    def _now(self) -> When | None:
        ends = any(one.tag == "end" for one in self._clause.tokens) or not self.reached
        return self._line.when(self._line.last) if ends or not self.reached else self.reached.when

    def _is_linked(self) -> bool:
        return bool(self.reached and (self._latest or "then" in self._clause.links))

    def _spanned(self, kind: str, *, inherits: bool = False, **fields: Any) -> Statement:
        """A statement over the span that the clause names, or else that the text has reached."""
        statement = Statement(kind=kind, **fields)
        self._span(statement)
        if not statement.whens() and inherits and self._latest:
            for name in ("start", "time", "end", "after"):
                setattr(statement, name, getattr(self._latest, name))
        elif not (statement.start or statement.time) and self._is_linked():
            statement.after = self.reached
        return statement

    def _span(self, statement: Statement) -> None:
        roles = {one.role for one in self._clause.spots if one.time and not one.figure}
        starts, ends = (
            self._times("from", "between", "since", "after"),
            self._times("to", "and", "until", "before"),
        )
        times = self._times(*_POINTED)
        if ends and not starts and roles <= {"to", *_POINTED}:
            times, ends = ends + times, []  # "au premier trimestre"
        if (
            starts
            and times
            and (ends or starts[0].unit in ("hour", "minute", "second"))
            and times[0].start <= starts[0].start
        ):
            times = times[1:]  # "on 3 May from 6 AM to 9 AM"
        if len(starts) > 1 or len(ends) > 1:
            whole = self._line.when(0, self._line.last)  # The title's own years may be among them.
            pairs = [
                pair
                for pair in zip(starts, ends, strict=False)
                if pair[0].start > whole.start or pair[1].stop < whole.stop
            ]
            starts, ends = (pairs[0][:1], pairs[0][1:]) if pairs else (starts, ends)  # type: ignore[assignment]
            self._reason = self._reason or ("wording" if len(pairs) != 1 else None)
        statement.start = statement.start or next(iter(starts), None)
        statement.end = statement.end or next(iter(ends), None)
        statement.qualifiers |= roles & {"since", "after", "before", "until", "by"}
        if self._clause.take("onwards"):
            statement.qualifiers.add("since")
            statement.start, times = (
                (times[0], times[1:]) if times and not starts else (statement.start, times)
            )
        self._others = times[1:]
        statement.time = statement.time or next(iter(times), None)

    def _each(self, statement: Statement) -> Iterator[Statement]:
        """As in "it rose in 2009, 2012 and 2017"."""
        yield statement
        for when in self._others:
            yield statement.having(time=when, qualifiers=set(statement.qualifiers))

    def _values(self) -> Iterator[Statement]:
        """Any figure with a time is a value then, whatever else the clause says."""
        for spot in self._take(lambda one: one.figure and one.time):
            assert spot.time
            if spot.extreme:
                yield self._record(spot, spot.time.value)
            else:
                yield Statement(kind="value", value=spot.figure, time=spot.time.value)

    def _record(self, spot: Spot, when: When | None) -> Statement:
        assert spot.extreme
        self._clause.take(spot.extreme)
        kind = "highest" if EXTREMES[spot.extreme] > 0 else "lowest"
        local = spot.extreme in ("peak", "trough") and (
            self._latest
            or self._clause.has("a", "another", *WAYS)
            or any(one.tag in WAYS for one in self._clause.tokens)
        )
        return Statement(
            kind=kind,
            value=spot.figure,
            time=when,
            qualifiers={
                "aside",
                *["local"] * bool(local),
                *{"a", "another"}.intersection(one.tag for one in self._clause.tokens),
            },
        )

    def _likewise(self, latest: Statement) -> Iterator[Statement]:
        statement = Statement(kind=latest.kind, qualifiers=latest.qualifiers & {"among", "aside"})
        if latest.kind in ("rise", "fall") or len(self._figures()) > 1:
            self._ends(statement)
        else:
            statement.value = next((one.figure for one in self._clause.spots if one.figure), None)
            for spot in self._clause.spots:
                spot.figure = None
            self._take(lambda one: not one.time)
        self._span(statement)
        if not statement.whens():
            statement.start, statement.time, statement.end = latest.start, latest.time, latest.end
        yield statement

    # Each family of verbs.

    def _move(self) -> Iterator[Statement]:
        clause, verbs = self._clause, self._clause.verbs()
        ways = [verb for verb in verbs if verb in WAYS]
        verb, sign = (ways[0], WAYS[ways[0]]) if ways else ("move", 0)
        if len({WAYS[one] for one in ways}) > 1 or clause.has("level", "swings", "range"):
            self._reason = "wording"  # "The rate of decline has increased."
        clause.take(*ways, "move")
        kind = "unchanged" if clause.take("same") else {1: "rise", -1: "fall", 0: "move"}[sign]
        statement = Statement(kind=kind, manner=clause.take(*_MANNERS))
        marks = statement.qualifiers
        marks |= {one for one in ways if one in ("jump", "drop", "spike", "dip", "higher", "lower")}
        marks |= {
            tag
            for tag in (
                "overall",
                "trending",
                "several",
                "mostly",
                "mean",
                "like",
                "median",
                "a",
                "another",
                "fairly",
                "incomplete",
                "as_far_as",
                "start",
            )
            if clause.take(tag)
        }
        if ranked := self._rank(verbs, verb):
            statement.kind = f"{ranked}_{kind}"
            marks |= {"among"} if clause.has("name") and not clause.has("its") else set()
        elif clause.has("name") and (
            more := clause.take("more", "less")
            or (
                statement.manner in ("faster", "slower")
                and sum(one.tag == "name" for one in clause.tokens) > 1
                and statement.manner
            )
        ):
            statement.kind, statement.manner = (
                f"{'largest' if more in ('more', 'faster') else 'smallest'}_{kind}",
                None,
            )
            marks.add("among")
        if named := next((one for one in ways if one in _FACTORS), None):
            hedge = clause.take("over", "nearly", "about", "just_over", "at_least", "under")
            statement.factor = Figure.exactly(_FACTORS[named], _NAMED_FACTOR).having(
                hedge=hedge, unit="named"
            )
        statement.period = clause.value("every")
        if clause.take("yearly_change"):
            marks.add("yearly")
        records = [one for one in clause.spots if one.extreme]
        again = self._ends(statement, times_by="multiplied" in ways)
        since = self._times("since") if records and not statement.start and statement.end else []
        self._span(statement)
        self._imply(statement)
        self._began = (
            Reached(statement.start, statement.from_) if statement.start else statement.after
        )
        clause.take(*_COPULAS, "total", "all")
        if clause.take("more", "less", "faster") and "name" not in clause.tags:
            self._reason = "wording"
        yield from self._each(statement)
        for spot in records:
            when = (
                spot.time.value
                if spot.time
                else statement.start
                if spot.role in ("from", "than", "past")
                else statement.end or statement.time
            )
            yield self._record(spot, when).having(since=next(iter(since), None))
            if spot.role in ("than", "past") and not when:
                statement.qualifiers.add(
                    "from_peak" if EXTREMES[str(spot.extreme)] > 0 else "from_low"
                )
        for spot in again:
            when = spot.time and spot.time.value
            after = Reached(statement.end or statement.time, statement.to)
            yield Statement(
                kind=kind,
                to=spot.figure,
                end=when,
                after=after,
                qualifiers=marks & {"spike", "dip", "drop", "jump"},
            )

    def _rank(self, verbs: list[str], verb: str) -> str | None:
        """As in "the largest rise" and "rose the most"."""
        clause = self._clause
        bare = [
            one
            for one in clause.spots
            if one.extreme in ("largest", "smallest")
            or (
                one.extreme in ("highest", "lowest")
                and verbs.index(str(one.extreme)) < verbs.index(verb)
            )
        ]
        if not (clause.take("steepest") or bare):
            return None
        least = any(EXTREMES[str(one.extreme)] < 0 for one in bare)
        for spot in bare:
            clause.take(str(spot.extreme))
            spot.extreme, spot.role = (
                None,
                "by" if spot.figure else "in" if spot.time else spot.role,
            )
        self._take(lambda one: not (one.figure or one.time or one.extreme))
        return "smallest" if least else "largest"

    def _ends(self, statement: Statement, *, times_by: bool = False) -> list[Spot]:
        """Sets a move's two ends and its sizes. Returns the further points that it went to."""
        again, compares = [], bool(statement.qualifiers & {"higher", "lower"})
        for spot in list(self._clause.spots):
            figure, when, role = spot.figure, spot.time and spot.time.value, spot.role
            is_size = figure and (
                figure.unit in ("points", "fold")
                or role == "by"
                or (role in ("", "of") and not spot.extreme and not (spot.fronted and not compares))
            )
            if figure and is_size:
                name = (
                    "factor"
                    if figure.unit == "fold" or times_by
                    else "percent"
                    if figure.unit == "%"
                    else "change"
                )
                if getattr(statement, name) and not (name == "factor" and statement.factor):
                    continue
                setattr(statement, name, figure)
                if when and compares and self._latest:
                    statement.start = when  # "down 29% on November"
                elif when:
                    statement.time = when
            elif role in ("from", "than") or (
                compares
                and role in ("past", "on", "to", "of")
                and not spot.fronted
                and not statement.start
            ):
                if not (figure or spot.extreme) and role == "from":
                    continue
                if statement.from_ or (statement.start and when):
                    continue
                statement.from_, statement.start = figure, when or statement.start
                statement.qualifiers |= {"than"} if compares or role == "than" else set()
            elif (figure or spot.extreme) and role not in ("between", "and"):
                if statement.to or (spot.extreme and statement.end and when):
                    again += [spot] if figure and not spot.extreme else []
                else:
                    statement.to, statement.end = figure, when or statement.end
            else:
                continue
            self._clause.spots.remove(spot)
        return again

    def _imply(self, move: Statement) -> None:
        """Fills in the ends of a move from the clauses before it."""
        clause, latest, marks = self._clause, self._latest, move.qualifiers
        if move.time and (move.to or move.start or move.from_) and not move.end:
            if not (move.start and move.time.start < move.start.start and "than" not in marks):
                move.end, move.time = move.time, None
        if "than" in marks or (
            marks & {"higher", "lower"} and (move.start or move.from_) and not move.end
        ):
            if not (move.end or move.to):
                now = (
                    self.reached
                    if latest and not any(one.tag == "end" for one in clause.tokens)
                    else None
                )
                move.end, move.to = now if now else (self._line.when(self._line.last), None)
                marks.add("aside")
            marks.add("than")
        elif latest and not (move.whens() or move.to or move.from_):
            sized = move.change or move.percent or move.factor
            restates = clause.links <= {"comma", "with"} and (
                sized
                or "overall" in marks
                or clause.has("not")
                or "trending" in marks
                or move.manner
            )
            if restates and latest.kind == "value" and sized:
                move.time = latest.time  # "It was 5 in 2019, up 3%."
                marks.add("aside")
            elif (
                restates
                and "with" in clause.links | ({"with"} if sized else set())
                and latest.kind in ("rise", "fall", "move")
                and ("a" not in marks or latest.kind in (move.kind, "move") or sized)
            ):
                for name in ("start", "time", "end", "from_", "to", "after"):
                    setattr(move, name, getattr(latest, name))
                marks |= {"aside", *latest.qualifiers & {"than"}}
        if not move.start and not move.after and self.reached and "overall" not in marks:
            move.after = self.reached
        move.previous = self._began
        marks |= {"linked"} if self._is_linked() else set()
        marks |= (
            {"then"}
            if clause.links & {"then", "except"} or (latest and latest.kind != "value")
            else set()
        )
        marks |= {"except"} & clause.links

    def _extreme(self) -> Iterator[Statement]:
        clause = self._clause
        rank = clause.take("lead", "trail", "overtake")
        spots = [one for one in clause.spots if one.extreme]
        if (
            len({EXTREMES[str(one.extreme)] for one in spots}) > 1
        ):  # "from a low of 2 to a high of 8"
            clause.take("range", "move", *_COPULAS)
            yield from (
                self._record(one, one.time and one.time.value)
                for one in self._take(lambda one: one.extreme)
            )
            return
        first = spots[0] if spots else Spot("", extreme="lowest" if rank == "trail" else "highest")
        statement = self._record(first, None)
        statement.qualifiers -= {"aside"}
        if rank or not (clause.has("its") or first.extreme in ("peak", "trough")):
            statement.qualifiers |= {"among", *["only_among"] * bool(rank)}
        for spot in spots:
            clause.take(str(spot.extreme))
            spot.extreme, spot.role = None, "in" if spot.time else spot.role
        valued = self._take(lambda one: one.figure and one.role not in ("between", "and"))
        self._take(lambda one: not (one.figure or one.time))
        statement.value = valued[0].figure if valued else None
        statement.time = valued[0].time.value if valued and valued[0].time else None
        if not rank and (since := self._times("since")):
            statement.since = since[0]
        self._span(statement)
        edge = clause.take("start", "end")
        statement.qualifiers |= {"ended"} if edge else {"is"} if clause.has("is") else set()
        if edge and not statement.time:
            statement.time = self._line.when(0 if edge == "start" else self._line.last)
        elif (
            self._latest
            and self.reached
            and not (statement.time or statement.start)
            and not clause.has("is")
            and (clause.has("its") or statement.since or clause.has("reach"))
        ):
            statement.time = self.reached.when  # "to 4.98 in October, its highest since 2007"
            statement.qualifiers.add("aside")
        clause.take(*_COPULAS, "much", "total", "mean", "move")
        yield from self._each(
            statement.having(kind="overtake") if rank == "overtake" else statement
        )
        for spot in valued[1:]:
            yield Statement(kind="value", value=spot.figure, time=spot.time and spot.time.value)

    def _is_a_stretch(self) -> bool:
        clause = self._clause
        bounded = any(one.role == "between" and one.figure for one in clause.spots)
        stays = clause.has("stay", "never", "every", "steadily", "steady") and self._figures()
        return bool(
            bounded or stays or clause.has("level", "swings", "range", "there", "same", "steady")
        )

    def _stretch(self) -> Iterator[Statement]:
        clause = self._clause
        if clause.has("range") and sum(bool(one.figure and one.time) for one in clause.spots) > 1:
            clause.take("range", *_COPULAS)
            yield from self._values()
            return
        flat, swings = clause.take("level", "same", "steady"), clause.take("swings", "range")
        there = clause.take("there")
        for spot in [one for one in clause.spots if one.figure and one.time]:
            clause.spots.append(Spot("in", None, spot.time))
            spot.time = None
        bounds = [
            one.figure
            for one in self._take(
                lambda one: one.figure and one.role in ("between", "and", "from", "to")
            )
            if one.figure
        ]
        values = [one.figure for one in self._take(lambda one: one.figure) if one.figure]
        values, bounds = (values + bounds, []) if len(bounds) == 1 else (values, bounds)
        marks = {tag for tag in ("mostly", "fairly", "overall", "start", "a") if clause.take(tag)}
        marks |= {"tight"} if swings else set()
        base = self._spanned(
            "level", qualifiers=marks, manner=clause.take("slightly", "much", "sharply")
        )
        marks |= {"then"} if "then" in clause.links or self._latest else set()
        if there and self.reached and self.reached.value:
            values = [self.reached.value.having(hedge="about")]
        clause.take(*_COPULAS, "every", "steadily", "about", "nearly", "all", "move")
        if self._others or len(values) > 1 or len(bounds) > 2:
            self._reason = "wording"
        if values and values[0].bound:
            if clause.take("never", "not"):  # "It never went above 5."
                values[0] = values[0].having(hedge="at_most" if values[0].bound > 0 else "at_least")
            yield base.having(kind="range", **{"low" if values[0].bound > 0 else "high": values[0]})
        elif values or (flat and not bounds) or (flat and not swings):
            exact = values and not values[0].hedge and not swings
            kind = "constant" if exact and (flat != "level" or "mostly" in marks) else "level"
            marks |= {"swings"} if swings or (there and clause.has("swings")) else set()
            yield base.having(kind=kind, value=next(iter(values), None))
        if bounds:
            low, high = sorted(bounds[:2], key=lambda one: one.value)
            yield base.having(
                kind="range",
                low=low,
                high=high,
                qualifiers=marks | {"aside"} if values else set(marks),
            )
        elif swings and not values:
            yield base.having(kind="swings")

    def _waves(self) -> Iterator[Statement]:
        clause = self._clause
        clause.take("peak", "move", "a", "another")
        if counts := self._take(
            lambda one: (
                one.figure
                and not one.time
                and not one.extreme
                and one.role not in ("between", "and")
            )
        ):
            for statement in self._stretch_of_waves():
                yield statement.having(count=counts[0].figure)
        for spot in self._take(lambda one: one.figure and one.time):
            yield Statement(
                kind="highest",
                value=spot.figure,
                time=spot.time and spot.time.value,
                qualifiers={"local", "aside", "wave"},
            )

    def _stretch_of_waves(self) -> Iterator[Statement]:
        bounds = [one.figure for one in self._take(lambda one: one.figure)]
        marks = {"mostly"} if self._clause.take("mostly") else set()
        yield self._spanned(
            "range",
            qualifiers=marks | {"tight"},
            **dict(zip(("low", "high"), bounds, strict=False)),
        )

    def _cycle(self) -> Iterator[Statement]:
        clause = self._clause
        if clause.take("cycle"):
            name, length = clause.take(*_PERIODS), clause.value("duration")
            named = (
                one.value for one in clause.tokens if one.tag == "named" and one.value in _PERIODS
            )
            name = name or next(named, None)
            clause.take("about", "a", "is")
            value = length and Figure.exactly(length[0] * SECONDS.get(length[1], 1), 0.05)
            yield self._spanned("cycle", period=name, value=value, qualifiers={"aside"}).having(
                after=None
            )
        # "usually highest in May, at about 5, and lowest on Mondays"
        turns: list[Statement] = []
        for token in clause.tokens:
            if token.tag in EXTREMES:
                kind = "usually_highest" if EXTREMES[token.tag] > 0 else "usually_lowest"
                turns.append(Statement(kind=kind, qualifiers={"aside"}))
            elif turns and token.tag == "part":
                turns[-1].part = token.value
            elif turns and token.tag == "figure":
                turns[-1].value = token.value
        if turns:
            self._take(lambda one: not one.time)
            clause.take(*EXTREMES, "usually", "part", "is", "about")
        yield from turns

    def _plain(self) -> Iterator[Statement]:
        """Values, means and totals."""
        clause = self._clause
        kind, edge = clause.take("mean", "total"), clause.take("start", "end")
        exceeds = clause.take("exceed")
        reached = {"reach"} if clause.take("reach", "past") or exceeds else set()
        if not self._figures():
            return
        clause.take(*_COPULAS, "much", "move")
        for spot in clause.spots:
            if exceeds and spot.figure and not spot.figure.bound:
                spot.figure = spot.figure.having(hedge="over")
        if kind:
            for spot in self._take(lambda one: one.figure)[:1]:
                yield self._spanned(
                    kind, value=spot.figure, time=spot.time and spot.time.value
                ).having(after=None)
            return
        found = list(self._values())
        bare = self._take(lambda one: one.figure)
        if found and not bare:
            yield from found
            yield from (
                found[-1].having(time=when, qualifiers=set()) for when in self._times("", "and")
            )
            self._times("from", "to", "between", "and") if len(found) > 1 else None
            return
        yield from found
        statement = Statement(kind="value", value=bare[0].figure, qualifiers=reached)
        self._span(statement)
        if edge and not statement.whens():
            statement.time = self._line.when(0 if edge == "start" else self._line.last)
        elif not statement.whens() and self.reached:
            statement.after = self.reached
            statement.qualifiers |= {"linked"} if self._latest else set()
        if len(bare) > 1 or any(
            one.value and one.value.unit in ("fold", "points") for one in [statement]
        ):
            self._reason = "wording"
        yield from self._each(statement)
