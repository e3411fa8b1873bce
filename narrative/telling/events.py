"""Logs of people and of cases."""

from collections.abc import Iterable
from typing import Any, ClassVar

from narrative.data.calendar import PeriodKind
from narrative.data.log import EventLog
from narrative.errors import InputError
from narrative.mining.routine import is_paper, mine
from narrative.telling import log_incidents, log_overview, narration
from narrative.telling.log_options import Setup
from narrative.telling.topic import Topic

_NOT_IN_THE_PAPER = {"earlier_only", "now", "watch", "ignore"}


class Events(Topic):
    noun = "a log of events"
    refuses: ClassVar = {"aggregate": "It is for series of numbers. Add --metric."}

    def periods(self) -> Iterable[Any]:
        if is_paper(self.options.preset) and _NOT_IN_THE_PAPER.intersection(self.options.given()):
            raise InputError(
                "The paper's preset holds nothing out and raises no alerts. Drop it, or else "
                "--earlier_only, --now, --watch and --ignore."
            )
        return narration.narrate(self._setup())

    def incidents(self) -> Iterable[Any]:
        if (period := self.options.period) in (PeriodKind.WEEK, PeriodKind.MONTH):
            raise InputError(f"An incident lasts as many days as it does. Drop --period={period}.")
        return log_incidents.incidents(self._setup())

    def overviews(self) -> Iterable[Any]:
        if self.history is not None:
            raise InputError("An overview tells one log alone. Drop --history.")
        if (period := self.options.period) in (PeriodKind.HOUR, PeriodKind.WEEK, PeriodKind.MONTH):
            raise InputError(f"An overview covers the whole log. Drop --period={period}.")
        return log_overview.overview(self._setup())

    def _setup(self) -> Setup:
        routine = mine(self.history) if isinstance(self.history, EventLog) else self.history
        setup = Setup(self.data, routine, self.options)
        self.warnings += setup.warnings
        return setup


TOPIC = Events
