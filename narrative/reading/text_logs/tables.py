"""A table with a column of messages, read as a server's log."""

import dataclasses

import numpy as np

from narrative.data.log import Categories, Doubt, EventLog, Level
from narrative.reading.logs.log_tables import log_in
from narrative.reading.tables import time_columns
from narrative.reading.tables.spellings import judge_columns
from narrative.reading.text_logs import levels
from narrative.reading.text_logs.joining import joined, templates_of
from narrative.reading.text_logs.lines import UNSURE
from narrative.reading.text_logs.messages import message_log
from narrative.reading.text_logs.parsing import parse_message
from narrative.reading.text_logs.scanning import Lines, scan
from narrative.reading.text_logs.skeletons import shaped, wording_of
from narrative.reading.values import conventions
from narrative.reading.values.conventions import Names
from narrative.reading.values.kinds import CellKind
from narrative.reading.values.options import NONE, Options
from narrative.reading.values.table import Table, as_cells, quoted

_MESSAGE = Names(r"(log |short |event )?(message|msg)|content|text payload|log( line)?")
_DESCRIPTION = Names(r"(.*\s)?(description|details?|text|summary|message|msg)")
_SEVERITY = Names(r"(.*\s)?(severity|log level)(\s.*)?")
_LEVEL = Names(r"(log )?level( name)?|severity|lvl|niveau")
_ANY_LEVEL = Names(r"(.*\s)?(severity|level|lvl|niveau|priority)(\s.*)?")
_KIND = Names(r"(.*\s)?(status|type)")
_NAMES = {
    "source": Names("source|logger|component|service|app|module"),
    "host": Names("host(name)?"),
}


def log_of_table(table: Table, options: Options, name: str) -> EventLog:
    """The table's events. Messages are grouped into templates wherever they are the labels."""
    log = _log_of_table(table, options, name)
    if log.messages is None and (place := _place_of_levels(table, log)):
        warning = f"The levels in {place} were not judged, since the rows were read as events."
        for column in table.called(_MESSAGE)[:1]:
            if table.names[column] != log.columns["label"]:
                warning += (
                    f" For a server's log, pass --label_column={quoted(table.names[column])}."
                )
        table.warnings.append(warning)
        return dataclasses.replace(log, warnings=(*log.warnings, warning))
    return log


def _place_of_levels(table: Table, log: EventLog) -> str | None:
    """Where a table of events has levels. A column named "level" may be a floor's or a tank's."""
    has_messages = bool(table.called(_MESSAGE))
    for column in table.called(_ANY_LEVEL):
        sure = table.is_called(column, _SEVERITY, *[_LEVEL] * has_messages)
        if sure or levels.ONLY_LEVELS & set(map(str.lower, table.categories(column).names)):
            return quoted(table.names[column])
    return next((quoted(label) for label in log.label_names if levels.states_trouble(label)), None)


def _log_of_table(table: Table, options: Options, name: str) -> EventLog:
    columns = table.called(_LEVEL)
    ranked = dict.fromkeys([*columns, *table.called(_ANY_LEVEL), *table.called(_KIND)])
    level = next((own for own in ranked if _has_levels(table, own)), None)
    column = _message_column(table, options, levelled=level is not None)
    if column is None:
        return log_in(table, options)
    if level is not None and not _asks_for_more(options):
        return _server_log(table, options, column, level, name)
    whole = dataclasses.replace(table, columns=list(table.columns), warnings=list(table.warnings))
    log = log_in(table, options)
    if log.columns["label"] != table.names[column]:
        return log
    wordings = Categories.of([wording_of(label) for label in log.label_names])
    labels = templates_of(wordings.take(log.labels))
    if len(labels.names) == len(log.label_names):
        return log
    if log.has_subjects or not np.isnat(log.ends).all():
        return dataclasses.replace(log, labels=labels.codes, label_names=labels.names)
    log = _server_log(whole, options, column, next(iter(columns), None), name)
    table.warnings[:] = whole.warnings
    return log


def _message_column(table: Table, options: Options, *, levelled: bool) -> int | None:
    if options.label_column is not None:
        asked = table.find(options.label_column, "label_column")
        return asked[0] if len(asked) == 1 and table.names[asked[0]] in _MESSAGE else None
    if any(conventions.LABEL.rank(name) in (0, 1) for name in table.names):
        return None
    return next(iter(table.called(_MESSAGE) or table.called(_DESCRIPTION) * levelled), None)


def _asks_for_more(options: Options) -> bool:
    flags = (options.subject_column, options.end_column, options.duration_column)
    return any(flag not in (None, NONE) for flag in flags)


def _has_levels(table: Table, column: int) -> bool:
    texts = table.sample_texts(column)
    names = levels.NAMED if table.is_called(column, _LEVEL) else levels.ONLY_LEVELS
    return sum(text.lower() in names for text in texts) * 2 > len(texts)


def _server_log(
    table: Table, options: Options, column: int, level: int | None, name: str
) -> EventLog:
    judge_columns(table, options)
    if not (source := time_columns.main_time(table, time_columns.time_sources(table), options)):
        return log_in(table, options)  # which says what is wrong
    times = time_columns.read_times(table, source, options)
    lines, known = _lines(table, column, level), ~np.isnat(times.wall)
    # This refuses a column with too few times. It has a copy, since no row is to be dropped yet.
    placed = known | (known.any() & (lines.levels >= Level.ERROR))
    time_columns.drop_untimed(dataclasses.replace(table, warnings=[]), source, placed)
    stamps = dataclasses.replace(table, columns=[table.columns[own] for own in source])
    if len(table.columns) > len(source) + len(lines.names) + 1 + (level is not None):
        # Rows that seem to be copies may differ in the other columns.
        options = dataclasses.replace(options, overlap=options.overlap or "all")
    log = joined([message_log(name, lines, times, stamps, options)], options)
    table.warnings[:] = log.warnings
    roles = {"time": table.title(source), "label": table.names[column]}
    return dataclasses.replace(log, columns=roles)


def _lines(table: Table, column: int, level: int | None) -> Lines:
    texts = [text.partition("\n")[0] for text in as_cells(table.columns[column]).texts()]
    lines, _ = scan(shaped("\n".join([*texts, ""]).encode()), parse_message)
    if level is not None:
        written = table.categories(level)
        named = [levels.level_named(text) for text in written.names]
        given = np.array([-1 if own is None else own for own in (*named, None)])[written.codes]
        lines.doubts[lines.stated & (lines.levels >= Level.ERROR)] |= UNSURE
        lines.levels[given >= 0], lines.stated[given >= 0] = given[given >= 0], True
        lines.doubts[(given < 0) & (written.codes >= 0)] |= Doubt.LEVEL.value
    for field, names in _NAMES.items():
        for own in table.called(names, table.of_kind(CellKind.TEXT))[:1]:
            lines.names[field] = table.categories(own)
    return lines
