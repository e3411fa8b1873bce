"""The part that each column of a log plays."""

import dataclasses

import numpy as np

from narrative.errors import InputError
from narrative.reading.logs import lifecycles, log_columns
from narrative.reading.tables.time_columns import (
    Source,
    choose_time,
    time_sources,
    unreadable_times,
)
from narrative.reading.values import conventions
from narrative.reading.values.kinds import FILLED, CellKind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, listed


@dataclasses.dataclass(frozen=True, kw_only=True)
class Roles:
    """The columns that play each part; empty where none does."""

    time: Source
    end: Source
    duration: Source
    label: list[int]
    subject: list[int]
    lifecycle: list[int]
    instance: list[int]  # tells apart runs of one activity that overlap
    state: int | None  # a sensor's ON or OFF
    rest: list[int]


def find_roles(table: Table, options: Options) -> Roles:
    sources = time_sources(table)
    time = _start(table, sources, options)
    phases = lifecycles.lifecycle(table, table.called(conventions.LIFECYCLE))
    if phases and np.isin(phases[1], (lifecycles.BEGIN, lifecycles.RUN)).any():
        # Its pairs outrank any column of ends.
        options = dataclasses.replace(
            options,
            end_column=options.end_column or NONE,
            duration_column=options.duration_column or NONE,
        )
    end = _end(table, sources, time, options)
    timed = {column for source in (*sources, time, end) for column in source}
    free = [column for column in range(len(table.kinds)) if column not in timed]
    duration: Source = ()
    if options.duration_column is not None:
        duration = tuple(table.find(options.duration_column, "duration_column")[:1])
        end = end if options.end_column or not duration else ()
    elif not end:
        named = table.called(conventions.DURATION, table.of_kind(*FILLED, among=free))
        duration = tuple(c for c in named if not conventions.is_of_case(table.names[c]))[:1]
    asked = table.find(options.label_column, "label_column") if options.label_column else []
    free = [column for column in free if column not in duration]
    subject = log_columns.choose_subject(table, [c for c in free if c not in asked], options)
    free = [column for column in free if column not in subject]
    others = [column for column in free if column not in asked]
    phased = None if end or duration else lifecycles.lifecycle(table, others)
    if phased and table.of_kind(CellKind.TEXT, CellKind.NUMBER, among=free) == [phased[0]]:
        phased = None  # "start" and "stop" are all that the log says.
    free = [column for column in free if not phased or column != phased[0]]
    state = None if end or duration else log_columns.state_column(table, free)
    instance = table.called(conventions.INSTANCE, free)[:1] if phased else []
    free = [column for column in free if column not in instance]
    phase = phases[0] if phases else phased[0] if phased else None
    declared = asked or next(iter(table.classifiers.values()), [])
    label = [c for c in declared if c != phase] if declared in table.classifiers.values() else []
    label = label or log_columns.choose_label(
        table, free, state, options, lasting=bool(end or duration)
    )
    return Roles(
        time=time,
        end=end,
        duration=duration,
        label=label,
        subject=subject,
        lifecycle=[phased[0]] if phased else [],
        instance=instance,
        state=state,
        rest=[column for column in free if column not in label],
    )


def _start(table: Table, sources: list[Source], options: Options) -> Source:
    if options.time_column is not None:
        return _named(table, sources, options.time_column, "time_column")
    if sources:
        return choose_time(table, sources)
    likely = table.called(conventions.TIME) + table.called(conventions.START)
    likely += table.of_kind(CellKind.CLOCK)
    if likely and table.kinds[likely[0]] is CellKind.NUMBER:  # They may be a spreadsheet's days.
        return (likely[0],)
    if likely:
        raise unreadable_times(table, (likely[0],), 0)
    raise InputError(
        f"has no column of times among {listed(table.names)}, and events need them. Name one with "
        "--time_column, or check --delimiter. For plain numbers, use truce-caption."
    )


def _named(table: Table, sources: list[Source], name: str, flag: str) -> Source:
    """The columns that a flag names. A time of day brings its date."""
    named = tuple(table.find(name, flag))
    if named and table.kinds[named[0]] is CellKind.CLOCK:
        return next((source for source in sources if source[-1:] == named), named)
    return named


def _end(table: Table, sources: list[Source], time: Source, options: Options) -> Source:
    if options.end_column is not None:
        return _named(table, sources, options.end_column, "end_column")
    others = [source for source in sources if source[-1] not in time]
    if not table.named:
        return others[0] if len(others) == 1 and others[0] > time else ()
    for source in others:
        name = table.names[source[-1]]
        # In XES, an event with a start of its own is stamped when it completes.
        completion = name == "time:timestamp" and table.names[time[-1]] in conventions.START
        # One end for many starts is that of the export's range.
        own = len(table) < 3 or any(
            len(set(table.sample_texts(c))) > 1 or not as_cells(table.columns[c]).filled.all()
            for c in source
        )
        if own and (completion or (name in conventions.END and not conventions.is_of_case(name))):
            return source
    return ()
