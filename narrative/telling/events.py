"""Logs of people and of cases."""

from collections.abc import Iterable
from typing import Any, ClassVar

from narrative.data.log import EventLog
from narrative.errors import InputError
from narrative.mining.routine import mine
from narrative.telling import log_incidents, log_overview, narration
from narrative.telling.legacy import keywords
from narrative.telling.topic import Topic


class Events(Topic):
    noun = "a log of events"
    refuses: ClassVar = {"aggregate": "It is for series of numbers. Add --metric."}

    def periods(self) -> Iterable[Any]:
        return narration.narrate(self.data, self._routine(), **keywords(self.options))

    def incidents(self) -> Iterable[Any]:
        return log_incidents.incidents(self.data, self._routine(), **keywords(self.options))

    def overviews(self) -> Iterable[Any]:
        if self.history is not None:
            raise InputError("An overview tells one log alone. Drop --history.")
        return log_overview.overview(self.data, **keywords(self.options))

    def _routine(self) -> Any:
        return mine(self.history) if isinstance(self.history, EventLog) else self.history


TOPIC = Events
