"""The flags that the commands for users' files share: how to read, and how to answer."""

import sys
from collections.abc import Sequence
from typing import Any

from absl import flags

from narrative import reading
from narrative.data.log import EventLog
from narrative.language import LANGUAGES
from narrative.reading.values.options import CHOICES
from narrative.showing.markup import json_lines
from narrative.showing.results import Result, Results
from truce_jax.cli import common

_FOR_BOTH = {
    "time_column": "The column of times. Join several with +, as in Date+Time; 'none' for no time.",
    "timezone": "The clock for hours and days, such as Europe/Paris. Times with an offset or in "
    "epoch seconds are moved to it; times without are taken to be on it already.",
    "date_order": "How to read a date such as 01/02/03.",
    "year": "The year of the first row, where dates are written without one.",
    "century": "Where years have two digits, the century of the earliest, such as 1900.",
    "decimal": "The decimal mark, as in 1,234.",
    "missing": "The values that stand for missing, as in -99,ND; 'none' to keep every number; "
    "'codes' for every number like 999 that lies far from the rest.",
    "overlap": "Where rows repeat the times of earlier ones: 'once' keeps the later rows, and "
    "'all' counts both.",
    "keep_strays": "Keep the rows whose times lie far from all the others.",
    "encoding": "The file's encoding, if not UTF-8, UTF-16 or Windows-1252.",
    "delimiter": "What separates columns: one character, 'tab', 'space' or 'none'.",
    "header_line": "The line that names the columns; 0 if none does. It also picks one of "
    "several tables.",
    "sheet": "The sheet of a workbook, by name.",
    "reveal": "Show passwords, tokens, keys, card numbers and e-mail addresses, unmasked.",
}
_FOR_SERIES = {
    "column": "The series to read: a column's name, or a name in the column of names.",
    "name_column": "In a long table, the column that names each row's series; 'none' for none.",
}
_FOR_LOGS = {
    "label_column": "The column that says what happened.",
    "subject_column": "The column that says to whom, or in which case; 'none' for none.",
    "end_column": "The column of end times; 'none' for none.",
    "duration_column": "The column of durations; 'none' for none.",
    "duration_unit": "The unit of plain durations.",
}
_WHOLE_NUMBERS = ("header_line", "year", "century")
_SWITCHES = ("keep_strays", "reveal")


def define(
    *, logs: bool, series: bool = True, more_formats: Sequence[str] = (), lang: str | None = "en"
) -> None:
    """Defines the shared flags, and those for reading event logs and series if so asked."""
    formats = ["text", "json", "markdown", "html", *more_formats]
    flags.DEFINE_enum("lang", lang, list(LANGUAGES), "The language of the text.")
    flags.DEFINE_enum("format", "text", formats, "The output's format.")
    flags.DEFINE_string("output", None, "Write to this file in place of standard output.")
    if series:
        flags.DEFINE_bool("inspect", False, "Print how FILE was read, as JSON, and stop.")
        flags.DEFINE_string("name", None, "What to call a lone series or subject.")
    own = (_FOR_SERIES if series else {}) | (_FOR_LOGS if logs else {})
    for name, text in (_FOR_BOTH | own).items():
        if name in CHOICES:
            flags.DEFINE_enum(name, None, CHOICES[name], text)
        elif name in _SWITCHES:
            flags.DEFINE_bool(name, False, text)
        elif name in _WHOLE_NUMBERS:
            flags.DEFINE_integer(name, None, text, lower_bound=0)
        else:
            flags.DEFINE_string(name, None, text)


def values(*names: str) -> dict[str, Any]:
    """These flags as keyword arguments."""
    return {name: flags.FLAGS[name].value for name in names}


def for_any_file() -> dict[str, Any]:
    return values(*_FOR_BOTH)


def for_logs() -> dict[str, Any]:
    return values(*_FOR_BOTH, *_FOR_LOGS)


def read_series(path: str | bytes) -> list[reading.Series]:
    return reading.read_series(path, **values(*_FOR_BOTH, *_FOR_SERIES))


def inspect(found: Sequence[reading.Series]) -> None:
    for warning in dict.fromkeys(one for series in found for one in series.warnings):
        common.warn(warning)
    common.emit(json_lines(map(reading.inspect_series, found)), flags.FLAGS.output)


def read_log(path: str | list[str]) -> EventLog:
    return reading.read_log(path, **for_logs())


def show(results: Results, *, title: str, opening: Sequence[Result] = ()) -> None:
    """Writes the results as the flags say. A page starts with the `opening` ones."""
    format, output = flags.FLAGS.format, flags.FLAGS.output
    if format == "html":
        from truce_jax.reports.page import page  # Text need not wait for what draws.

        shown = page(
            [*opening, *results], title=title, lang=results.lang, warnings=results.warnings
        )
    else:
        shown = results.shown(format)
    if output not in (None, "-") or not sys.stderr.isatty() or not sys.stdout.isatty():
        for warning in results.warnings:  # On a terminal, they would stand twice.
            common.warn(warning)
    common.emit(shown, output)
