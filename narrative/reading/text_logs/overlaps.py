"""Finds the lines that a log holds twice, because two exports of it overlap."""

import collections
import dataclasses
from collections.abc import Hashable

import numpy as np

from narrative.data.log import EventLog

_LEAST_RUN = 3  # Fewer lines than this might come twice by chance. It is a judgement.


def copied_rows(earlier: EventLog, later: EventLog) -> np.ndarray:
    """The rows of `later` that `earlier` has too, if they agree on all the time that both cover.

    Two servers may write one line at one moment, but then their other lines differ. Only at the
    first and last shared moments may an export have been cut short.
    """
    logs = earlier, later
    times = [log.start_instants.view(np.int64) for log in logs]
    start, end = max(own[0] for own in times), min(own[-1] for own in times)
    inside = [own[own.searchsorted(start, side="right") : own.searchsorted(end)] for own in times]
    if start > end or not np.array_equal(inside[0], inside[1]):
        return np.zeros(0, int)
    rows = [range(own.searchsorted(start), own.searchsorted(end, side="right")) for own in times]
    unmatched = collections.Counter(_identity(earlier, row) for row in rows[0])
    copied = []
    for row in rows[1]:
        if unmatched[identity := _identity(later, row)]:
            unmatched[identity] -= 1
            copied.append(row)
    found = np.array(copied, int)
    within = np.count_nonzero((times[1][found] > start) & (times[1][found] < end))
    agree = within == len(inside[1]) and (within or len(found) == min(map(len, rows)))
    return found if agree else found[:0]


def rewound_rows(log: EventLog) -> np.ndarray:
    """In a log that is in its file's order, the rows that go back and repeat those just before."""
    times = log.start_instants.view(np.int64)
    steps = np.flatnonzero(times[1:] < times[:-1]) + 1
    if not len(steps):
        return steps
    highest, found = np.maximum.accumulate(times), [steps[:0]]
    # The copy may start partway through a moment's lines, and may end with the file.
    changes = np.append(np.flatnonzero(np.diff(times)) + 1, len(log))
    at_once = changes[changes.searchsorted(steps, side="right")] - steps
    after = highest.searchsorted(times[steps], side="right")
    firsts = np.maximum(highest.searchsorted(times[steps]), after - at_once)
    sizes = np.minimum(steps - firsts, len(log) - steps)
    alike = sizes >= _LEAST_RUN
    for ahead in (sizes * 0, sizes // 2, sizes - 1):  # Most lines that are merely late fail here.
        for column in (times, log.labels):
            alike &= column[firsts + ahead] == column[steps + ahead]
    for first, step, size in np.column_stack([firsts, steps, sizes])[alike].tolist():
        pairs = zip(range(first, first + size), range(step, step + size), strict=True)
        if all(_identity(log, a) == _identity(log, b) for a, b in pairs):
            found.append(np.arange(step, step + size))
    return np.concatenate(found)


def _identity(log: EventLog, row: int) -> Hashable:
    said = log.messages.line(row) if log.messages else log.label(row)
    names = frozenset((key, own.name(row)) for key, own in log.attributes.items() if own.name(row))
    return log.start_instants[row].item(), log.ends[row].item(), log.subject(row), said, names


def without_copies(log: EventLog, copies: np.ndarray, original: str) -> EventLog:
    """The log less these rows, with a warning that says so."""
    if not len(copies):
        return log
    kept = np.ones(len(log), bool)
    kept[copies] = False
    count = len(log) - int(kept.sum())
    lines = "1 line repeats" if count == 1 else f"{count:,} lines repeat"
    warning = f"{lines} {original} word for word, and each is counted once."
    return dataclasses.replace(log.take(kept), warnings=(*log.warnings, warning))
