"""The tools. Each is a class: its docstring and its fields are what a model reads of it."""

import collections
import dataclasses
import json
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

import narrative
import truce_jax
from narrative.data.log import EventLog, Level
from narrative.data.series import Series
from narrative.domains.loading import bundled_domains
from narrative.errors import InputError, naming
from narrative.planning.ranking import ranked
from narrative.reading import inspect_log, inspect_series, read_log, read_series
from narrative.reading.containers.sources import NamedBytes
from narrative.reading.masking import masked_text
from narrative.reading.readers import holds_metrics, is_server_log, together
from narrative.reading.series.transactions import MAY_BE
from narrative.reading.values.options import FOR_LOGS, FOR_SERIES, Options
from narrative.telling.path import warnings_of
from truce_jax.captioning.inputs import as_series
from truce_jax.checking.checker import Data, check_data
from truce_jax.checking.exchange import claims_in
from truce_jax.checking.words.prose import check_length
from truce_jax.serving.answers import Checked, Found, Reported, Told, pieces
from truce_jax.serving.folders import File, Folders, Source, content_of
from truce_jax.transactions.opening import LARGE_BYTES

MOST_INLINE = 200_000  # characters, which is a judgement: more would not fit a model's context
_FOR_BOTH = {one.name for one in dataclasses.fields(Options)} - {*FOR_LOGS, *FOR_SERIES}
_IS_A_LOG = "It looks like a server's log, which the overview and incidents tools read."
_UNNAMED = " Use the names that inspect gives, or pass your own for one series as name."
Lang = Literal["en", "fr"]


class Tool(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    item: ClassVar[Any] = Told
    _folders: Folders = PrivateAttr()

    path: str | None = Field(None, description="A file inside the served folders.")
    data: str | list[Any] | None = Field(
        None, description="In place of path: a little CSV, log lines, or a list of numbers or rows."
    )
    offset: int = Field(0, ge=0, description="Skips this many items, as `more` says.")
    time_column: str | None = None
    timezone: str | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    year: int | None = None
    century: int | None = None
    decimal: Literal["point", "comma"] | None = None
    missing: str | None = None
    overlap: Literal["once", "all"] | None = None
    keep_strays: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    header_line: int | None = None
    sheet: str | None = None

    def run(self, folders: Folders) -> Found:
        self._folders = folders
        table = None if isinstance(self, _OfLogs) else self.table(self.source())
        doubts = [_IS_A_LOG] * (isinstance(table, bytes) and is_server_log(table))
        try:
            found = self.answer()
        except InputError as error:
            raise InputError("\n".join([str(error), *doubts])) from None
        return found._replace(warnings=[*doubts, *found.warnings])

    def answer(self) -> Found:
        raise NotImplementedError

    def given(self, *names: str) -> dict[str, Any]:
        return self.model_dump(include={*names}, exclude_defaults=True)

    def source(self) -> Source:
        if self.path is not None and self.data is None:
            return self._folders.file(self.path)
        if self.data is None or self.path is not None:
            raise InputError('Give either path or data. The inspect tool lists files for path=".".')
        text = self.data if isinstance(self.data, str) else json.dumps(self.data)
        if len(text) > MOST_INLINE:
            raise InputError(f"data has over {MOST_INLINE:,} characters. Give a file as path.")
        return NamedBytes(text.encode(errors="replace")).called("the data")

    def table(self, source: Source) -> Any:
        """One that is too large to hold is summed where it lies."""
        if isinstance(source, File):
            kind = "parquet" if source.path.suffix == ".parquet" else "csv"
            if source.status.st_size >= LARGE_BYTES[kind]:
                return source.path
        return content_of(source)


class _OfSeries(Tool):
    column: str | None = Field(None, description="The one series to read, by name.")
    name_column: str | None = None

    def series(self, source: Source) -> list[Series]:
        return self._folders.read(read_series, [source], **self.given(*_FOR_BOTH, *FOR_SERIES))


class _OfLogs(Tool):
    label_column: str | None = None
    subject_column: str | None = None
    end_column: str | None = None
    duration_column: str | None = None
    duration_unit: Literal["ms", "s", "min", "h", "d"] | None = None

    def log(self, *sources: Source) -> EventLog:
        return self._folders.read(read_log, sources, **self.given(*_FOR_BOTH, *FOR_LOGS))


class _OfEither(_OfSeries, _OfLogs):
    metric: bool | None = Field(
        None, description="True reads series of numbers, and false events. By default, as it looks."
    )

    def either(self, source: Source) -> EventLog | list[Series]:
        if self.metric is False or (self.metric is None and self.given(*FOR_LOGS)):
            return self.log(source)
        if self.given(*FOR_SERIES) or self.is_numeric(source):
            return self.series(source)
        try:
            log = self.log(source)
        except InputError as as_log:
            try:
                return self.series(source)
            except InputError as error:
                if str(error) == str(as_log):
                    raise
                raise InputError(f"As events: {as_log}\nAs numbers: {error}") from None
        return self.series(source) if MAY_BE in log.warnings else log

    def is_numeric(self, source: Source) -> bool:
        if self.metric is not None:
            return self.metric
        return self._folders.read(holds_metrics, [source], **self.given(*_FOR_BOTH))


class _Narrating(Tool):
    domain: str | None = Field(
        None, description='For events: "adl" (daily living), "services" or a domain file.'
    )
    subject: str | None = Field(None, description="Only this host, source, person or case.")
    now: str | None = Field(None, description='A time, or "now": a silence up to it is judged.')
    lang: Lang = "en"

    def options(self, *more: str) -> dict[str, Any]:
        options = self.given("domain", "subject", "now", "lang", *more)
        if self.domain is not None and self.domain not in bundled_domains():
            with naming(f"domain is not {' or '.join(bundled_domains())}, nor a file"):
                options["domain"] = self._folders.file(self.domain).path
        return options


class Inspect(_OfEither):
    """Shows what a file holds and how it is read: each series with its span and gaps, or a log's
    span, levels and kinds of line. For a folder, such as ".", it lists the files."""

    item = dict[str, Any]

    def answer(self) -> Found:
        folders = self._folders
        if self.path is not None and (folder := folders.resolved(self.path)).is_dir():
            files = [
                {"path": masked_text(folders.name_of(one))}
                | ({"folder": True} if one.is_dir() else {"bytes": one.stat().st_size})
                for one in folders.entries(folder)
            ]
            return Found(f"Files and folders: {len(files):,}, the newest first.", files)
        data = self.either(self.source())
        items = [inspect_log(data)] if isinstance(data, EventLog) else [*map(inspect_series, data)]
        templates = items[0].pop("templates", [])
        for one in items:
            del one["warnings"]
        items += sorted(templates, key=lambda one: -Level[one["level"].upper()])
        return Found(_read_as(data), items, warnings_of(data))


class Describe(_OfEither, _Narrating):
    """Tells the story of each series of numbers in a file, with exact figures: its trend, turns,
    peaks and cycles. Use it in place of reading the rows. For a log, or with day or period, it
    tells what was unusual in each day or case, the most unusual first."""

    detail: Literal["brief", "normal", "full"] = "normal"
    unit: str | None = Field(None, description="The values' unit, in place of the header's.")
    day: str | None = Field(None, description='Only this date: YYYY-MM-DD or "last".')
    period: Literal["sleep", "hour", "day", "week", "month", "case"] | None = None

    def answer(self) -> Found:
        data, options = self.either(self.source()), self.options("day", "period")
        if isinstance(data, EventLog) or self.given("day", "period", "now"):
            for name in self.given("detail", "unit"):
                raise InputError(f"{name} is for the whole story of a series. Drop it.")
            return _texts(data, narrative.narrate(data, **options), "Periods")
        for name in self.given("subject", "domain"):
            raise InputError(f"{name} is for logs. Drop it, and pick a series with column.")
        told = truce_jax.caption(data, **self.given("detail", "unit", "lang"))
        opening, named = [], set()
        if sum(map(_has_values, data)) > 1:
            opening = [truce_jax.compare(data, **self.given("unit", "lang"))]
            named = {name for fact in opening[0].facts for name in fact.names}
        stories = sorted(told, key=lambda one: (one.name not in named, not _has_values(one.series)))
        items = [piece for one in (*opening, *stories) for piece in pieces(one)]
        return Found(_read_as(data), items, told.warnings)


class Compare(_OfSeries):
    """Compares all the series of one file in a paragraph: what most did, which stand out, and
    which led. Use it for a table of countries, products or hosts."""

    unit: str | None = None
    lang: Lang = "en"

    def answer(self) -> Found:
        told = truce_jax.compare(series := self.series(self.source()), **self.given("unit", "lang"))
        return Found(_read_as(series), list(pieces(told)), told.warnings)


class Report(Tool):
    """For a table with a row for each sale, ticket or visit: gives one period's total against the
    period before and a year before, and the segments that account for the change."""

    item = Reported
    column: str | None = Field(None, description="By default, the likeliest amount.")
    per: str | None = Field(None, description="Divides the sum of column by the sum of this one.")
    by: list[str] | str | None = Field(None, description='The columns to split by, or "none".')
    target: float | str | None = Field(None, description="A number, or a column of targets.")
    day: str | None = Field(None, description="A date in the period. By default, the last.")
    period: Literal["minute", "hour", "day", "week", "month", "quarter", "year"] | None = None
    aggregate: Literal["sum", "mean", "count"] | None = None
    unit: str | None = None
    lang: Lang = "en"

    def answer(self) -> Found:
        options = self.model_dump(exclude={"path", "data", "offset"})
        told = truce_jax.report(self.table(self.source()), **options)
        first, *rest = pieces(told)
        figures = {key: getattr(told, key) for key in ("value", "previous", "year_before")}
        first = Reported(**dict(first), **figures, drivers=list(told.drivers))
        return Found("Read as a table of transactions.", [first, *rest], told.warnings)


class Incidents(_OfEither, _Narrating):
    """Finds what went wrong, and when, in a server's log, a log of events or metrics: each episode
    of errors, outage, spike or broken routine, the gravest first."""

    more_paths: list[str] = Field([], description="Rotated or other logs, and files of metrics.")
    day: str | None = Field(None, description='Only those on this date: YYYY-MM-DD or "last".')
    aggregate: Literal["sum", "mean", "rate"] | None = Field(None, description="rate: a counter.")

    def answer(self) -> Found:
        sources = [self.source(), *map(self._folders.file, self.more_paths)]
        data: Any = (
            self.either(sources[0])
            if not self.more_paths
            else together(sources, self.is_numeric, self.series, lambda logs: self.log(*logs))
        )
        told = narrative.incidents(data, **self.options("day", "aggregate"))
        return _texts(data, told, "Incidents")


class Overview(_OfLogs, _Narrating):
    """Sums up a whole log of a server, a person or a process: what is normal in it, what has
    changed, and its worst moments. Start here with a log that you do not know."""

    more_paths: list[str] = Field([], description="Rotated or other logs, to read as one.")

    def answer(self) -> Found:
        log = self.log(self.source(), *map(self._folders.file, self.more_paths))
        return _texts(log, narrative.overview(log, **self.options()), "Overviews")


class Check(_OfSeries):
    """Checks your draft against series of numbers, sentence by sentence, and corrects what the data
    contradicts. Use it before you state a figure, a trend or a record. "unchecked" is no sign that
    a sentence is true. It cannot check what is said of a log."""

    item = Checked
    text: str | None = Field(None, description="The draft, in English or French.")
    claims: list[dict[str, Any]] | str | None = Field(
        None,
        description='In place of text, such as [{"kind": "rise", "series": "Sales", "start": '
        '"2015", "end": "2023", "percent": 140}]. Other kinds: fall; value, highest, lowest (with '
        "time and value); total, mean (with start, end and value).",
    )
    name: str | None = Field(None, description="What the draft calls a lone series.")
    unit: str | None = Field(None, description='The unit or scale of the values: "million $".')
    lang: Lang | None = None

    def answer(self) -> Found:
        if (self.text is None) == (self.claims is None):
            raise InputError("Give either text or claims to check.")
        check_length(self.text or str(self.claims))
        source, claims = self.source(), None if self.claims is None else claims_in(self.claims)
        data = Data(
            self.table(source),
            self.given(*_FOR_BOTH),
            lambda: as_series(self.series(source), None, self.name)[0],
        )
        told = check_data(data, self.text, claims, unit=self.unit, lang=self.lang)
        if not told.sentences:
            raise InputError("The draft holds nothing to check.")
        items = [
            Checked(
                number=number,
                text=one.text,
                verdict=verdict,
                correction=one.correction,
                why_unchecked=one.note if verdict == "unchecked" else None,
            )
            for verdict in ("contradicted", "unchecked", "supported")
            for number, one in enumerate(told.sentences, 1)
            if one.verdict == verdict
        ]
        unnamed = any(one.reason == "series" for one in told.sentences)
        return Found(told.summary + _UNNAMED * unnamed, items, told.warnings, told.verdict)


def _read_as(data: EventLog | list[Any]) -> str:
    if isinstance(data, EventLog):
        return f"Read as a log of {len(data):,} {'lines' if data.messages else 'events'}."
    if isinstance(data[0], EventLog):
        return f"{_read_as(data[0])[:-1]}, and {len(data) - 1:,} series of numbers."
    empty = len(data) - sum(map(_has_values, data))
    return f"Read as {len(data):,} series of numbers{f', {empty:,} with no values' * bool(empty)}."


def _has_values(series: Series) -> bool:
    return bool(np.isfinite(series.values).any())


def _texts(data: EventLog | list[Any], told: Any, noun: str) -> Found:
    results = ranked(told)
    grave = collections.Counter(one.severity for one in results if one.severity)
    counts = "".join(f"; {severity}s: {count:,}" for severity, count in grave.items())
    items = [piece for one in results for piece in pieces(one)]
    return Found(f"{_read_as(data)} {noun}: {len(told):,}{counts}.", items, told.warnings)


TOOLS: dict[str, type[Tool]] = {
    tool.__name__.lower(): tool
    for tool in (Inspect, Describe, Compare, Report, Incidents, Overview, Check)
}
