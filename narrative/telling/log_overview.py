"""A whole log of people or of cases in a few paragraphs."""

import datetime
import functools
from collections.abc import Sequence
from typing import Any

from narrative.claims.findings import Severity
from narrative.data.calendar import PeriodKind
from narrative.errors import InputError
from narrative.history.timeline import NONE
from narrative.noticing.events.comparison import Strand
from narrative.noticing.overviews.observations import Observation
from narrative.noticing.overviews.person import Person
from narrative.noticing.overviews.process import Process
from narrative.plan import Kind
from narrative.planning.chapters import chapters_of
from narrative.planning.default import Planner
from narrative.showing.charts import Chart, Days, Path, Paths, Row
from narrative.telling.legacy import Overview
from narrative.telling.log_options import Setup
from narrative.writing.events.lexicon import Lexicon, own_name, protagonist
from narrative.writing.events.phrasebook import LogPhrases
from narrative.writing.overviews.changes import Said, Speaker
from narrative.writing.overviews.person import CLOCKS, PersonWords, usual_minute
from narrative.writing.overviews.process import ProcessWords
from narrative.writing.sentences import Citation, Named, Sentence, Span

_PATHS_DRAWN = 6


def overview(setup: Setup) -> list[Any]:
    """What is normal in a log and what has changed: for each subject, or for all cases together."""
    log, subject = setup.log, setup.options.subject
    strands = setup.comparison.strands()
    if setup.comparison.scheme.kind is not PeriodKind.CASE:
        return [_of_person(one, setup) for one in strands if subject in (None, one.subject(0))]
    if subject is not None:
        raise InputError(
            f"{log.source}: an overview tells of all cases together. Drop --subject, or drop "
            "--overview for that case's story."
        )
    return [_of_cases(strands[0], setup)]


def _of_person(strand: Strand, setup: Setup) -> Any:
    say, person, subject = Speaker(setup.options.lang), Person(strand), strand.subject(0)
    phrases = LogPhrases(say.language, strand.periods.kind, "")
    called = setup.options.name or own_name(subject, strand.periods.kind)
    who = protagonist(setup.domain, phrases, called, setup.options.pronouns)
    facts = person.observations()
    paragraphs = PersonWords(say, Lexicon(setup.domain, phrases, who)).paragraphs(facts)
    silence = _silence(strand, setup)
    return Overview(
        title=say.title(setup.options.name or subject or setup.options.heading, facts[0]),
        subject=subject,
        body=_sentences([silence, *paragraphs]),
        facts=[*(fact for said in silence for fact in said.facts), *facts],
        lang=setup.options.lang,
        charts=functools.partial(_calendar, strand, person.labels),
        severity=Severity.ALERT if silence else None,
    )


def _silence(strand: Strand, setup: Setup) -> list[Said]:
    """A silence that still goes on, in the words of the last period's story."""
    if strand.comparison.now is None:
        return []
    planner = Planner(chapters_of(strand)[-1], None, earlier_only=False)
    silences = [one for one in planner.findings if one.fact.kind is Kind.SILENCE]
    if not silences:
        return []
    figures = silences[0].fact.to_json()
    fact = Observation(figures.pop("kind"), (figures.pop("label"),), figures)
    return [Said(setup.tell(planner.plan_of(silences)).sentences[0][0].text, (fact,))]


def _of_cases(strand: Strand, setup: Setup) -> Any:
    say, process = Speaker(setup.options.lang), Process(strand)
    facts, words = process.observations(), ProcessWords(say, strand.record.timeline.dates_only)

    def charts() -> list[Chart]:
        paths = process.paths(_PATHS_DRAWN)
        drawn = [Path(path.labels, path["cases"], tuple(path["waits"])) for path in paths]
        told = (fact for fact in facts if fact.kind == "wait")
        waits = [Path(wait.labels, wait["count"], (wait["median"],)) for wait in told]
        return [Paths(paths=drawn, total=process.cases, waits=waits)]

    return Overview(
        title=say.title(setup.options.name or setup.options.heading, facts[0]),
        subject=None,
        body=_sentences(words.paragraphs(facts)),
        facts=facts,
        lang=setup.options.lang,
        charts=charts,
        severity=Severity.ALERT if any(fact.kind == "stuck" for fact in facts) else None,
    )


def _sentences(paragraphs: Sequence[Sequence[Said]]) -> list[list[Sentence]]:
    return [
        [
            Sentence(text, tuple(one for fact in facts for one in _evidence(fact)))
            for text, facts in own
        ]
        for own in paragraphs
        if own
    ]


def _evidence(fact: Observation) -> list[Citation]:
    waits = "wait" in (fact.kind, fact.figures.get("measure"))
    in_order = waits or fact.kind == "path"
    groups = [fact.labels] if in_order else [(label,) for label in fact.labels]
    evidence: list[Citation] = [Named(labels, wait=waits) for labels in groups]
    if fact.kind == "habit" and fact.figures.get("measure") in CLOCKS:
        told = usual_minute(fact["median"]) * 60
        evidence.append(Span(told, told))
    if fact.kind == "change":
        start = datetime.datetime.combine(fact["after_start"], datetime.time.min)
        evidence.append(
            Span(start, datetime.datetime.combine(fact["after_end"], datetime.time.max))
        )
    return evidence


def _calendar(strand: Strand, labels: list[int]) -> list[Chart]:
    timeline, sleep = strand.record.timeline, strand.comparison.scheme.sleep
    rows = []
    for label in dict.fromkeys([sleep] * (sleep != NONE) + labels):
        positions = strand.diary.events(label)[0]
        starts, ends = (
            times[positions].astype("M8[us]") for times in (timeline.start, timeline.end)
        )
        rows.append(Row(timeline.labels[label], starts, ends))
    return [Days(rows=rows)]
