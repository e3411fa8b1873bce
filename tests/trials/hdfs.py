"""Ranks the blocks of an HDFS log, and scores the ranking and the alerts against Loghub's labels.

DATA holds incidents/hdfs_blocks.csv.gz and incidents/hdfs_abnormal.txt. The rules were chosen on
the blocks with even numbers. Each half is told as a log of its own.
"""

import argparse
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np

import narrative
from narrative import EventLog
from narrative.noticing.events.expectations import Expectations
from narrative.noticing.events.period import UNLIKELY
from tests.simulators import seeded_logs
from truce_jax.evaluation.tables import markdown_table


class Score(NamedTuple):
    first: float  # the share that is abnormal, of as many first-ranked blocks as are abnormal
    f1: float  # of the alerts

    def __str__(self) -> str:
        return f"{self.first:.2f}, {self.f1:.2f}"


class Blocks(NamedTuple):
    log: EventLog
    abnormal: set[str]

    @classmethod
    def read(cls, data: Path) -> "Blocks":
        log = narrative.read_log(data / "incidents/hdfs_blocks.csv.gz")
        return cls(log, set((data / "incidents/hdfs_abnormal.txt").read_text().split()))

    def half(self, parity: int) -> "Blocks":
        names = self.log.subject_names
        kept = np.array([int(name[1:]) % 2 == parity for name in names])
        return Blocks(
            self.log.take(kept[self.log.subjects]), self.abnormal & {*np.array(names)[kept]}
        )

    def score(self, ranked: Sequence[str], alerts: set[str]) -> Score:
        size = len(self.abnormal)
        first = len(self.abnormal.intersection(ranked[:size])) / size
        return Score(first, 2 * len(alerts & self.abnormal) / (len(alerts) + size))

    def told(self) -> Score:
        stories = narrative.narrate(self.log, most_unusual=len(self.abnormal))
        return self.score([story.subject for story in stories], alerted(self.log))


def alerted(log: EventLog) -> set[str]:
    return {incident.subject for incident in narrative.incidents(log)}


def by_rarest_event(log: EventLog) -> tuple[list[str], set[str]]:
    """The cases in order of their rarest event, and those in which it is rare enough for a note."""
    has = np.zeros((len(log.subject_names), len(log.label_names)), bool)
    has[log.subjects, log.labels] = True
    rarest = np.where(has, has.sum(0) / has.any(1).sum(), np.inf).min(1)
    names = np.array(log.subject_names)
    return names[np.argsort(rarest, kind="stable")].tolist(), set(names[rarest <= UNLIKELY])


@contextlib.contextmanager
def without_rules() -> Iterator[None]:
    """Cases keep what the other detectors find, and nothing else."""
    nothing = property(lambda self: np.zeros(len(self._told.periods)))
    unchanged = mock.patch.object(Expectations, "applied", lambda self, period, found: found)
    with unchanged, mock.patch.object(Expectations, "suspicion", nothing):
        yield


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("--processes", type=int, default=10, help="seeded ones, of 500 cases each")
    options = parser.parse_args()
    blocks = Blocks.read(options.data)
    samples = [blocks.half(0), blocks.half(1), blocks]
    ordinary = [seeded_logs.process(seed, cases=500).log for seed in range(options.processes)]

    def told() -> list[object]:
        return [*(one.told() for one in samples), sum(len(alerted(log)) for log in ordinary)]

    rows = [["With mined rules", *told()]]
    with without_rules():
        rows.append(["Without them", *told()])
    rarest = [one.score(*by_rarest_event(one.log)) for one in samples]
    alerts = sum(len(by_rarest_event(log)[1]) for log in ordinary)
    rows.append(["The rarest event of each case", *rarest, alerts])
    header = ["First-ranked, F1 of alerts", "Even blocks", "Odd blocks", "All blocks"]
    print(markdown_table([*header, f"Alerts in {500 * len(ordinary):,} ordinary cases"], rows))
