"""From a table to an event log."""

import numpy as np

from narrative.data.log import Categories, EventLog
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.logs import lifecycles, log_columns, spans
from narrative.reading.logs.log_roles import Roles, find_roles
from narrative.reading.logs.log_times import starts_and_ends
from narrative.reading.tables.overlaps import counted_once
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.tables.time_columns import time_order
from narrative.reading.values import conventions
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.missing import empty_cells, named_codes
from narrative.reading.values.options import Options
from narrative.reading.values.strays import forget_stray_ends
from narrative.reading.values.table import Table, as_cells, quoted, renamed

_NO_SUBJECT = "(none)"


def log_in(table: Table, options: Options) -> EventLog:
    with table.explaining_errors():
        return _log(table, options)


def _log(table: Table, options: Options) -> EventLog:
    judge_columns(table, options, events=True)
    numbers = named_codes(options)[1]
    roles = find_roles(table, options)
    empty_cells(table, [*roles.end, *roles.duration, *roles.label, *roles.subject], numbers)
    if roles.state is not None and roles.state in roles.label:
        table.keep(
            log_columns.switching_rows(table, roles.label), "measurements, not events", unread=False
        )
    starts, ends = starts_and_ends(table, roles, options)
    subjects = _subjects(table, roles.subject)
    order = np.arange(len(table))[time_order(starts.instants.view(np.int64), subjects.codes)]
    order = order[counted_once(table, starts, subjects.codes, options, events=True)[order]]
    labels, events = _events(table, roles, order, subjects)
    if not len(events.opens):
        raise InputError(
            f"has no events: column {quoted(table.title(roles.label))} labels no row. Choose "
            "another with --label_column."
        )
    rows, unread = events.opens, table.unread(starts)
    if (events.closes >= 0).any():
        ends = starts[events.closes]
        ends.wall[events.closes < 0] = np.datetime64("NaT")
    else:
        ends = ends[rows]
    starts = starts[rows]
    backward = ends.instants < starts.instants
    table.warn(rows[backward], "with an end before the start: the duration is unknown")
    ends.wall[backward] = np.datetime64("NaT")
    if not options.keep_strays:
        forget_stray_ends(table, rows, starts, ends)
    labels, subjects = _in_use(labels.take(rows)), _in_use(subjects.take(rows))
    parts = ("time", "end", "duration", "label", "subject", "lifecycle")
    attributes = [column for column in roles.rest if _is_attribute(table, column)]
    used = {c for part in (*parts, "instance") for c in getattr(roles, part)}.union(attributes)
    unused = [
        c for c, kind in enumerate(table.kinds) if c not in used and kind is not CellKind.EMPTY
    ]
    table.warn_of_columns(
        [column for column in unused if table.names[column] != "column 1"],
        "an event has only its times, its label, its subject and text that recurs",
    )
    return EventLog(
        starts=starts.wall,
        ends=ends.wall,
        start_offsets=starts.offsets,
        end_offsets=ends.offsets,
        unread=unread,
        labels=labels.codes,
        label_names=labels.names,
        subjects=subjects.codes,
        subject_names=subjects.names,
        attributes={
            table.names[c]: renamed(table.categories(c), one_line).take(rows) for c in attributes
        },
        columns={part: table.title(getattr(roles, part)) for part in parts if getattr(roles, part)},
        subjects_are_cases=bool(roles.subject)
        and log_columns.are_cases(table.title(roles.subject), subjects),
    ).in_order()


def _subjects(table: Table, columns: list[int]) -> Categories:
    if not columns:
        return Categories(np.zeros(len(table), np.int32), ("",))
    subjects = renamed(table.joined(columns), one_line)
    nobody = subjects.codes < 0
    table.warn(np.flatnonzero(nobody), f"without a subject, put under {_NO_SUBJECT}")
    codes = np.where(nobody, np.int32(len(subjects.names)), subjects.codes)
    return Categories(codes, (*subjects.names, _NO_SUBJECT))


def _events(
    table: Table, roles: Roles, order: np.ndarray, subjects: Categories
) -> tuple[Categories, spans.Spans]:
    """Each row's label, and the rows that open and close each event, from those in `order`."""
    lines = not (roles.end or roles.duration or roles.lifecycle)
    after_state = [
        c for c in roles.rest if roles.state is not None and c > roles.state and not table.named
    ]
    marked = spans.markers(table, sorted(after_state + roles.label)) if lines else None
    labels = (
        log_columns.merged(marked[0]) if marked else log_columns.read_labels(table, roles.label)
    )
    keys = subjects.codes.astype(np.int64) * (len(labels.names) + 1) + labels.codes
    if marked:
        return labels, spans.pair(table, keys, marked[1], order, marked=True)
    if lines and _repeats_activities(table, roles):
        return labels, spans.runs(table, labels.codes, subjects.codes, order)
    if (labels.codes < 0).any():
        why = f"left out: no label in {quoted(table.title(roles.label))}"
        table.lose(np.flatnonzero(labels.codes < 0), why)
        order = order[labels.codes[order] >= 0]
    phased = lifecycles.lifecycle(table, roles.lifecycle)
    if phased and not (phased[1] == lifecycles.END).all():
        for instances in map(table.categories, roles.instance):
            keys = np.unique(keys, return_inverse=True)[1] * (len(table) + 1) + instances.codes
        return labels, spans.pair(table, keys, phased[1], order, marked=not table.named)
    return labels, spans.Spans(order, np.full(len(order), -1, np.int8))


def _repeats_activities(table: Table, roles: Roles) -> bool:
    """Whether rows are sensor readings, each labelled with the activity then under way."""
    if not table.named:
        return roles.state is not None and roles.label[0] > roles.state
    names = [conventions.words_of(table.names[column]) for column in roles.rest]
    sensed = roles.state in roles.rest or any(
        name.startswith(("sensor", "capteur")) for name in names
    )
    return sensed and table.title(roles.label) in conventions.ACTIVITY


def _is_attribute(table: Table, column: int) -> bool:
    """Text that recurs. In a long log, free text would cost more than all the rest."""
    if table.kinds[column] is not CellKind.TEXT:
        return False
    if len(table) <= 50_000:
        return True
    cells = as_cells(table.columns[column][:20_000])
    return len(cells.categories().names) * 2 < len(cells)


def _in_use(column: Categories) -> Categories:
    """Only the names that occur, in order of first use, whatever the file's order."""
    if len(column.names) == 1:
        return column
    first = np.full(len(column.names), len(column.codes))
    np.minimum.at(first, column.codes, np.arange(len(column.codes)))
    order = np.argsort(first, kind="stable")
    used = order[: np.count_nonzero(first < len(column.codes))]
    codes = np.argsort(order).astype(np.int32)[column.codes]
    return Categories(codes, tuple(column.names[code] for code in used.tolist()))
