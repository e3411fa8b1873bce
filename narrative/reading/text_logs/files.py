"""From the text of one or more files to an event log."""

import dataclasses
import datetime
import functools
from collections.abc import Sequence

from narrative.data.log import EventLog
from narrative.files import decoded
from narrative.reading.text_logs import dates
from narrative.reading.text_logs.joining import joined
from narrative.reading.text_logs.layout import Layout, sample_lines
from narrative.reading.text_logs.messages import message_log
from narrative.reading.text_logs.parsing import parse
from narrative.reading.text_logs.recognition import judge
from narrative.reading.text_logs.scanning import Lines, scan
from narrative.reading.text_logs.secrets import prepared
from narrative.reading.text_logs.spelling import one_record_a_line, spelled_out
from narrative.reading.values.cells import Cells
from narrative.reading.values.options import Options
from narrative.reading.values.table import Table
from narrative.reading.values.time_parts import TimeParts


class TextLog:
    """A file's text, with one record a line, and what a sample of its lines shows."""

    def __init__(self, name: str, data: bytes, written: datetime.date, options: Options) -> None:
        self.name = name
        self.written = written  # no line is later than this
        data, self.warnings = decoded(data, options.encoding)
        data, self.numbers = one_record_a_line(data)
        self.data = spelled_out(data)
        sample = sample_lines(self.data)
        self.layout = Layout(sample)
        self.verdict = judge(sample, self.layout)

    def read(self, options: Options) -> tuple[Lines, TimeParts]:
        text = prepared(self.data, reveal=options.reveal)
        self.data = text.lines.data
        lines, stamps = scan(text, functools.partial(parse, layout=self.layout))
        return lines, dates.read_stamps(stamps)


def read_text_logs(files: Sequence[TextLog], options: Options) -> EventLog:
    found, stamps = zip(*(file.read(options) for file in files), strict=True)
    today = max(file.written for file in files)
    android = all(file.layout.is_android for file in files)  # It writes the month first.
    order = options.date_order or ("mdy" if android else None)
    unordered = dates.put_in_order(stamps, order, today)
    undated = [*map(dates.supply_dates, stamps, (file.written for file in files))]
    century = dates.doubt_century(stamps, today)
    yearless = dates.supply_years(stamps, options.year, today) or century
    logs = []
    for file, lines, own in zip(files, found, stamps, strict=True):
        if file.layout.columns:  # The W3C's format is always in UTC.
            own.offsets[:] = 0
        times = dates.times_of(own, options.timezone)
        whole = Cells(file.data, lines.spans[:, 0], lines.spans[:, 3])
        table = Table([""], [whole], file.numbers, "line", row_word="line", warnings=file.warnings)
        logs.append(message_log(file.name, lines, times, table, options))
    log = joined(logs, options)
    return dataclasses.replace(
        log,
        warnings=(*filter(None, [unordered, *undated, yearless]), *log.warnings),
        dates_shown="none" if unordered or any(undated) else "no year" if yearless else "whole",
    )
