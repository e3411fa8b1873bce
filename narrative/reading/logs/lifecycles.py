"""What a row says of its activity's life: the models of the XES Lifecycle extension (IEEE 1849)."""

import re

import numpy as np

from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.table import Table, fold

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


def phase_of(word: str) -> int | None:
    plain = fold(word).rstrip(".")
    return next((phase for phase, words in _WORDS.items() if re.fullmatch(words, plain)), None)


def lifecycle(table: Table, free: list[int]) -> tuple[int, np.ndarray] | None:
    """The column that says whether a row starts or completes its event, and each row's phase."""
    found = []
    for column in table.of_kind(CellKind.TEXT, among=free):
        named = table.names[column] in conventions.LIFECYCLE
        if not named and any(phase_of(text) is None for text in table.sample_texts(column)):
            continue
        words = table.categories(column)
        phases = [OTHER if (phase := phase_of(name)) is None else phase for name in words.names]
        if any(name.lower().startswith("open.") for name in words.names):  # the model of states
            phases = [
                END if fold(n) == "closed" else p for n, p in zip(words.names, phases, strict=True)
            ]
        paired = bool({BEGIN, RUN} & set(phases) and {END, ABORT} & set(phases))
        if paired or (named and END in phases):
            found.append((not paired, column, np.array([*phases, WHOLE])[words.codes]))
    return min(found, key=lambda one: one[0])[1:] if found else None
