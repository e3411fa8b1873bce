"""Goes through a text claim by claim, and gives its false sentences."""

import dataclasses
import re
from typing import Any, NamedTuple

import numpy as np

from tests.oracles.story_judge.course import Course, Slots, check_size
from tests.oracles.story_judge.cycles import Cycle, length_of
from tests.oracles.story_judge.means import Means
from tests.oracles.story_judge.phrases import Claim, Unreadable, claims_in
from tests.oracles.story_judge.record import Record, Untrue, require
from tests.oracles.story_judge.tokens import Tokens


class Fault(NamedTuple):
    sentence: str
    reason: str


def faults(
    text: str,
    values: Any,
    clock: Any = None,
    *,
    lang: str = "en",
    name: str = "",
    unit: str | None = None,
    step_name: str | None = None,
    axis: tuple[float, float] | None = None,
) -> list[Fault]:
    """The sentences of `text` that are false of `values`, or that cannot be read.

    Args:
        values: NaN is a gap.
        clock: Each value's date or step. By default, its row.
        name: What the text may call the series.
        step_name: What the text calls a step, such as "epoch".
    """
    values = np.asarray(values, float)
    clock = np.arange(len(values)) if clock is None else np.asarray(clock)
    clock = clock.astype("datetime64[us]") if clock.dtype.kind == "M" else clock
    known = np.isfinite(values)
    sentences = re.split(r"(?<=\.) (?=[A-ZÀ-Ý])", _without_name(text, name, unit))
    claims: list[Claim] = []
    found: dict[int, str] = {}
    for number, sentence in enumerate(sentences):
        tokens = Tokens(sentence.removesuffix("."), lang, unit, step_name)
        try:
            claims += claims_in(tokens.text, number, tokens, lang)
        except Unreadable as error:
            found[number] = str(error)
    reader = _Reader(Record(values[known], clock[known], axis))
    for n, claim in enumerate(claims):
        following = next((later for later in claims[n + 1 :] if later.kind != "notably"), None)
        try:
            with np.errstate(all="ignore"):
                reader.check(claim, following)
        except Untrue as untrue:
            found.setdefault(claim.sentence, str(untrue))
        except KeyError as missing:
            found.setdefault(claim.sentence, f"the claim lacks its {missing}")
    if reader.notable and max(reader.course.sizes, default=0) > 1.1 * reader.notable_size:
        found.setdefault(reader.notable[0], "another move is larger")
    return [Fault(sentences[number], found[number]) for number in sorted(found)]


def _without_name(text: str, name: str, unit: str | None) -> str:
    """A name is the user's own text, and makes no claim."""
    for form in (name.strip(), re.sub(r"\s*[(\[][^(\[]*$", "", name.strip()) if unit else ""):
        quoted = rf"(The series|La série) (“|«\s){re.escape(form)}(”|\s»)"
        if form and (match := re.match(rf"{quoted}|{re.escape(form)}(?= )", text)):
            return (match[1] or "It") + text[match.end() :]
    return text


class _Reader:
    def __init__(self, record: Record) -> None:
        self.record, self.values, self.course = record, record.values, Course(record)
        self.means, self.latest = Means(record), -1  # the sentence that says "most recently"
        self.cycle: Cycle | None = None
        self.notable: tuple[int, int] | None = None  # its sentence, and its place among the moves

    @property
    def notable_size(self) -> float:
        assert self.notable is not None
        return next(iter(self.course.sizes[self.notable[1] :]), np.inf)

    def check(self, claim: Claim, following: Claim | None) -> None:
        kind, slots, course = claim.kind, claim.slots, self.course
        require((kind == "empty") == (not len(self.record)), "the count of values is not that")
        # After a mean, a move with no start of its own goes on to another mean.
        if "mean" in slots or (
            self.means.reached is not None and "begin" not in slots and kind == "move"
        ):
            course.reached = course.level = course.pace = None
            self.means.move(slots)
            assert self.means.reached is not None
            years = self.record.clock[[self.means.reached[-1], -1]]
            recent = claim.sentence != self.latest or np.ptp(years) < np.timedelta64(360, "D")
            return require(recent, "that is not its latest year")
        self.means.reached = None
        if kind == "latest":
            self.latest = claim.sentence
        elif kind in ("move", "went"):
            course.move(slots)
        elif kind == "level":
            course.stretch(
                slots, following.slots if following and following.kind == "step" else None
            )
        elif kind == "notably":
            self.notable = claim.sentence, len(course.sizes)
        elif kind in ("earlier", "anew", "otherwise"):
            course.otherwise = kind == "otherwise"
            course.level = course.pace = None
            course.reached = np.array([0]) if kind == "anew" else None
        elif kind == "cycle":
            self.cycle = None
            self.cycle = Cycle(self.record, slots)
            for end in {"start", "stop"} & set(slots):
                self.record.at(slots[end])
        elif kind in ("usually", "peaks"):
            require(self.cycle, "there is no such cycle")
            assert self.cycle is not None
            (self.cycle.turn if kind == "usually" else self.cycle.peaks)(slots)
        elif kind in ("step", "spike"):
            getattr(course, kind)(slots)
        elif kind != "empty":
            getattr(self, f"_{kind}")(slots)

    def _single(self, slots: Slots) -> None:
        require(len(self.record) == 1, "it has more values")
        self.record.find(slots["end"], slots["when"])

    def _zeros(self, slots: Slots) -> None:
        counts = np.count_nonzero(self.values == 0), len(self.values)
        require("zero" not in slots or not slots["zero"].value, "that value is not 0")
        require(
            (slots["count"].value, slots["of"].value) == counts,
            "the counts are {} of {}".format(*counts),
        )

    def _gap(self, slots: Slots) -> None:
        first, last = self.record.at(slots["start"])[-1], self.record.at(slots["stop"])[0]
        require(last == first + 1, "there are values between them")

    def _extreme(self, slots: Slots) -> None:
        signed, found = slots["way"] * self.values, self.record.find(slots["end"], slots["when"])
        require(signed.max() in signed[found], "another value goes further")

    def _wave(self, slots: Slots) -> None:
        def falls_away(peak: float, side: np.ndarray) -> bool:
            out = np.flatnonzero((side > peak) | (side <= peak / 1.5))
            return bool(len(out) and side[out[0]] < peak)

        values, found = self.values, self.record.find(slots["end"], slots["when"])
        sides = ((values[at], (values[:at][::-1], values[at + 1 :])) for at in found)
        require(any(all(falls_away(peak, one) for one in two) for peak, two in sides), "no wave")

    def _recent(self, slots: Slots) -> None:
        low, high = np.quantile(self.values[self.course.level_since :], [0.04, 0.96])
        require(low <= self.values[-1] <= high, f"its recent range is {low:g} to {high:g}")

    def _end(self, slots: Slots) -> None:
        found = self.record.find(slots["end"], slots.get("when")) if slots else self.course.reached
        last = len(self.record) - 1
        require(found is not None and last in found, f"the last value is {self.values[-1]:g}")
        self.course.reached = np.array([last])

    def _unfinished(self, slots: Slots) -> None:
        self._end(slots)
        require(self.values[-1] < 0.8 * self.values[-2], "it is not far below the one before")
        check_size(self.values[-2], self.values[-1], slots)

    def _record(self, slots: Slots) -> None:
        signed, reached = slots["way"] * self.values, self.course.reached
        require(reached is not None, "it is not clear which value is meant")
        assert reached is not None
        at = reached[signed[reached].argmax()]
        if "since" not in slots:
            return require(signed[at] == signed.max(), "another value goes further")
        rivals = np.flatnonzero(signed[:at] >= signed[at])
        since = self.record.at(slots["since"])
        require(len(rivals) and rivals[-1] in since, "it last went that far at another time")

    def _close(self, slots: Slots) -> None:
        signed = slots["way"] * self.values
        require(signed.max() - signed[-1] <= 0.0501 * self.record.height, "it is not that close")

    def _usual(self, slots: Slots) -> None:
        low, high = np.quantile(self.values, [0.05, 0.95])
        side = int(self.values[-1] > high) - int(self.values[-1] < low)
        require(side == slots["way"], f"its usual range is {low:g} to {high:g}")

    def _below(self, slots: Slots) -> None:
        peak = self.values.max()
        require(self.values[-1] < peak, "it ends at its peak")
        check_size(peak, self.values[-1], slots)
        if "peak" in slots:
            found = self.record.find(slots["peak"], slots.get("when"))
            require(peak in self.values[found], f"its peak is {peak:g}")

    def _ago(self, slots: Slots) -> None:
        time, length = self.record.elapsed, length_of(slots["unit"])
        off = np.abs(time - (time[-1] - length))
        then = np.flatnonzero(off <= max(np.median(np.diff(time)) / 2, length / 100))
        if "then" in slots:
            then = np.intersect1d(then, self.record.find(slots["then"]))
        ways = np.sign(self.values[-1] - self.values[then])
        require(
            slots["way"] in ways if "way" in slots else ways.any(), "its value then was another"
        )

    def _yearly(self, slots: Slots) -> None:
        when = slots["when"]
        earlier = dataclasses.replace(when, parts=when.parts | {"year": when.parts["year"] - 1})
        before, own = (self.values[self.record.at(time)].mean() for time in (earlier, when))
        for figure, mean in ((slots["end"], own), (slots.get("then") or slots["base"], before)):
            require(abs(figure.value - mean) <= figure.slack * 1.001, f"the mean is {mean:g}")
        if "side" in slots:
            require((own > before) == (slots["side"] in ("above", "plus")), "it went the other way")
            check_size(before, own, slots)
