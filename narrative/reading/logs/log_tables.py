"""From a table to an event log."""

import numpy as np

from narrative.data.log import Categories, EventLog
from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.logs import spans
from narrative.reading.logs.log_roles import Roles
from narrative.reading.logs.log_times import starts_and_ends
from narrative.reading.series import transactions
from narrative.reading.tables.overlaps import counted_once
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.tables.time_columns import time_order
from narrative.reading.values import conventions
from narrative.reading.values.conventions import ACTIVITY
from narrative.reading.values.kinds import FILLED, CellKind, cell_kind
from narrative.reading.values.missing import empty_cells, named_codes
from narrative.reading.values.options import Options
from narrative.reading.values.strays import forget_stray_ends
from narrative.reading.values.table import Table, as_cells, fold, quoted, renamed

_NO_SUBJECT = "(none)"
_PARTS = ("time", "end", "duration", "label", "subject", "lifecycle")
_FEWEST_CASES, _MOST_EVENTS_IN_A_CASE = 20, 30


def log_in(table: Table, options: Options) -> EventLog:
    judge_columns(table, options, events=True)
    if transactions.money(table) and not (options.label_column or table.called(ACTIVITY)):
        table.warnings.append(transactions.MAY_BE)
        table.flaws.append(transactions.MAY_BE)
    roles = Roles(table, options)
    coded = [*roles.end, *roles.duration, *roles.label, *roles.subject]
    empty_cells(table, coded, named_codes(options)[1])
    if roles.state in roles.label:  # Sensors that measure may be mixed with those that switch.
        states = table.categories(roles.label[-1])
        numeric = np.array([cell_kind(name) is CellKind.NUMBER for name in (*states.names, "")])
        if numeric.sum() > 2:
            table.keep(~numeric[states.codes], "measurements, not events", unread=False)
    starts, ends = starts_and_ends(table, roles, options)
    subjects = _subjects(table, roles.subject)
    order = np.arange(len(table))[time_order(starts.instants.view(np.int64), subjects.codes)]
    order = order[counted_once(table, starts, subjects.codes, options, events=True)[order]]
    labels, (rows, closes) = _events(table, roles, order, subjects)
    if not len(rows):
        raise InputError(
            f"has no events: column {quoted(table.title(roles.label))} labels no row. Choose "
            "another with --label_column."
        )
    unread, paired = table.unread(starts), (closes >= 0).any()
    starts, ends = starts[rows], starts[closes] if paired else ends[rows]
    ends.wall[paired & (closes < 0)] = np.datetime64("NaT")
    backward = ends.instants < starts.instants
    table.warn(rows[backward], "with an end before the start: the duration is unknown")
    ends.wall[backward] = np.datetime64("NaT")
    if not options.keep_strays:
        forget_stray_ends(table, rows, starts, ends)
    labels, subjects = _in_use(labels.take(rows)), _in_use(subjects.take(rows))
    attributes = [column for column in roles.rest if _is_attribute(table, column)]
    parts = {part: own for part in _PARTS if (own := getattr(roles, part))}
    used = set(attributes).union(roles.instance, *parts.values())
    table.warn_of_columns(
        [c for c in table.of_kind(*FILLED) if c not in used and table.names[c] != "column 1"],
        "an event has only its times, its label, its subject and text that recurs",
    )
    sizes = np.bincount(subjects.codes)  # Cases are short-lived, as tickets are.
    short_lived = len(sizes) >= _FEWEST_CASES and bool(np.median(sizes) <= _MOST_EVENTS_IN_A_CASE)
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
        attributes={table.names[c]: _tidied(table.categories(c)).take(rows) for c in attributes},
        columns={part: table.title(own) for part, own in parts.items()},
        subjects_are_cases=short_lived or table.title(roles.subject) in conventions.CASE,
    ).in_order()


def _subjects(table: Table, columns: list[int]) -> Categories:
    if not columns:
        return Categories(np.zeros(len(table), np.int32), ("",))
    subjects = _tidied(table.joined(columns))
    nobody = subjects.codes < 0
    table.warn(np.flatnonzero(nobody), f"without a subject, put under {_NO_SUBJECT}")
    codes = np.where(nobody, np.int32(len(subjects.names)), subjects.codes)
    return Categories(codes, (*subjects.names, _NO_SUBJECT))


def _tidied(column: Categories) -> Categories:
    """Names without control characters. One look at them all spares most columns the work."""
    whole = "/".join(column.names)
    return column if one_line(whole) == whole else renamed(column, one_line)


def _events(
    table: Table, roles: Roles, order: np.ndarray, subjects: Categories
) -> tuple[Categories, spans.Spans]:
    """Each row's label, and the rows that open and close each event, from those in `order`."""
    lines, state = not (roles.end or roles.duration or roles.lifecycle), roles.state
    after_state = [c for c in roles.rest if state is not None and c > state and not table.named]
    marked = spans.markers(table.joined(sorted(after_state + roles.label))) if lines else None
    labels = _merged(table, marked[0] if marked else table.joined(roles.label))
    if lines and not marked and _repeats_activities(table, roles):
        return labels, spans.runs(table, labels.codes, subjects.codes, order)
    if not marked and (labels.codes < 0).any():
        why = f"left out: no label in {quoted(table.title(roles.label))}"
        table.lose(np.flatnonzero(labels.codes < 0), why)
        order = order[labels.codes[order] >= 0]
    phases = marked[1] if marked else np.array([spans.END])
    for column in roles.lifecycle:
        phases = spans.phases_in(table, column)
    if (phases == spans.END).all():
        return labels, (order, np.full(len(order), -1, np.int8))
    keys = subjects.codes.astype(np.int64) * (len(labels.names) + 1) + labels.codes
    for instances in map(table.categories, roles.instance):
        keys = np.unique(keys, return_inverse=True)[1] * (len(table) + 1) + instances.codes
    return labels, spans.pair(table, keys, phases, order, marked=bool(marked) or not table.named)


def _merged(table: Table, labels: Categories) -> Categories:
    """Labels that differ only in case or spacing as one, under their commonest spelling."""
    counts = np.bincount(labels.codes + 1, minlength=len(labels.names) + 1)[1:]
    rarest_first = (one_line(labels.names[n]) for n in np.argsort(-counts, kind="stable")[::-1])
    spellings = {fold(name): name for name in rarest_first if fold(name)}
    labels = renamed(labels, lambda name: spellings.get(fold(one_line(name)), ""))
    names = set(labels.names)
    for twin in [name for name in labels.names if name.endswith(".") and name[:-1] in names][:1]:
        table.warnings.append(f"{quoted(twin)} and {quoted(twin[:-1])} are kept as two labels.")
    return labels


def _repeats_activities(table: Table, roles: Roles) -> bool:
    """Whether rows are sensor readings, each labelled with the activity then under way."""
    if not table.named:
        return roles.state is not None and roles.label[0] > roles.state
    names = [conventions.words_of(table.names[column]) for column in roles.rest]
    sensed = roles.state in roles.rest or any(n.startswith(("sensor", "capteur")) for n in names)
    return sensed and table.title(roles.label) in conventions.ACTIVITY


def _is_attribute(table: Table, column: int) -> bool:
    """Text that recurs. In a long log, free text would cost more than all the rest."""
    if table.kinds[column] is not CellKind.TEXT:
        return False
    sample = as_cells(table.columns[column][:20_000])
    return len(table) <= 50_000 or len(sample.categories().names) * 2 < len(sample)


def _in_use(column: Categories) -> Categories:
    """Only the names that occur, in order of first use, whatever the file's order."""
    if len(column.names) == 1:
        return column
    first = np.full(len(column.names), len(column.codes))
    np.minimum.at(first, column.codes, np.arange(len(column.codes)))
    order = np.argsort(first, kind="stable")
    used = order[: np.count_nonzero(first < len(column.codes))]
    codes = np.argsort(order).astype(np.int32)[column.codes]
    return Categories(codes, tuple(map(column.names.__getitem__, used.tolist())))
