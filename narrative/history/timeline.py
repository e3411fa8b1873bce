"""A log's events regrouped by subject, as the integer arrays that every stage works on."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from narrative.data.log import EventLog
from narrative.data.times import DAY, SECOND

NONE = -1  # no label, or no position
_LONGEST_AT_THE_DOOR = 600  # seconds


def grouped(keys: np.ndarray, least: int = 1) -> Iterator[tuple[int, np.ndarray]]:
    """Each key that occurs at least so often, with its ascending positions."""
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    counts = np.bincount(keys)
    ends = np.cumsum(counts)
    for key in np.flatnonzero(counts >= least).tolist():
        yield key, order[ends[key] - counts[key] : ends[key]]


class Span(NamedTuple):
    """The items from `first` up to `stop`, less those from `skip` up to `resume`."""

    first: int
    skip: int
    resume: int
    stop: int

    @classmethod
    def whole(cls, first: int, stop: int) -> "Span":
        return cls(first, stop, stop, stop)


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Timeline:
    """Each subject's events in order, one subject after another, by their first event.

    An event's place in these arrays is its *position*.
    """

    start: np.ndarray
    instant: np.ndarray  # `start` on a clock that never changes, for order and elapsed time
    seconds: np.ndarray  # NaN where the end is not known
    label: np.ndarray
    labels: tuple[str, ...]
    bounds: np.ndarray  # subject `s` has the positions from bounds[s] up to bounds[s + 1]
    subjects: tuple[str, ...]
    row: np.ndarray  # in the log
    away: int = NONE  # the label of outings, once `with_outings` has given them their lengths
    back: int = NONE  # and the label of coming back

    @classmethod
    def of(cls, log: EventLog) -> "Timeline":
        """Regroups a log. Subjects and labels that have no event are dropped."""
        row = np.arange(len(log))
        subjects, sizes = np.zeros(1, int), np.array([len(log)])
        if log.has_subjects:
            subjects, firsts, sizes = np.unique(log.subjects, return_index=True, return_counts=True)
            arrival = np.zeros(len(log.subject_names), np.int64)
            arrival[subjects] = firsts
            row = np.argsort(arrival[log.subjects], kind="stable")
            subjects, sizes = subjects[np.argsort(firsts)], sizes[np.argsort(firsts)]
        used = np.bincount(log.labels, minlength=len(log.label_names)) > 0
        return cls(
            start=log.starts.view(np.int64)[row],
            instant=log.start_instants.view(np.int64)[row],
            seconds=np.where(log.durations < 0, np.nan, log.durations)[row],
            label=(np.cumsum(used) - 1)[log.labels[row]],
            labels=tuple(name for name, kept in zip(log.label_names, used, strict=True) if kept),
            bounds=np.concatenate([[0], np.cumsum(sizes[sizes > 0])]),
            subjects=tuple(log.subject_names[code] for code in subjects[sizes > 0]),
            row=row,
        )

    def __len__(self) -> int:
        return len(self.start)

    @functools.cached_property
    def length(self) -> np.ndarray:
        """Each event's duration in microseconds; 0 where it is not known."""
        return np.rint(np.nan_to_num(self.seconds) * SECOND).astype(np.int64)

    @functools.cached_property
    def end(self) -> np.ndarray:
        return self.start + self.length

    @functools.cached_property
    def depth(self) -> np.ndarray:
        """How many events of the same subject come before each."""
        return np.arange(len(self)) - np.repeat(self.bounds[:-1], np.diff(self.bounds))

    @functools.cached_property
    def dates_only(self) -> bool:
        """Whether every event starts at midnight, as those of a file with no times of day do."""
        return not (self.start % DAY).any()

    @property
    def owners(self) -> np.ndarray:
        """The subject of each event."""
        return np.repeat(np.arange(len(self.subjects)), np.diff(self.bounds))

    def shares_its_date(self, position: int) -> bool:
        """Whether a log of dates alone leaves it unknown if a neighbour came before or after."""
        if not self.dates_only:
            return False
        pairs = (at for at in (position, position + 1) if at < len(self) and self.depth[at])
        return any(self.start[at] == self.start[at - 1] for at in pairs)

    def positions(self, subject: int) -> slice:
        return slice(int(self.bounds[subject]), int(self.bounds[subject + 1]))

    def by_label(self, first: int, stop: int) -> dict[int, np.ndarray]:
        """The positions of each label's events, from `first` up to `stop`."""
        return {label: first + places for label, places in grouped(self.label[first:stop])}

    def with_outings(self, leave: int, back: int) -> "Timeline":
        """The same events, where leaving lasts until a return that comes right after it.

        The moments spent at the door are no durations, and are dropped.
        """
        leaves = self.label == leave
        at_the_door = (self.label == back) | (leaves & (self.seconds <= _LONGEST_AT_THE_DOOR))
        seconds = np.where(at_the_door, np.nan, self.seconds)
        out = np.flatnonzero(leaves[:-1] & (self.label[1:] == back) & (self.depth[1:] > 0))
        seconds[out] = (self.instant[out + 1] - self.instant[out]) / SECOND
        return dataclasses.replace(self, seconds=seconds, away=leave, back=back)

    def relabelled(self, codes: Sequence[int], labels: tuple[str, ...]) -> "Timeline":
        """The same events, with label `i` turned into `labels[codes[i]]`."""
        if labels == self.labels and list(codes) == list(range(len(labels))):
            return self
        label = np.array(codes, np.int64)[self.label]
        return dataclasses.replace(self, label=label, labels=labels)
