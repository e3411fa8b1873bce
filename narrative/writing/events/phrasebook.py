"""The stock phrases of a log's story, with those that count the routine's periods."""

from narrative.data.calendar import PeriodKind
from narrative.language import Language, Phrase, Phrasebook
from narrative.plan import Fact


class LogPhrases(Phrasebook):
    def __init__(self, language: Language, period: PeriodKind, seed: str) -> None:
        super().__init__(language.code, "events", seed)
        self.period = "day" if period is PeriodKind.SLEEP else period.value
        # A week is judged day by day, so its routine is counted in days.
        self._routine_period = "case" if period is PeriodKind.CASE else "day"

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
