"""The flags that say how to read a file, shared by `truce-caption` and `truce-narrate`."""

from typing import Any

from absl import flags

_TEXT_FLAGS = {
    "time_column": "The column of times. Join several with +, as in Date+Time; 'none' for no time.",
    "timezone": "The clock for hours and days, such as Europe/Paris. Times with an offset or in "
    "epoch seconds are moved to it; times without are taken to be on it already.",
    "encoding": "The file's encoding, if not UTF-8, UTF-16 or Windows-1252.",
    "delimiter": "What separates columns: one character, 'tab', 'space' or 'none'.",
    "sheet": "The sheet of a workbook, by name.",
}
_SERIES_FLAGS = {
    "column": "The series to read: a column's name, or a name in the column of names.",
    "name_column": "In a long table, the column that names each row's series; 'none' for none.",
}
_LOG_FLAGS = {
    "label_column": "The column that says what happened.",
    "subject_column": "The column that says to whom, or in which case; 'none' for none.",
    "end_column": "The column of end times; 'none' for none.",
    "duration_column": "The column of durations; 'none' for none.",
}
_COMMON = (*_TEXT_FLAGS, "date_order", "decimal", "header_line")


def define_flags(*, logs: bool) -> None:
    """Defines the flags for series and, if `logs`, those for event logs. Safe to repeat."""
    first_time = "time_column" not in flags.FLAGS
    for name, text in (_TEXT_FLAGS | _SERIES_FLAGS | (_LOG_FLAGS if logs else {})).items():
        if name not in flags.FLAGS:
            flags.DEFINE_string(name, None, text)
    if first_time:
        flags.DEFINE_enum(
            "date_order", None, ["dmy", "mdy", "ymd"], "How to read a date such as 01/02/03."
        )
        flags.DEFINE_enum("decimal", None, ["point", "comma"], "The decimal mark, as in 1,234.")
        flags.DEFINE_integer(
            "header_line", None, "The line that names the columns; 0 if none does.", lower_bound=0
        )
    if logs and "duration_unit" not in flags.FLAGS:
        flags.DEFINE_enum(
            "duration_unit", None, ["ms", "s", "min", "h", "d"], "The unit of plain durations."
        )


def series_options() -> dict[str, Any]:
    """Keyword arguments for `narrative.reading.read_series`."""
    return {name: flags.FLAGS[name].value for name in (*_COMMON, *_SERIES_FLAGS)}


def log_options() -> dict[str, Any]:
    """Keyword arguments for `narrative.reading.read_log`."""
    return {name: flags.FLAGS[name].value for name in (*_COMMON, *_LOG_FLAGS, "duration_unit")}
