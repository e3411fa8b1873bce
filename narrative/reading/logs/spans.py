"""Events that take several rows: a start and a complete, two markers, or a run of sensor lines."""

import collections
import dataclasses
import re

import numpy as np

from narrative.data.log import Categories
from narrative.reading.logs.lifecycles import ABORT, BEGIN, END, OTHER, RUN, phase_of
from narrative.reading.values.table import Table, renamed

_MARKER = re.compile(r'(.*?[^ \t=])[ \t]*[ \t=][ \t]*"?(begin|end)"?', re.IGNORECASE | re.DOTALL)


@dataclasses.dataclass(frozen=True)
class Spans:
    """The row that opens each event, and the row that closes it, or -1."""

    opens: np.ndarray
    closes: np.ndarray


def markers(table: Table, columns: list[int]) -> tuple[Categories, np.ndarray] | None:
    """Labels and phases from CASAS markers, such as `Sleeping begin` and `Sleep="begin"`."""
    texts = table.joined(columns)
    matches = [_MARKER.fullmatch(name) if len(name) < 200 else None for name in texts.names]
    phases = [phase_of(match[2]) if match else OTHER for match in matches]
    begun, ended = (
        {match[1] for match, phase in zip(matches, phases, strict=True) if match and phase == side}
        for side in (BEGIN, END)
    )
    plain = {name for name, match in zip(texts.names, matches, strict=True) if not match}
    if not begun & ended or len(plain - begun - ended) > len(begun):
        return None
    labels = {match.string: match[1] for match in matches if match}
    return renamed(texts, lambda name: labels.get(name, "")), np.array([*phases, OTHER])[
        texts.codes
    ]


def pair(
    table: Table, keys: np.ndarray, phases: np.ndarray, order: np.ndarray, *, marked: bool
) -> Spans:
    """Pairs each start with an end of the same key, taking rows in time `order`.

    A lifecycle may run several instances at once, and the first to start is the first to end.
    Between markers, a second begin means that the first was never closed.
    """
    waiting: dict[int, collections.deque[int]] = collections.defaultdict(collections.deque)
    closes: dict[int, int] = {}
    unopened, aborted = [], []
    passed = np.flatnonzero(phases == OTHER).tolist()
    order = order[phases[order] != OTHER]
    for row, key, phase in zip(
        order.tolist(), keys[order].tolist(), phases[order].tolist(), strict=True
    ):
        if phase in (END, ABORT) and waiting[key]:
            closes[waiting[key].popleft()] = row
            aborted += [row] * (phase == ABORT)
        elif phase == ABORT or (phase == RUN and waiting[key]):
            passed.append(row)
        elif phase == END and marked:
            unopened.append(row)
        else:
            closes[row] = -1
            if phase in (BEGIN, RUN):
                if marked:
                    waiting[key].clear()
                waiting[key].append(row)
    spans = Spans(np.array(list(closes), np.int64), np.array(list(closes.values()), np.int64))
    why = "sensor lines without a begin or end marker" if marked else "neither start nor complete"
    table.warn(np.array(passed), f"left out: {why}")
    table.warn(np.array(aborted), "taken as the end of an activity that was broken off")
    table.lose(np.array(unopened, int), "left out: an end without a begin")
    unclosed = spans.opens[(spans.closes < 0) & np.isin(phases[spans.opens], (BEGIN, RUN))]
    table.warn(unclosed, "with a start but no end: the duration is unknown")
    return spans


def runs(table: Table, labels: np.ndarray, subjects: np.ndarray, order: np.ndarray) -> Spans:
    """One event for each run of a subject's lines that repeat a label."""
    order = order[np.argsort(subjects[order], kind="stable")]
    changes = (np.diff(labels[order]) != 0) | (np.diff(subjects[order]) != 0)
    opens, closes = order[np.append(True, changes)], order[np.append(changes, True)]
    table.warn(np.flatnonzero(labels < 0), "left out: sensor lines without a label")
    repeats = order[np.append(False, ~changes)]
    table.warn(repeats[labels[repeats] >= 0], "joined to the line before, whose label is the same")
    kept = labels[opens] >= 0
    return Spans(opens[kept], np.where(closes == opens, -1, closes)[kept])
