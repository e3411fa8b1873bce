"""Which columns of a log give the label and the subject."""

import re

import numpy as np

from narrative.data.log import Categories
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.tables.grid import STAMPED_WORDS, WORDS
from narrative.reading.values import conventions
from narrative.reading.values.kinds import FILLED, CellKind, cell_kind
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, as_cells, fold, listed, quoted, renamed

_STATES = {"on", "off", "open", "opened", "close", "closed", "present", "absent"}
_SURE_LABEL = 2  # Names up to this rank in LABEL are labels, even over numeric codes.
_MOST_EVENTS_IN_A_CASE = 30


def state_column(table: Table, free: list[int]) -> int | None:
    """The column of ON and OFF, in a log with a line for each reading of a named sensor."""
    sensors = table.called(conventions.SENSOR, free)
    for column in table.of_kind(CellKind.TEXT, CellKind.NUMBER, among=free[1:]):
        texts = [text.lower() for text in table.sample_texts(column)]
        states = sum(text in _STATES or cell_kind(text) is CellKind.NUMBER for text in texts)
        switched = (
            "on" in texts or "off" in texts or (sensors and table.kinds[column] is CellKind.TEXT)
        )
        if switched and states >= 0.8 * len(texts) > 0:
            return column
    return None


def choose_subject(table: Table, free: list[int], options: Options) -> list[int]:
    if options.subject_column is not None:
        return table.find(options.subject_column, "subject_column")
    filled = table.of_kind(*FILLED, among=free)
    cases = table.called(conventions.CASE, filled)
    for column in cases + table.called(conventions.SUBJECT, filled):
        if _is_title(table, column, filled):
            continue
        # A name on each row of a long log identifies the row, and would leave no sequences.
        if not 50 <= len(table) <= 100_000 or len(table.categories(column).names) < len(table):
            return [column]
    return []


def _is_title(table: Table, column: int, filled: list[int]) -> bool:
    """Whether "Subject" is meant as in a calendar: words, in a table with no other label."""
    if fold(table.names[column]) != "subject" or any(_is_sure(table, other) for other in filled):
        return False
    texts = table.sample_texts(column)
    worded = sum(" " in text and not text[-1].isdigit() for text in texts) * 2 > len(texts)
    return worded or "startdate" in map(fold, table.names)


def are_cases(name: str, subjects: Categories) -> bool:
    """Whether subjects are short-lived, as tickets are: by the column's name, or by their size."""
    sizes = np.bincount(subjects.codes)
    many_and_short = len(sizes) >= 20 and np.median(sizes) <= _MOST_EVENTS_IN_A_CASE
    return name in conventions.CASE or bool(many_and_short)


def choose_label(
    table: Table, free: list[int], state: int | None, options: Options, *, lasting: bool
) -> list[int]:
    """The columns of the label. Rows that have an end (`lasting`) are never measurements."""
    if options.label_column is not None:
        chosen = table.find(options.label_column, "label_column")
        numbered = len(chosen) == 1 and table.kinds[chosen[0]] is CellKind.NUMBER
        if numbered and _is_fractional(table, chosen[0]):
            raise _not_events(table, chosen[0])
        return chosen
    texts = table.of_kind(CellKind.TEXT, among=free)
    numeric = table.of_kind(CellKind.NUMBER, among=free)
    measured = [column for column in numeric if _is_measurement(table, column)]
    codes = [c for c in numeric if c not in measured and (_is_sure(table, c) or not texts)]
    named = table.called(conventions.LABEL, texts + codes)
    recurring = [c for c in numeric if c not in measured and _recurs(table, c)]
    named = named or table.called(conventions.EVENT_CODE, recurring)
    if named and _is_sure(table, named[0]):
        _note_rivals(table, named[0], [c for c in named[1:] if _is_sure(table, c)])
        return named[:1]
    varied = [column for column in texts if len(set(table.sample_texts(column))) > 1]
    if state is not None:
        activity = [column for column in texts if column > state and not table.named]
        sensors = table.called(conventions.SENSOR, varied) or [c for c in varied if c < state]
        activity = activity if table.delimiter in (WORDS, STAMPED_WORDS) else activity[-1:]
        return activity or [*sensors[:1], state]
    if not table.named and table.delimiter in (WORDS, STAMPED_WORDS) and _is_ragged(table, free):
        return free  # the words of a message
    names_series = not named or table.names[named[0]] in conventions.SERIES_NAME
    if lasting and not texts and not named and len(numeric) == 1:
        return numeric
    if measured and not lasting and (names_series or not varied):
        raise _not_events(table, (table.called(conventions.VALUE, measured) or measured)[0])
    if named:
        states = table.called(conventions.VALUE, named)
        if states and table.names[named[0]] in conventions.SENSOR:
            return [named[0], states[0]] if named[0] in varied else states[:1]
        best = next((column for column in named if column in varied), named[0])
        _note_rivals(table, best, [column for column in varied if column != best])
        return [best]
    if len(varied or texts) == 1:
        return varied or texts
    if texts:
        raise InputError(
            f"any of {listed([table.names[c] for c in varied or texts])} could say what happened. "
            "Choose one with --label_column."
        )
    if numeric:
        raise _not_events(table, numeric[0])
    raise InputError(
        f"has no filled column that says what happened, among {listed(table.names)}. Add one, or "
        "check --delimiter."
    )


def _is_ragged(table: Table, free: list[int]) -> bool:
    last = as_cells(table.columns[free[-1]]) if len(free) > 1 else None
    return last is not None and (not last.filled.all() or " " in "".join(last[:200].texts()))


def read_labels(table: Table, columns: list[int]) -> Categories:
    labels = merged(table.joined(columns))
    names = set(labels.names)
    twins = [name for name in labels.names if name.endswith(".") and name[:-1] in names]
    if twins:
        table.warnings.append(
            f"{quoted(twins[0])} and {quoted(twins[0][:-1])} are kept as two labels."
        )
    return labels


def merged(labels: Categories) -> Categories:
    """Labels that differ only in case or spacing as one, under their commonest spelling."""
    counts = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1)[1:]
    rarest_first = (one_line(labels.names[n]) for n in np.argsort(-counts, kind="stable")[::-1])
    spellings = {fold(name): name for name in rarest_first if fold(name)}
    return renamed(labels, lambda name: spellings.get(fold(one_line(name)), ""))


def switching_rows(table: Table, columns: list[int]) -> np.ndarray:
    """A mask of the rows to keep, where sensors that switch are mixed with ones that measure."""
    states = table.categories(columns[-1])
    numeric = [cell_kind(name) is CellKind.NUMBER for name in states.names]
    if sum(numeric) <= 2:
        return np.ones(len(table), bool)
    return ~np.append(np.array(numeric, bool), False)[states.codes]


def _is_sure(table: Table, column: int) -> bool:
    rank = conventions.LABEL.rank(table.names[column])
    return rank is not None and rank <= _SURE_LABEL


def _is_measurement(table: Table, column: int) -> bool:
    if conventions.is_identifier(table.names[column]):
        return False
    texts = table.sample_texts(column)
    name = table.names[column]
    coded = name in conventions.LABEL and name not in conventions.VALUE
    many = len(set(texts)) > min(20, max(len(texts) // 2, 2))
    return _is_fractional(table, column) or (not coded and many)


def _is_fractional(table: Table, column: int) -> bool:
    """Whether numbers have decimals, other than an outline's, as with activities 1.1 and 1.2."""
    texts = table.sample_texts(column)
    fractions = sum(bool(re.search(r"[.,]\d*[1-9]", text)) for text in texts)
    return fractions * 4 > len(texts) and not (_is_sure(table, column) and _recurs(table, column))


def _recurs(table: Table, column: int) -> bool:
    texts = table.sample_texts(column)
    return len(set(texts)) * 2 <= len(texts)


def _not_events(table: Table, column: int) -> InputError:
    return InputError(
        f"column {quoted(table.names[column])} holds measurements such as "
        f"{quoted(table.sample_texts(column)[0])}, not events. Describe the numbers with "
        "truce-caption, or find their unusual days with truce-narrate --metric. If a column "
        "says what happened, in words or whole numbers, name it with --label_column."
    )


def _note_rivals(table: Table, chosen: int, rivals: list[int]) -> None:
    if rivals:
        table.warnings.append(
            f"Labels are taken from {quoted(table.names[chosen])}. For "
            f"{listed([table.names[column] for column in rivals], 6)}, pass --label_column."
        )
