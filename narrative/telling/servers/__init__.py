"""A server's log in words: period by period, as incidents, or as a whole."""

from collections.abc import Iterable
from typing import Any, ClassVar

from narrative.telling.legacy import keywords
from narrative.telling.servers import entry
from narrative.telling.topic import Topic

_AS_EVENTS = "Drop it, or add --domain=services to tell its templates as events."


class Servers(Topic):
    noun = "a server's log"
    refuses: ClassVar = dict.fromkeys(("threshold", "subject", "pronouns", "aggregate"), _AS_EVENTS)

    def periods(self) -> Iterable[Any]:
        return entry.narrate(self.data, self.history, **keywords(self.options, "seed"))

    def incidents(self) -> Iterable[Any]:
        return entry.incidents(self.data, self.history, **keywords(self.options, "seed"))

    def overviews(self) -> Iterable[Any]:
        given = keywords(self.options, "seed", "period", "day_start")
        return entry.overview(self.data, self.history, **given)


TOPIC = Servers
