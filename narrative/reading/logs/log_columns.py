"""Which columns of a log give the label and the subject."""

import re

import numpy as np

from narrative.data.log import Categories
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.tables.grid import STAMPED_WORDS, WORDS
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind, cell_kind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, combined, fold, listed, quoted

_STATES = {"on", "off", "open", "opened", "close", "closed", "present", "absent"}
_SURE_LABEL = 2  # Names up to this rank in LABEL are labels, even over numeric codes.
_MOST_EVENTS_IN_A_CASE = 30


def state_column(table: Table, kinds: list[CellKind], free: list[int]) -> int | None:
    """The column of ON and OFF, in a log with a line for each reading of a named sensor."""
    for column in free[1:]:
        texts = (
            table.sample_texts(column) if kinds[column] in (CellKind.TEXT, CellKind.NUMBER) else []
        )
        switched = sum(text.lower() in ("on", "off") for text in texts)
        states = sum(
            text.lower() in _STATES or cell_kind(text) is CellKind.NUMBER for text in texts
        )
        sensors = conventions.SENSOR.best(table.names, free)
        if (switched or (sensors and kinds[column] is CellKind.TEXT)) and states >= 0.8 * len(
            texts
        ) > 0:
            return column
    return None


def choose_subject(
    table: Table, kinds: list[CellKind], free: list[int], options: Options
) -> list[int]:
    if options.subject_column is not None:
        unset = options.subject_column == NONE and NONE not in table.names
        return [] if unset else table.find(options.subject_column, "subject_column")
    filled = [column for column in free if kinds[column] is not CellKind.EMPTY]
    cases = conventions.CASE.best(table.names, filled)
    for column in cases + conventions.SUBJECT.best(table.names, filled):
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
    table: Table,
    kinds: list[CellKind],
    free: list[int],
    state: int | None,
    options: Options,
    *,
    lasting: bool,
) -> list[int]:
    """The columns of the label. Rows that have an end (`lasting`) are never measurements."""
    if options.label_column is not None:
        chosen = table.find(options.label_column, "label_column")
        if (
            len(chosen) == 1
            and kinds[chosen[0]] is CellKind.NUMBER
            and _is_fractional(table, chosen[0])
        ):
            raise _not_events(table, chosen[0])
        return chosen
    texts = [column for column in free if kinds[column] is CellKind.TEXT]
    numeric = [column for column in free if kinds[column] is CellKind.NUMBER]
    measured = [column for column in numeric if _is_measurement(table, kinds, column)]
    codes = [c for c in numeric if c not in measured and (_is_sure(table, c) or not texts)]
    named = conventions.LABEL.best(table.names, texts + codes)
    recurring = [c for c in numeric if c not in measured and _recurs(table, c)]
    named = named or conventions.EVENT_CODE.best(table.names, recurring)
    if named and _is_sure(table, named[0]):
        _note_rivals(table, named[0], [c for c in named[1:] if _is_sure(table, c)])
        return named[:1]
    varied = [column for column in texts if len(set(table.sample_texts(column))) > 1]
    if state is not None:
        activity = [column for column in texts if column > state and not table.named]
        sensors = conventions.SENSOR.best(table.names, varied) or [c for c in varied if c < state]
        activity = activity if table.delimiter in (WORDS, STAMPED_WORDS) else activity[-1:]
        return activity or [*sensors[:1], state]
    if not table.named and table.delimiter in (WORDS, STAMPED_WORDS) and _is_ragged(table, free):
        return free  # the words of a message
    names_series = not named or table.names[named[0]] in conventions.SERIES_NAME
    if lasting and not texts and not named and len(numeric) == 1:
        return numeric
    if measured and not lasting and (names_series or not varied):
        raise _not_events(table, (conventions.VALUE.best(table.names, measured) or measured)[0])
    if named:
        states = conventions.VALUE.best(table.names, named)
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
    labels = merged(combined([table.categories(column) for column in columns], " "))
    names = set(labels.names)
    twins = [name for name in labels.names if name.endswith(".") and name[:-1] in names]
    if twins:
        table.warnings.append(
            f"{quoted(twins[0])} and {quoted(twins[0][:-1])} are kept as two labels."
        )
    return labels


def merged(labels: Categories) -> Categories:
    """Labels that differ only in case or spacing as one, under their commonest spelling."""
    spellings = [one_line(name) for name in labels.names]
    groups = Categories.of([fold(name) for name in spellings])
    counts = np.bincount(labels.codes + 1, minlength=len(spellings) + 1)[1:]
    names: dict[int, str] = {}
    for index in np.argsort(-counts, kind="stable").tolist():
        names.setdefault(int(groups.codes[index]), spellings[index])
    codes = np.append(groups.codes, np.int32(-1))[labels.codes]
    return Categories(codes, tuple(names[code] for code in range(len(groups.names))))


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


def _is_measurement(table: Table, kinds: list[CellKind], column: int) -> bool:
    if kinds[column] is not CellKind.NUMBER or conventions.is_identifier(table.names[column]):
        return False
    texts = table.sample_texts(column)
    coded = (
        table.names[column] in conventions.LABEL and table.names[column] not in conventions.VALUE
    )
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
