"""When each row of a log starts and ends."""

import dataclasses
import re
import shlex

import numpy as np

from narrative.data.log import TIME_DTYPE
from narrative.data.times import SECOND
from narrative.data.zones import zone_named
from narrative.errors import InputError
from narrative.reading.logs.log_roles import Roles
from narrative.reading.tables.time_columns import kept_times, read_times
from narrative.reading.values import conventions
from narrative.reading.values.clocks import from_instants, on_one_clock
from narrative.reading.values.durations import read_durations
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table, Times, as_cells, quoted
from narrative.reading.values.times import AmbiguousDates

_LONGEST_SECONDS = 3e9  # about a century


def starts_and_ends(table: Table, roles: Roles, options: Options) -> tuple[Times, Times]:
    try:
        starts = read_times(table, roles.time, options)
    except AmbiguousDates:
        order = read_times(table, roles.end, options).date_order if roles.end else None
        starts = read_times(table, roles.time, dataclasses.replace(options, date_order=order))
    written, on_clock = kept_times(table, roles.time, starts, options)
    options = dataclasses.replace(options, date_order=starts.date_order)
    if starts.period is not None:
        if options.time_column is None:
            _refuse_unclear_hours(table, roles)
        table.warnings.append(
            f"Column {quoted(table.title(roles.time))} has no times of day, so every event is put "
            "at midnight."
        )
        on_clock = on_one_clock(table, Times(written.wall, written.offsets), options.timezone)
    starts = on_clock
    if roles.end:
        return starts, _written_ends(table, roles, written, starts, options)
    if roles.duration:
        return starts, _ends_after(table, roles.duration[0], starts, options)
    return starts, Times(np.full(len(starts), "NaT", TIME_DTYPE), starts.offsets)


def _refuse_unclear_hours(table: Table, roles: Roles) -> None:
    for column in table.of_kind(CellKind.NUMBER, among=roles.rest):
        named = table.is_called(column, conventions.START, conventions.CLOCK)
        texts = table.sample_texts(column) if named else []
        if texts and all(re.fullmatch(r"[012]?\d([.,]\d+)?", text) for text in texts):
            raise InputError(
                f"column {quoted(table.names[column])} has numbers such as {texts[0]}, which could "
                "be decimal hours or hh.mm. Write them as in 8:30, or pass "
                f"--time_column={shlex.quote(table.title(roles.time))} to use the dates alone."
            )


def _written_ends(
    table: Table, roles: Roles, written: Times, starts: Times, options: Options
) -> Times:
    ends = read_times(table, roles.end, options)
    wall = ends.wall
    if roles.end[0] == roles.time[0]:  # One date for both: 23:00 to 07:00 ends the next day.
        overnight = written.wall - wall > np.timedelta64(1, "h")
        wall = np.where(overnight, wall + np.timedelta64(1, "D"), wall)
    if np.isnat(wall).any():
        unread = np.isnat(wall) & as_cells(table.columns[roles.end[-1]]).filled
        table.lose(np.flatnonzero(unread), "with an unreadable end: the duration is unknown")
    ends = on_one_clock(
        table, Times(wall, ends.offsets), options.timezone, not_before=starts.instants
    )
    if starts.offsets is None or ends.offsets is None:
        return Times(ends.wall, starts.offsets)
    if len(ends) and np.abs(ends.offsets - starts.offsets).max() > 3600:
        return Times(ends.instants + starts.offsets.astype("timedelta64[s]"), starts.offsets)
    return ends


def _ends_after(table: Table, column: int, starts: Times, options: Options) -> Times:
    seconds = read_durations(table, column, options)
    seconds[np.abs(seconds) > _LONGEST_SECONDS] = np.nan
    if np.isnan(seconds).any():
        unread = np.isnan(seconds) & as_cells(table.columns[column]).filled
        table.lose(np.flatnonzero(unread), "with an unreadable duration, which is left unknown")
    lasted = np.rint(seconds * SECOND).astype("timedelta64[us]")
    lasted[starts.wall + lasted >= np.datetime64("9999")] = np.timedelta64("NaT")
    if options.timezone is not None:
        return from_instants(starts.instants + lasted, zone_named(options.timezone))
    return Times(starts.wall + lasted, starts.offsets)
