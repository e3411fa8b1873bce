"""The incidents of a log and of metrics on one timeline. Those that began together become one."""

import dataclasses
import datetime
import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from narrative.analysis.spans import joined
from narrative.claims.findings import gravest
from narrative.claims.servers.lines import shortened
from narrative.claims.watches import Across, AlsoShows, Consequence, Extent
from narrative.data.log import EventLog
from narrative.data.readings import Readings
from narrative.data.series import Series
from narrative.errors import InputError
from narrative.language import Dates, Verbatim
from narrative.mining.companions import Companions
from narrative.planning.ranking import ranked
from narrative.showing.results import MOST_WORDS_OF_INCIDENT, Incident, Result
from narrative.writing.writer import Writer

# These are judgements.
_NEAR, _ONSET = datetime.timedelta(minutes=10), datetime.timedelta(hours=1)
_MOST_QUOTED = 12  # words of a message


class Sourced(NamedTuple):
    source: str
    incident: Incident
    step: datetime.timedelta  # between a metric's values
    first: int = 0  # the instants of those values
    last: int = 0

    @property
    def is_metric(self) -> bool:
        return bool(self.step)

    @property
    def name(self) -> str:
        return (self.incident.subject or self.source) if self.is_metric else self.source

    @property
    def extent(self) -> Extent:
        start, end = cast(Any, (self.incident.start, self.incident.end))
        return Extent(self.source, start, end, self.incident.over)


class WatchWriter(Writer):
    book = "watches"


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Joined(Incident):
    """On a page, each of its `parts` keeps its own chart."""

    parts: Sequence[Incident] = dataclasses.field(repr=False)

    def panels(self) -> list[Result]:
        return [
            Result(kind="incident", title="", body=[self.body[0][:1]], lang=self.lang),
            *self.parts,
        ]


def name_of(*paths: str) -> str:
    return ", ".join(dict.fromkeys(map(os.path.basename, paths)))


def sourced(incident: Incident, data: EventLog | Sequence[Series]) -> Sourced:
    if isinstance(data, EventLog):
        quoted = [fact["file"] for fact in incident.facts if fact.get("file")]
        files = quoted or (data.messages.file_names if data.messages else [data.source])
        return Sourced(name_of(*files), incident, datetime.timedelta())
    names = {*incident.subjects, incident.subject}
    series = next((one for one in data if one.name in names), data[0])
    readings = Readings.of(series, "mean")
    step = datetime.timedelta(microseconds=readings.step)
    return Sourced(name_of(series.source), incident, step, *readings.times[[0, -1]].tolist())


def on_one_timeline(
    of_logs: Sequence[Sourced], of_metrics: Sequence[Sourced], earlier_only: bool
) -> Iterator[Incident]:
    """Incidents are one if they begin together, or within an hour where a rule expects that."""
    every = [*of_logs, *of_metrics]
    if len({one.extent.start.tzinfo is None for one in every}) > 1:
        raise InputError("Only some of these files give their times a zone. Pass --timezone.")

    def onset(one: Sourced) -> tuple[datetime.datetime, datetime.datetime]:
        _, start, end, _ = one.extent
        return start, min(end, start + _ONSET + one.step)

    loose = joined([one for one in every if one.incident.severity], onset, _ONSET)
    record = [[one.name for one in group] for group in loose]
    windows = (loose[-1][0].extent.start - loose[0][0].extent.start) // _ONSET if loose else 0
    for n, near in enumerate(loose):
        rule = _rule(near, record[:n] + record[n + 1 :] * (not earlier_only), windows)
        for group in [near] if rule else joined(near, onset, _NEAR):
            if _has_both_kinds(group):
                yield _joined(group, rule)
            else:
                yield from (one.incident for one in group)
    yield from (one.incident for one in every if not one.incident.severity)


def _has_both_kinds(group: Sequence[Sourced]) -> bool:
    return len({one.is_metric for one in group}) > 1


def _rule(group: Sequence[Sourced], record: Sequence[list[str]], windows: int) -> AlsoShows | None:
    """The first between a log and a metric that the `record` of other incidents shows."""
    if not _has_both_kinds(group):
        return None
    departed = np.array([[one.name in names for one in group] for names in record], bool)
    rules = Companions(departed.reshape(-1, len(group)), windows)
    for a, b in np.argwhere(rules.usual).tolist():
        if group[a].is_metric != group[b].is_metric:
            counts = {"together": int(rules.joint[a, b]), "incidents": int(rules.own[a])}
            return AlsoShows(series=group[a].name, other=group[b].name, **counts, record=record)
    return None


def _joined(group: list[Sourced], rule: AlsoShows | None) -> Joined:
    first, extents = group[0], [one.extent for one in group]
    others = [one for one in group if one.source != first.source]
    # A value may stand for the step after its time, or for the one before.
    leads = all(first.extent.start + first.step + one.step < one.extent.start for one in others)
    across = Across(
        sources=tuple(dict.fromkeys(one.source for one in extents)),
        start=extents[0].start,
        end=max(one.end for one in extents),
        over=all(one.over for one in extents),
        first=first.source if leads else None,
        extents=extents,
    )
    parts = [one.incident for one in group]
    parts = parts if leads else ranked(parts)
    lead, writer = parts[0], WatchWriter(parts[0].lang)
    with lead.dates_shown.applied():
        when = writer.language.date(across.start, "minute", weekday=True)
        sentences = [writer.sentence(writer.clause(one)) for one in (across, rule) if one]
    source = next(one.source for one in group if one.incident is lead)
    title = writer.say("title", source=Verbatim(lead.subject or source), when=when)
    room = MOST_WORDS_OF_INCIDENT - len(writer.language.phrase(title).split())
    # Each part's opening sentence tells its main thing. Its times go by that part's own date.
    for part in (one for one in parts if cast(Any, one.start).date() == across.start.date()):
        if sum(len(one.text.split()) for one in (*sentences, part.sentences[0])) <= room:
            sentences.insert(len(sentences) - bool(rule), part.sentences[0])
    subjects = [name for one in parts for name in one.subjects or [one.subject] if name]
    surprise = max(one.surprise for one in parts)
    details = {"start": across.start, "end": across.end, "surprise": round(surprise, 3)}
    details |= {"over": across.over, "sources": across.sources, "subjects": subjects}
    return Joined(
        kind="incident",
        title=writer.language.phrase(title),
        body=[sentences],
        lang=lead.lang,
        subject=lead.subject or source,
        start=across.start,
        end=across.end,
        severity=gravest(one.severity for one in parts),
        surprise=surprise,
        facts=[fact for one in parts for fact in one.facts],
        warnings=tuple(dict.fromkeys(warning for one in parts for warning in one.warnings)),
        dates_shown=lead.dates_shown,
        own_keys=details.copy,
        parts=parts,
    )


@WatchWriter.words
def _across(claim: Across, writer: WatchWriter) -> Iterator[Any]:
    dates = Dates(
        [claim.start, claim.end], writer.language.code, "minute", titled=claim.start.date()
    )
    yield writer.say(
        "across",
        sources=writer.language.listed(list(map(writer.language.quoted, claim.sources))),
        span=dates.span(claim.start, claim.end),
        first=claim.first and writer.say("first", source=writer.language.quoted(claim.first)),
        ending=writer.say("over" if claim.over else "not_over"),
    )


@WatchWriter.words
def _also_shows(claim: AlsoShows, writer: WatchWriter) -> Iterator[Any]:
    name, other = map(writer.language.quoted, (claim.series, claim.other))
    counts = {"together": claim.together, "incidents": claim.incidents}
    yield writer.say("goes_with", name=name, other=other, **counts)


@WatchWriter.words
def _consequence(claim: Consequence, writer: WatchWriter) -> Iterator[Any]:
    yield writer.say(
        "consequence",
        name=writer.language.quoted(claim.series),
        message=writer.language.quoted(shortened(claim.after, _MOST_QUOTED)),
        times=claim.times,
        out_of=claim.out_of,
        ending=writer.say("worse_than_usual" if claim.worse else "as_usual"),
    )
