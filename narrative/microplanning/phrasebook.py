"""The stock phrases of a language, with seeded variation (§5.3)."""

import functools
import importlib.resources
import random
import re
import tomllib

from narrative.plan import Fact, PeriodKind
from narrative.realization import Language, Phrase


@functools.cache
def stock_phrases(code: str) -> dict[str, list[str]]:
    """The variants of each phrase, under keys such as `opening.sequence`."""
    file = importlib.resources.files("narrative.microplanning") / f"{code}.toml"
    return {
        f"{group}.{key}": [value] if isinstance(value, str) else value
        for group, table in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for key, value in table.items()
    }


class Phrasebook:
    """Fills stock phrases for one text. No variant is picked twice running."""

    def __init__(self, language: Language, period: PeriodKind, seed: str) -> None:
        self.language = language
        self.period = "day" if period is PeriodKind.SLEEP else period.value
        # A week is judged day by day, so its routine is counted in days.
        self._routine_period = "case" if period is PeriodKind.CASE else "day"
        self._random = random.Random(seed)
        self._last: dict[str, str] = {}

    def __call__(self, key: str, **slots: Phrase) -> Phrase:
        text = self.text(key)
        for name, filler in slots.items():
            if isinstance(filler, str):  # It may be part of a word: "{weekday}s".
                text = text.replace(f"{{{name}}}", filler)
        pieces = re.split(r"\{(\w+)\}", text)
        return [slots[piece] if index % 2 else piece for index, piece in enumerate(pieces)]

    def text(self, key: str) -> str:
        """A variant with its slots still open."""
        variants = stock_phrases(self.language.code)[key]
        if len(variants) == 1:
            return variants[0]
        fresh = [variant for variant in variants if variant != self._last.get(key)]
        self._last[key] = fresh[int(self._random.random() * len(fresh))]
        return self._last[key]

    def toss(self) -> bool:
        return self._random.random() < 0.5

    def periods(self, count: int) -> Phrase:
        """A number of the routine's periods: "3 days"."""
        form = "one" if count == 1 else "many"
        return self(f"{self._routine_period}.{form}", count=self.language.number(count))

    def share(self, fact: Fact) -> Phrase:
        """How many of the routine's periods have a label: "on 19 days out of 20"."""
        assert fact.seen is not None
        count, total = map(self.language.number, fact.seen)
        if fact.weekdays:
            return self._of_weekdays(fact.weekdays, "_share", count=count, all=total)
        return self(f"{self._routine_period}.share", periods=self.periods(fact.seen[0]), all=total)

    def within(self, count: int) -> Phrase:
        """As in "on only 2 days" or "in only 2 cases"."""
        return self(f"{self._routine_period}.within", periods=self.periods(count))

    def every(self, fact: Fact) -> Phrase:
        """That all the routine's periods have a label: "every day (20 out of 20)"."""
        assert fact.seen is not None
        every = self(f"{self._routine_period}.every")
        if fact.weekdays:
            every = self._of_weekdays(fact.weekdays, "_every")
        return self("missing.always", every=every, all=self.language.number(fact.seen[1]))

    def weekdays(self, fact: Fact) -> Phrase:
        """The days that a fact is judged against, if not all: "on Tuesdays", "at weekends"."""
        return self._of_weekdays(fact.weekdays, "") if fact.weekdays else None

    def _of_weekdays(self, weekdays: tuple[int, ...], suffix: str, **slots: Phrase) -> Phrase:
        group = "one" if len(weekdays) == 1 else "weekend" if min(weekdays) >= 5 else "working"
        return self(
            f"weekdays.{group}{suffix}", weekday=self.language.weekday(weekdays[0]), **slots
        )
