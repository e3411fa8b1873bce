"""A whole log of people or of cases in a few paragraphs."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from narrative.claims.events.pauses import Silence
from narrative.claims.findings import Finding
from narrative.claims.overviews.cases import Wait
from narrative.errors import InputError
from narrative.history.timeline import NONE
from narrative.language import Phrase, Verbatim
from narrative.noticing.events.comparison import Comparison, comparisons
from narrative.noticing.events.setup import Setup
from narrative.noticing.overviews.person import Person
from narrative.noticing.overviews.process import Process
from narrative.planning.chapters import chapters_of
from narrative.planning.incidents import Episode
from narrative.planning.planner import PARAGRAPH, Message, Part, Plan, Section
from narrative.planning.review import Review
from narrative.showing.charts import Chart, Days, Path, Paths, Row
from narrative.showing.results import Overview
from narrative.telling.log_accounts import IncidentAccount
from narrative.telling.topic import Account, tell
from narrative.writing.events.lexicon import Lexicon
from narrative.writing.overviews import landmarks, person, process  # noqa: F401  It adds words.
from narrative.writing.overviews.changes import OverviewWriter, title
from narrative.writing.sentences import Named, Sentence
from narrative.writing.writer import Writer

_PATHS_DRAWN = 6
_MOST_LOSSES = 3  # that open the text; the rest take their chance among the other changes


def overview(setup: Setup) -> list[Account]:
    """One for each subject, or one for all cases together."""
    subject, every = setup.options.subject, comparisons(setup)
    if not every[0].periods.are_cases:
        return [_OfPerson(one) for one in every if subject in (None, one.subject())]
    if subject is not None:
        raise InputError(
            f"{setup.record.log.source}: an overview tells of all cases together. Drop --subject, "
            "or drop --overview for that case's story."
        )
    return [_OfCases(every[0])]


class _LogOverview(Account):
    result, kind = Overview, "overview"

    def __init__(self, setup: Setup, found: list[Finding]) -> None:
        self._setup, self._found, self._seed = setup, found, str(setup.options.seed or "")
        self._extent = found[0].claim
        self.findings = [one for one in found if one.severity]

    def parts(self) -> Sequence[Part]:
        return self._found

    def facts(self, told: Iterable[Finding]) -> Iterable[dict[str, Any] | None]:
        """All that was found, even where the text leaves it out."""
        return (one.as_fact() for one in self._found)

    def title(self, writer: OverviewWriter) -> str:
        options = self._setup.options
        return title(options.name or self.subject or options.heading, writer)


@dataclasses.dataclass(frozen=True, eq=False)
class _Silent(Message):
    """A silence that still goes on, in the words that tell it as an incident."""

    sentence: Sentence


@person.PersonWriter.words
def _silent(silent: _Silent, writer: Writer) -> Iterator[Phrase]:
    writer.state(*silent.sentence.claims)
    writer.cite(Named((silent.findings[0].claim.label,)))
    yield Verbatim(silent.sentence.text.removesuffix("."))


class _OfPerson(_LogOverview):
    outline = (Section(_Silent), PARAGRAPH, *person.OUTLINE)

    def __init__(self, comparison: Comparison) -> None:
        self._diary, self._person = comparison.told, Person(comparison)
        self.subject = comparison.subject()
        super().__init__(comparison.setup, self._person.findings())
        self._silent: list[_Silent] = []
        if comparison.setup.now is not None:
            last = Review(chapters_of(comparison)[-1])
            if silences := [one for one in last.findings if isinstance(one.claim, Silence)]:
                episode = Episode(silences, last.first.index, last.first.index)
                told = tell(IncidentAccount(episode, silences, last))
                self._silent = [_Silent(silences, told.sentences[0])]
                self.findings = [*silences, *self.findings]

    def parts(self) -> list[Part]:
        grave = [one for one in self._found if self._person.is_grave(one.claim)][:_MOST_LOSSES]
        rest = (one for one in self._found if one not in grave)
        return [*self._silent, person.Losses(grave), *rest]

    def facts(self, told: Iterable[Finding]) -> Iterable[dict[str, Any] | None]:
        silences = (one for silent in self._silent for one in silent.findings)
        own = ({"labels": one.claim.names, **(one.as_fact() or {})} for one in silences)
        return [*own, *super().facts(told)]

    def writer(self, planned: Plan) -> Writer:
        options, domain = self._setup.options, self._setup.record.domain
        writer = person.PersonWriter(self._extent, options.lang, self._seed)
        writer.lexicon = Lexicon(domain, options, self.subject)
        return writer

    def charts(self, sentences: Sequence[Sentence]) -> list[Chart]:
        diary, sleep = self._diary, self._setup.scheme.sleep
        timeline, rows = diary.timeline, []
        lexicon = Lexicon(self._setup.record.domain, self._setup.options, None)
        for label in dict.fromkeys([sleep] * (sleep != NONE) + self._person.labels):
            own = diary.events(label)[0]
            starts, ends = (times[own].astype("M8[us]") for times in (timeline.start, timeline.end))
            name = timeline.labels[label]
            rows.append(Row(name, starts, ends, label=lexicon.heading(name)))
        return [Days(rows=rows)]


class _OfCases(_LogOverview):
    outline = process.OUTLINE

    def __init__(self, comparison: Comparison) -> None:
        self._process = Process(comparison)
        super().__init__(comparison.setup, self._process.findings())

    def writer(self, planned: Plan) -> Writer:
        return process.ProcessWriter(self._extent, self._setup.options.lang, self._seed)

    def charts(self, sentences: Sequence[Sentence]) -> list[Chart]:
        commonest = self._process.paths(_PATHS_DRAWN)
        paths = [Path(one.labels, one.cases, one.waits) for one in commonest]
        told = (one.claim for one in self._found if isinstance(one.claim, Wait))
        waits = [Path(wait.labels, wait.count, (wait.median,)) for wait in told]
        return [Paths(paths=paths, total=self._extent.cases, waits=waits)]
