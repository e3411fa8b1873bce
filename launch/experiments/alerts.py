"""How often a home raises an alert, and whether a day without food or medication raises one."""

import dataclasses
import datetime
import re
from typing import NamedTuple

import numpy as np

import narrative
from narrative import EventLog

# Chosen by reading the labels, and not through the domain that is being measured.
REMOVED = {
    "food": r"^(?!.*dishes).*(cook|eat|meal|breakfast|lunch|dinner|supper|snack)",
    "medication": r"meds|medic|pills",
}


class Rate(NamedTuple):
    alerts: int
    days: int

    def __str__(self) -> str:
        if not self.days:
            return "none fits"
        return f"{self.alerts} of {self.days} ({self.alerts / self.days:.0%})"


@dataclasses.dataclass(frozen=True)
class Home:
    log: EventLog
    domain: str | None

    def untouched(self) -> Rate:
        stories = narrative.narrate(self.log, domain=self.domain)
        return Rate(sum(story.severity == "alert" for story in stories), len(stories))

    def without(self, pattern: str, trials: int, seed: int) -> Rate:
        """Takes the matching events out of one calendar day at a time, and tells that day."""
        log = self.log
        matches = np.array([bool(re.search(pattern, name.lower())) for name in log.label_names])
        dates, chosen = log.starts.astype("M8[D]"), matches[log.labels]
        days = np.setdiff1d(dates[chosen], dates[[0, -1]])
        days = np.random.default_rng(seed).permutation(days)[:trials]
        raised = sum(self._alerts(log.take(~(chosen & (dates == day))), day.item()) for day in days)
        return Rate(raised, len(days))

    def _alerts(self, log: EventLog, day: datetime.date) -> bool:
        stories = narrative.narrate(log, domain=self.domain, day=day)
        return any(story.severity == "alert" for story in stories)
