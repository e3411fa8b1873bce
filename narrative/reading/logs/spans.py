"""Events that take several rows: a start and a complete, two markers, or a run of sensor lines.

The phases of a row are those of the XES Lifecycle extension (IEEE 1849).
"""

import collections
import re

import numpy as np

from narrative.data.log import Categories
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.table import Table, fold, renamed

# RUN begins an activity unless it is under way. ABORT ends one only if it is.
BEGIN, END, WHOLE, OTHER, RUN, ABORT = range(6)
_WORDS = {
    BEGIN: "start(ed)?|begin",
    END: r"completed?|end(ed)?|stop(ped)?|finish(ed)?|(closed\.)?completed\..*|closed\.completed",
    WHOLE: "",
    RUN: r"open\.running(\.inprogress)?",
    ABORT: r"(ate_?|pi_?)?abort(ed)?|withdrawn?|(auto|manual)_?skip|cancel(l?ed)?|closed\..*",
    OTHER: r"scheduled?|(re)?assign(ed)?|suspend(ed)?|resumed?|unknown|open\..*",
}
_MARKER = re.compile(r'(.*?[^ \t=])[ \t]*[ \t=][ \t]*"?(begin|end)"?', re.IGNORECASE | re.DOTALL)

Spans = tuple[np.ndarray, np.ndarray]  # the row that opens each event, and that closes it or -1


def _phase_of(word: str, unknown: int = OTHER) -> int:
    plain = fold(word).rstrip(".")
    return next((phase for phase, words in _WORDS.items() if re.fullmatch(words, plain)), unknown)


def phases_in(table: Table, column: int) -> np.ndarray:
    words = table.categories(column)
    of_states = any(name.lower().startswith("open.") for name in words.names)
    phases = [END if of_states and fold(n) == "closed" else _phase_of(n) for n in words.names]
    return np.array([*phases, WHOLE], np.int8)[words.codes]


def lifecycle(table: Table, free: list[int]) -> tuple[list[int], bool]:
    """The column, if any, that says when a row starts or completes its event; and if any starts."""
    found = []
    for column in table.of_kind(CellKind.TEXT, among=free):
        named = table.names[column] in conventions.LIFECYCLE
        if named or all(_phase_of(text, -1) >= 0 for text in table.sample_texts(column)):
            has = np.bincount(phases_in(table, column), minlength=len(_WORDS)) > 0
            begins = bool(has[BEGIN] or has[RUN])
            if begins and (has[END] or has[ABORT]):
                return [column], True
            found += [column] * bool(named and has[END])
    return found[:1], False


def markers(texts: Categories) -> tuple[Categories, np.ndarray] | None:
    """Labels and phases from CASAS markers, such as `Sleeping begin` and `Sleep="begin"`."""
    marked = {name: m for name in texts.names if len(name) < 200 and (m := _MARKER.fullmatch(name))}
    begun, ended = ({m[1] for m in marked.values() if _phase_of(m[2]) == p} for p in (BEGIN, END))
    if not begun & ended or len(texts.names - marked.keys() - begun - ended) > len(begun):
        return None
    phases = [_phase_of(marked[name][2]) if name in marked else OTHER for name in texts.names]
    labels = renamed(texts, lambda name: marked[name][1] if name in marked else "")
    return labels, np.array([*phases, OTHER])[texts.codes]


def pair(
    table: Table, keys: np.ndarray, phases: np.ndarray, order: np.ndarray, *, marked: bool
) -> Spans:
    """Pairs each start with an end of the same key, taking rows in time `order`.

    A lifecycle may run several instances at once, and the first to start is the first to end.
    Between markers, a second begin means that the first was never closed.
    """
    waiting: dict[int, collections.deque[int]] = collections.defaultdict(collections.deque)
    closing: dict[int, int] = {}
    passed, unopened, aborted = np.flatnonzero(phases == OTHER).tolist(), [], []
    order = order[phases[order] != OTHER]
    for row, key, phase in zip(
        *np.array([order, keys[order], phases[order]]).tolist(), strict=True
    ):
        if phase in (END, ABORT) and waiting[key]:
            closing[waiting[key].popleft()] = row
            aborted += [row] * (phase == ABORT)
        elif phase == ABORT or (phase == RUN and waiting[key]):
            passed.append(row)
        elif phase == END and marked:
            unopened.append(row)
        else:
            closing[row] = -1
            if phase in (BEGIN, RUN):
                if marked:
                    waiting[key].clear()
                waiting[key].append(row)
    opens, closes = np.array([list(closing), list(closing.values())], np.int64)
    why = "sensor lines without a begin or end marker" if marked else "neither start nor complete"
    table.warn(np.array(passed), f"left out: {why}")
    table.warn(np.array(aborted), "taken as the end of an activity that was broken off")
    table.lose(np.array(unopened, int), "left out: an end without a begin")
    unclosed = opens[(closes < 0) & np.isin(phases[opens], (BEGIN, RUN))]
    table.warn(unclosed, "with a start but no end: the duration is unknown")
    return opens, closes


def runs(table: Table, labels: np.ndarray, subjects: np.ndarray, order: np.ndarray) -> Spans:
    """One event for each run of a subject's lines that repeat a label."""
    order = order[np.argsort(subjects[order], kind="stable")]
    changes = (np.diff(labels[order]) != 0) | (np.diff(subjects[order]) != 0)
    opens, closes = order[np.append(True, changes)], order[np.append(changes, True)]
    table.warn(np.flatnonzero(labels < 0), "left out: sensor lines without a label")
    repeats = order[np.append(False, ~changes)]
    table.warn(repeats[labels[repeats] >= 0], "joined to the line before, whose label is the same")
    kept = labels[opens] >= 0
    return opens[kept], np.where(closes == opens, -1, closes)[kept]
