"""From a table to an event log."""

import dataclasses

import numpy as np

from narrative.errors import InputError
from narrative.log import TIME_DTYPE, Categories, EventLog
from narrative.reading import conventions, log_columns, spans
from narrative.reading.durations import UnknownUnit, read_durations
from narrative.reading.kinds import Kind, column_kinds
from narrative.reading.options import NONE, Options
from narrative.reading.table import Table, Times, as_cells, combined, listed, quoted
from narrative.reading.time_columns import (
    Source,
    choose_time,
    drop_untimed,
    note_repeated_hour,
    read_times,
    time_order,
    time_sources,
    unreadable_times,
)
from narrative.reading.times import SECOND, AmbiguousDates
from narrative.reading.zones import from_instants, on_one_clock, zone_named

_NO_SUBJECT = "(none)"
_LONGEST_SECONDS = 3e9  # about a century


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Roles:
    """The columns that play each part; empty where none does."""

    time: Source
    end: Source
    duration: Source
    label: list[int]
    subject: list[int]
    lifecycle: list[int]
    state: int | None  # a sensor's ON or OFF
    rest: list[int]


def log_in(table: Table, options: Options) -> EventLog:
    kinds = column_kinds(table)
    roles = _roles(table, kinds, options)
    if roles.state is not None and roles.state in roles.label:
        table.keep(log_columns.switching_rows(table, roles.label), "measurements, not events")
    starts, ends = _starts_and_ends(table, kinds, roles, options)
    subjects = _subjects(table, roles.subject)
    labels, events = _events(table, kinds, roles, starts, subjects)
    if not len(events.opens):
        raise InputError(
            f"has no events: column {quoted(table.title(roles.label))} labels no row. Choose "
            "another with --label_column."
        )
    rows = events.opens
    if (events.closes >= 0).any():
        ends = starts[events.closes]
        ends.wall[events.closes < 0] = np.datetime64("NaT")
    else:
        ends = ends[rows]
    starts = starts[rows]
    backward = ends.instants < starts.instants
    table.warn(rows[backward], "with an end before the start: the duration is unknown")
    ends.wall[backward] = np.datetime64("NaT")
    labels, subjects = _in_use(labels.take(rows)), _in_use(subjects.take(rows))
    parts = ("time", "end", "duration", "label", "subject", "lifecycle")
    return EventLog(
        starts=starts.wall,
        ends=ends.wall,
        start_offsets=starts.offsets,
        end_offsets=ends.offsets,
        labels=labels.codes,
        label_names=labels.names,
        subjects=subjects.codes,
        subject_names=subjects.names,
        attributes={
            table.names[c]: _attribute(table, c).take(rows)
            for c in roles.rest
            if _is_attribute(table, kinds, c)
        },
        columns={part: table.title(getattr(roles, part)) for part in parts if getattr(roles, part)},
        subjects_are_cases=bool(roles.subject)
        and log_columns.are_cases(table.title(roles.subject), subjects),
    ).in_order()


def _roles(table: Table, kinds: list[Kind], options: Options) -> _Roles:
    sources = time_sources(table, kinds)
    time = _start(table, kinds, sources, options)
    end = _end(table, kinds, sources, time, options)
    timed = {column for source in (*sources, time, end) for column in source}
    free = [column for column in range(len(kinds)) if column not in timed]
    duration: Source = ()
    if options.duration_column not in (None, NONE):
        duration = tuple(table.find(options.duration_column or "", "duration_column")[:1])
        end = end if options.end_column else ()
    elif options.duration_column is None and not end:
        filled = [column for column in free if kinds[column] is not Kind.EMPTY]
        duration = tuple(conventions.DURATION.best(table.names, filled)[:1])
    asked = table.find(options.label_column, "label_column") if options.label_column else []
    free = [column for column in free if column not in duration]
    subject = log_columns.choose_subject(table, kinds, [c for c in free if c not in asked], options)
    free = [column for column in free if column not in subject]
    others = [column for column in free if column not in asked]
    phased = None if end or duration else spans.lifecycle(table, kinds, others)
    if phased and not any(kinds[c] in (Kind.TEXT, Kind.NUMBER) for c in free if c != phased[0]):
        phased = None  # "start" and "stop" are all that the log says.
    free = [column for column in free if not phased or column != phased[0]]
    state = None if end or duration else log_columns.state_column(table, kinds, free)
    label = log_columns.choose_label(
        table, kinds, free, state, options, lasting=bool(end or duration)
    )
    return _Roles(
        time=time,
        end=end,
        duration=duration,
        label=label,
        subject=subject,
        lifecycle=[phased[0]] if phased else [],
        state=state,
        rest=[column for column in free if column not in label],
    )


def _start(table: Table, kinds: list[Kind], sources: list[Source], options: Options) -> Source:
    if options.time_column is not None:
        return _named(table, kinds, sources, options.time_column, "time_column")
    if sources:
        return choose_time(table, sources)
    everything = list(range(len(kinds)))
    likely = conventions.TIME.best(table.names, everything) + conventions.START.best(
        table.names, everything
    )
    likely += [column for column in everything if kinds[column] is Kind.CLOCK]
    if likely:
        raise unreadable_times(table, (likely[0],), 0)
    raise InputError(
        f"has no column of times among {listed(table.names)}, and events need them. Name one with "
        "--time_column, or check --delimiter. For plain numbers, use truce-caption."
    )


def _named(table: Table, kinds: list[Kind], sources: list[Source], name: str, flag: str) -> Source:
    """The columns that a flag names. A time of day brings its date."""
    named = tuple(table.find(name, flag))
    if kinds[named[0]] is Kind.CLOCK:
        return next((source for source in sources if source[-1:] == named), named)
    return named


def _end(
    table: Table, kinds: list[Kind], sources: list[Source], time: Source, options: Options
) -> Source:
    if options.end_column is not None:
        unset = options.end_column == NONE and NONE not in table.names
        return () if unset else _named(table, kinds, sources, options.end_column, "end_column")
    others = [source for source in sources if source[-1] not in time]
    if not table.named:
        return others[0] if len(others) == 1 and others[0] > time else ()
    return next((source for source in others if table.names[source[-1]] in conventions.END), ())


def _starts_and_ends(
    table: Table, kinds: list[Kind], roles: _Roles, options: Options
) -> tuple[Times, Times]:
    try:
        starts = read_times(table, kinds, roles.time, options)
    except AmbiguousDates:
        order = read_times(table, kinds, roles.end, options).date_order if roles.end else None
        starts = read_times(
            table, kinds, roles.time, dataclasses.replace(options, date_order=order)
        )
    known = ~np.isnat(starts.wall)
    drop_untimed(table, roles.time, known)
    options = dataclasses.replace(options, date_order=starts.date_order)
    if starts.period is not None:
        table.warnings.append(
            f"Column {quoted(table.title(roles.time))} has no times of day, so every event is put "
            "at midnight."
        )
    written = starts if known.all() else starts[known]
    starts = on_one_clock(table, Times(written.wall, written.offsets), options.timezone)
    note_repeated_hour(table, starts)
    if roles.end:
        return starts, _written_ends(table, kinds, roles, written, starts, options)
    if roles.duration:
        try:
            return starts, _ends_after(table, kinds, roles.duration[0], starts, options)
        except UnknownUnit as error:
            if options.duration_column is not None:
                raise
            table.warnings.append(f"Durations are left unknown: {error}")
    return starts, Times(np.full(len(starts), "NaT", TIME_DTYPE), starts.offsets)


def _written_ends(
    table: Table, kinds: list[Kind], roles: _Roles, written: Times, starts: Times, options: Options
) -> Times:
    ends = read_times(table, kinds, roles.end, options)
    wall = ends.wall
    if roles.end[0] == roles.time[0]:  # One date for both: 23:00 to 07:00 ends the next day.
        overnight = written.wall - wall > np.timedelta64(1, "h")
        wall = np.where(overnight, wall + np.timedelta64(1, "D"), wall)
    if np.isnat(wall).any():
        unread = np.isnat(wall) & as_cells(table.columns[roles.end[-1]]).filled
        table.warn(np.flatnonzero(unread), "with an unreadable end: the duration is unknown")
    ends = on_one_clock(
        table, Times(wall, ends.offsets), options.timezone, not_before=starts.instants
    )
    if starts.offsets is None or ends.offsets is None:
        return Times(ends.wall, starts.offsets)
    if len(ends) and np.abs(ends.offsets - starts.offsets).max() > 3600:
        return Times(ends.instants + starts.offsets.astype("timedelta64[s]"), starts.offsets)
    return ends


def _ends_after(
    table: Table, kinds: list[Kind], column: int, starts: Times, options: Options
) -> Times:
    seconds = read_durations(table, kinds[column], column, options)
    seconds[np.abs(seconds) > _LONGEST_SECONDS] = np.nan
    if np.isnan(seconds).any():
        unread = np.isnan(seconds) & as_cells(table.columns[column]).filled
        table.warn(np.flatnonzero(unread), "with an unreadable duration, which is left unknown")
    lasted = np.rint(seconds * SECOND).astype("timedelta64[us]")
    lasted[starts.wall + lasted >= np.datetime64("9999")] = np.timedelta64("NaT")
    if options.timezone is not None:
        return from_instants(starts.instants + lasted, zone_named(options.timezone))
    return Times(starts.wall + lasted, starts.offsets)


def _subjects(table: Table, columns: list[int]) -> Categories:
    if not columns:
        return Categories(np.zeros(len(table), np.int32), ("",))
    subjects = _tidied(combined([table.categories(column) for column in columns], " "))
    nobody = subjects.codes < 0
    table.warn(np.flatnonzero(nobody), f"without a subject, put under {_NO_SUBJECT}")
    codes = np.where(nobody, np.int32(len(subjects.names)), subjects.codes)
    return Categories(codes, (*subjects.names, _NO_SUBJECT))


def _events(
    table: Table, kinds: list[Kind], roles: _Roles, starts: Times, subjects: Categories
) -> tuple[Categories, spans.Spans]:
    """Each row's label, and the rows that open and close each event."""
    order = np.arange(len(table))[time_order(starts.instants.view(np.int64))]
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
        table.warn(np.flatnonzero(labels.codes < 0), why)
        order = order[labels.codes[order] >= 0]
    phased = spans.lifecycle(table, kinds, roles.lifecycle)
    if phased and not (phased[1] == spans.END).all():
        return labels, spans.pair(table, keys, phased[1], order, marked=not table.named)
    return labels, spans.Spans(order, np.full(len(order), -1, np.int8))


def _repeats_activities(table: Table, roles: _Roles) -> bool:
    """Whether rows are sensor readings, each labelled with the activity then under way."""
    if not table.named:
        return roles.state is not None and roles.label[0] > roles.state
    names = [conventions.words_of(table.names[column]) for column in roles.rest]
    sensed = roles.state in roles.rest or any(
        name.startswith(("sensor", "capteur")) for name in names
    )
    return sensed and table.title(roles.label) in conventions.ACTIVITY


def _is_attribute(table: Table, kinds: list[Kind], column: int) -> bool:
    """Text that recurs. In a long log, free text would cost more than all the rest."""
    if kinds[column] is not Kind.TEXT:
        return False
    if len(table) <= 50_000:
        return True
    cells = as_cells(table.columns[column][:20_000])
    return len(cells.categories().names) * 2 < len(cells)


def _attribute(table: Table, column: int) -> Categories:
    return _tidied(table.categories(column))


def _tidied(column: Categories) -> Categories:
    names = Categories.of([log_columns.tidy(name) for name in column.names])
    return Categories(np.append(names.codes, np.int32(-1))[column.codes], names.names)


def _in_use(column: Categories) -> Categories:
    """Only the names that occur, in order of first use, whatever the file's order."""
    first = np.full(len(column.names), len(column.codes))
    np.minimum.at(first, column.codes, np.arange(len(column.codes)))
    order = np.argsort(first, kind="stable")
    used = order[: np.count_nonzero(first < len(column.codes))]
    codes = np.argsort(order).astype(np.int32)[column.codes]
    return Categories(codes, tuple(column.names[code] for code in used.tolist()))
