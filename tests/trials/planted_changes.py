"""Plants one change in a day of a log, and counts how often the day's text tells it.

With a folder that holds adl/ and events/, the UCI ADL and van Kasteren logs join a simulated one.
The changed log is told with no other history, as a user would tell it. Changes are chosen from the
events alone, without the detector's statistics. The paper's preset can only name events, so a
change counts as told by it whenever it selects an event that the change touched.
"""

import argparse
import collections
import dataclasses
import datetime
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import narrative
from narrative import EventLog
from narrative.domains import load_domain
from tests.simulators import household
from truce_jax.evaluation.tables import markdown_table

MINUTE = np.timedelta64(1, "m")
KINDS = ("time", "missing", "duration", "count")


@dataclasses.dataclass(frozen=True)
class Strength:
    hours_away: int  # from any hour in which the activity starts
    present_on: tuple[float, float]  # the share of days that have the activity that is removed
    times_longest: float
    times_highest: float


STRENGTHS = {
    "full": Strength(2, (0.9, 1.0), 3, 2),
    "milder": Strength(1, (0.75, 0.899), 1.5, 1.5),
}


@dataclasses.dataclass(frozen=True)
class Source:
    name: str
    log: EventLog
    domain: str | None
    threshold: float = 0.3  # the paper's, for its preset

    def tell(self, log: EventLog, *, paper: bool, **options: Any) -> list[dict[str, Any]]:
        """The stories, as lines of JSON."""
        if paper:
            options |= {"preset": "paper", "threshold": self.threshold}
        return [one.to_dict() for one in narrative.narrate(log, domain=self.domain, **options)]

    def days(self) -> dict[datetime.date, np.ndarray]:
        """Each day but the first and the last, with the rows of its own events."""
        days = {}
        for story in self.tell(self.log, paper=False)[1:-1]:
            first = self.log.starts.searchsorted(np.datetime64(story["start"]))
            own = story["events"] - (story["period"] == "sleep")  # The last is the next night.
            days[datetime.date.fromisoformat(story["date"])] = np.arange(first, first + own)
        return days


@dataclasses.dataclass(frozen=True)
class Change:
    kind: str
    day: datetime.date
    label: str
    log: EventLog
    touched: tuple[np.datetime64, ...]  # the starts of the events added or lengthened

    def is_told_by(self, fact: dict[str, Any], *, paper: bool) -> bool:
        if not fact["unusual"] or self.label not in (fact["label"], *fact.get("labels", ())):
            return False
        if self.kind == "missing":
            return fact["kind"] == "missing" or (paper and fact["kind"] == "instead")
        wanted = "event" if paper or self.kind == "time" else self.kind
        if fact["kind"] != wanted or fact["start"] is None:
            return False
        first, last = map(np.datetime64, (fact["start"], fact.get("last_start", fact["start"])))
        return any(first <= start <= last for start in self.touched)


class Planter:
    """Every change of a kind that fits one day of a log."""

    def __init__(self, source: Source, strength: Strength, rng: np.random.Generator) -> None:
        self._log, self._strength, self._rng = source.log, strength, rng
        self._days, self._domain = source.days(), load_domain(source.domain)
        size = len(source.log.label_names)
        self._counts = np.array(
            [np.bincount(source.log.labels[rows], minlength=size) for rows in self._days.values()]
        )

    def changes(self, kind: str, most: int) -> Iterator[Change]:
        """A change for each day and label, in a random order, up to `most`."""
        plant: Callable[..., tuple[EventLog, list] | None] = getattr(self, f"_{kind}")
        pairs = [(day, code) for day in self._days for code in range(self._counts.shape[1])]
        for day, code in (pairs[i] for i in self._rng.permutation(len(pairs))):
            if most and (planted := plant(self._days[day], code)):
                most -= 1
                yield Change(kind, day, self._log.label_names[code], planted[0], tuple(planted[1]))

    def _time(self, rows: np.ndarray, code: int) -> tuple[EventLog, list] | None:
        log = self._log
        minutes = np.arange(log.starts[rows[0]] + MINUTE, log.starts[rows[-1]], MINUTE)
        apart = np.abs(_hours(minutes)[:, None] - np.unique(_hours(log.starts[log.labels == code])))
        # Between hours 10 and 13 lie two whole hours.
        whole_hours = np.minimum(apart, 24 - apart).min(axis=1) - 1
        wanted = self._strength.hours_away
        free = minutes[whole_hours >= wanted if wanted > 1 else whole_hours == wanted]
        return self._added(code, self._rng.choice(free, 1)) if len(free) else None

    def _missing(self, rows: np.ndarray, code: int) -> tuple[EventLog, list] | None:
        low, high = self._strength.present_on
        removed = rows[self._log.labels[rows] == code]
        if not len(removed) or not low <= np.mean(self._counts[:, code] > 0) <= high:
            return None
        return self._log.take(np.delete(np.arange(len(self._log)), removed)), []

    def _duration(self, rows: np.ndarray, code: int) -> tuple[EventLog, list] | None:
        log = self._log
        own = rows[(log.labels[rows] == code) & ~np.isnan(log.durations[rows])]
        if not len(own):
            return None
        seconds = self._strength.times_longest * np.nanmax(log.durations[log.labels == code])
        row = self._rng.choice(own)
        fits = log.starts[row] + np.timedelta64(round(seconds), "s") <= log.starts[rows[-1]]
        return (lengthened(log, row, seconds), [log.starts[row]]) if fits else None

    def _count(self, rows: np.ndarray, code: int) -> tuple[EventLog, list] | None:
        """The extra events start at times of day when the activity does, so only count is odd."""
        log = self._log
        wanted = int(np.ceil(self._strength.times_highest * self._counts[:, code].max()))
        if wanted >= 2 * self._counts[:, code].max() > 0 and self._strength.times_highest < 2:
            return None  # rounding up would make it the full change
        minutes = np.arange(log.starts[rows[0]] + MINUTE, log.starts[rows[-1]], MINUTE)
        usual = minutes[np.isin(_hours(minutes), _hours(log.starts[log.labels == code]))]
        extra = wanted - int(np.sum(log.labels[rows] == code))
        if not 0 < extra <= len(usual):
            return None
        changed, starts = self._added(code, self._rng.choice(usual, extra, replace=False))
        return None if self._in_parts(changed, starts, log.label_names[code]) else (changed, starts)

    def _in_parts(self, log: EventLog, added: list, label: str) -> bool:
        """Whether an added row is only a part of one meal, which leaves the count as it was."""
        concern = self._domain.concern(label)
        if not (concern and concern.parts_within):
            return False
        own = log.take(log.labels == log.label_names.index(label))
        close = own.starts[1:] - own.ends[:-1] <= round(concern.parts_within / 60) * MINUTE
        return bool(np.isin([own.starts[1:][close], own.starts[:-1][close]], added).any())

    def _added(self, code: int, starts: np.ndarray) -> tuple[EventLog, list]:
        log = self._log
        typical = min(np.nanmedian(log.durations[log.labels == code]), 1800)
        changed = EventLog.from_events(
            np.concatenate([log.starts, starts]),
            np.array(log.label_names)[np.append(log.labels, [code] * len(starts))],
            ends=np.concatenate([log.ends, starts + np.timedelta64(round(typical), "s")]),
        )
        return changed, list(starts)


def lengthened(log: EventLog, row: int, seconds: float) -> EventLog:
    """The log with one event made to last `seconds`, less the events that start meanwhile."""
    ends = log.ends.copy()
    ends[row] = log.starts[row] + np.timedelta64(round(seconds), "s")
    covered = (np.arange(len(log)) > row) & (log.starts < ends[row])
    return dataclasses.replace(log, ends=ends).take(~covered)


def recall(source: Source, changes: list[Change], *, paper: bool) -> int:
    """How many of the changes their day's text tells."""
    told = 0
    for change in changes:
        try:
            stories = source.tell(change.log, paper=paper, day=change.day)
        except narrative.InputError:
            if not paper:
                raise
            continue  # with no sleep to cut at, the paper's rule has no period for the day
        told += any(change.is_told_by(f, paper=paper) for story in stories for f in story["facts"])
    return told


def long_sleeps(source: Source) -> list[Change]:
    """Each night in turn, made to last 14 hours."""
    log = source.log
    return [
        Change("duration", day, log.label(at), lengthened(log, at, 14 * 3600), (log.starts[at],))
        for day, at in ((day, rows[0]) for day, rows in source.days().items())
    ]


def unusual_facts(source: Source, *, paper: bool) -> list[int]:
    """For each untouched day, its unusual facts, those left out of the text included."""
    stories = source.tell(source.log, paper=paper)
    return [sum(fact["unusual"] for fact in story["facts"]) + story["untold"] for story in stories]


def sources(data: Path | None) -> list[Source]:
    simulated = household.as_log(household.simulate(365, seed=1))
    found = [Source("simulated year", simulated, "adl")]
    if data:
        kasteren = narrative.read_log(data / "events/kasteren_houseC_activities.csv")
        found += [
            Source("ADL A", narrative.read_log(data / "adl/OrdonezA_ADLs.txt"), "adl", 0.4),
            Source("ADL B", narrative.read_log(data / "adl/OrdonezB_ADLs.txt"), "adl"),
            Source("Kasteren C", kasteren, None),
        ]
    return found


def _hours(times: np.ndarray) -> np.ndarray:
    return times.astype("datetime64[h]").astype(int) % 24


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--changes", type=int, default=100, help="at most, for each log and kind")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logs = sources(options.data)
    table: dict[str, list[str]] = collections.defaultdict(list)
    for source in logs:
        rng = np.random.default_rng(options.seed)
        planted = {
            f"{kind}, {name}": list(Planter(source, strength, rng).changes(kind, options.changes))
            for name, strength in STRENGTHS.items()
            for kind in KINDS
        }
        planted["14-hour sleep"] = long_sleeps(source)[: options.changes] if source.domain else []
        for row, changes in planted.items():
            ours, papers = (recall(source, changes, paper=paper) for paper in (False, True))
            table[row].append(f"{ours} ({papers}) of {len(changes)}" if changes else "none fits")
        medians = [statistics.median(unusual_facts(source, paper=p)) for p in (False, True)]
        table["median unusual facts, untouched"].append("{:g} ({:g})".format(*medians))
    headings = ["Changes told (by the paper's preset)", *(source.name for source in logs)]
    print(markdown_table(headings, [[row, *cells] for row, cells in table.items()]))
