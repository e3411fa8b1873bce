"""Counts the days on which a home raises an alert, as it is and with food or medication removed.

With a folder that holds homes/casas_hh115.csv.gz, that real home joins two simulated ones.
"""

import argparse
import dataclasses
import datetime
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

import narrative
from narrative import EventLog
from tests.simulators import seeded_logs
from truce_jax.evaluation.tables import markdown_table

# Chosen by reading the labels, and not through the domain that is being measured.
REMOVED = {
    "food": r"^(?!.*dishes).*(cook|eat|meal|breakfast|lunch|dinner|supper|snack)",
    "medication": r"meds|medic|pills",
}


class Rate(NamedTuple):
    told: int
    days: int

    def __str__(self) -> str:
        if not self.days:
            return "none fits"
        return f"{self.told} of {self.days} ({self.told / self.days:.0%})"


@dataclasses.dataclass(frozen=True)
class Home:
    log: EventLog
    domain: str | None

    def untouched(self, severity: str = "alert") -> Rate:
        stories = narrative.narrate(self.log, domain=self.domain)
        return Rate(sum(story.severity == severity for story in stories), len(stories))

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


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--days", type=int, default=100, help="at most, for each removal")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logs = {
        "simulated": seeded_logs.home(2 * options.seed).log,
        "simulated, other names": seeded_logs.home(2 * options.seed + 1).log,
    }
    if options.data:
        logs = {"CASAS HH115": narrative.read_log(options.data / "homes/casas_hh115.csv.gz")} | logs
    rows = []
    for name, log in logs.items():
        for home in (Home(log, "adl"), Home(log, None)):
            rates = [home.without(words, options.days, options.seed) for words in REMOVED.values()]
            rows.append(
                [name, home.domain or "none", home.untouched("note"), home.untouched(), *rates]
            )
    removals = [f"Without {name}" for name in REMOVED]
    print(
        markdown_table(
            ["Home", "Domain", "Untouched, notes only", "Untouched, alerts", *removals], rows
        )
    )
