"""What the overviews of people and of cases word alike: their extent, and a lasting change."""

import datetime
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from narrative.language import Phrase, Phrasebook, Verbatim
from narrative.noticing.overviews.observations import Observation

MOST_CHANGES = 5


class Said(NamedTuple):
    """A sentence, and the facts that it tells."""

    text: str
    facts: tuple[Observation, ...]


class Speaker(Phrasebook):
    def __init__(self, lang: str) -> None:
        super().__init__(lang, "overviews")
        self._last_date: datetime.date | None = None

    def said(self, phrase: Phrase, *facts: Observation) -> Said:
        return Said(self.language.sentence(phrase), facts)

    def title(self, name: str | None, extent: Observation) -> str:
        start, end = (self.language.date(extent[key]) for key in ("start", "end"))
        dates = start if start == end else self("title.span", start=start, end=end)
        return self.language.sentence(name and Verbatim(name), ",", dates).removesuffix(".")

    def rate(self, value: float) -> float:
        """A mean count, with one decimal while that says something."""
        return round(value) if value >= 10 else round(value, 1 if value >= 0.1 else 2)

    def changes(
        self, facts: Sequence[Observation], sentence: Callable[[Observation], Phrase]
    ) -> list[Said]:
        """The paragraph on what has changed, or on why none is told."""
        (extent,), changes = of_kind(facts, "extent"), of_kind(facts, "change")
        if not changes:
            return [self.said(self("change.none" if extent["changes_tested"] else "change.short"))]
        told = [self.said(sentence(change), change) for change in changes[:MOST_CHANGES]]
        if lesser := len(changes) - len(told):
            key = "change.lesser_one" if lesser == 1 else "change.lesser"
            told.append(self.said(self(key, count=self.language.number(lesser))))
        return told

    def change(self, fact: Observation, state: Phrase, before: Phrase, way: str) -> Phrase:
        """`state` tells how things were afterwards. `way` is "up", "down", "later" or "earlier"."""
        if fact["shape"] == "step":
            since = self("change.since", date=self.language.date(fact["time"]))
            since = self("change.same_time") if fact["time"] == self._last_date else since
            self._last_date = fact["time"]
            return [since, ",", state, self(f"change.step.{way}", before=before)]
        self._last_date = None
        first, last = (self._stretch(fact, fact[key]) for key in ("before_start", "after_start"))
        gradually = self(f"change.gradual.{way}", before=before, first=first)
        ramp = fact["change_end"] - fact["change_start"]
        whole = fact["after_end"] - fact["before_start"]
        unit = "day" if fact["stretch"] == "week" else "month"
        start, end = (self.language.date(fact[f"change_{key}"], unit) for key in ("start", "end"))  # type: ignore[arg-type]
        mostly = self(f"change.mostly_{unit}", start=start, end=end)
        return [
            last,
            ",",
            state,
            gradually,
            mostly if ramp < 0.6 * whole and start != end else None,
        ]

    def _stretch(self, fact: Observation, start: datetime.date) -> Phrase:
        if fact["stretch"] == "week":
            return self("change.week", date=self.language.date(start))
        return self.language.on(start, fact["stretch"])


def of_kind(facts: Iterable[Observation], kind: str, measure: str = "") -> list[Observation]:
    return [one for one in facts if one.kind == kind and (not measure or one["measure"] == measure)]
