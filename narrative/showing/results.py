"""The one type of result, which shows itself as text, Markdown, JSON and HTML."""

import dataclasses
import datetime
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypeVar

from narrative.claims.claim import Claim, plain
from narrative.claims.findings import Severity
from narrative.data.shown import WHOLE, DatesShown
from narrative.errors import InputError
from narrative.files import one_line
from narrative.language import Phrasebook
from narrative.showing import markup
from narrative.showing.charts import Chart
from narrative.showing.markup import json_lines, markdown
from narrative.writing.sentences import Named, Sentence

MOST_WORDS_OF_INCIDENT = 120  # with its title
Kind = Literal["comparison", "overview", "incident", "series", "period", "case", "check", "report"]


class Fact(dict[str, Any]):
    """An entry of `facts`. Its keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    """A titled text. It is plain text, which holds the data's own labels as they are.

    Attributes:
        body: The sentences of each paragraph.
        subject: The series, person or case, where the data names one.
        date: The date that a period goes by.
        severity: That of its gravest finding.
        surprise: Ranks results: under 1 if ordinary, and over 100 only with an alert.
        facts: Its findings, in order of mention.
        listed: Sentences that are listed under the text, such as a series' captions.
        warnings: What was in doubt when the data was read.
        charts: Called only if the result is drawn, since a page may hold more than it can draw.
        dates_shown: How much of its dates the data shows. The rest of them is assumed.
        address: Where a link finds it, if it is one of another result's `panels`.
        links: The address to which a page links each name that a sentence is about.
        own_keys: Gives `details`, the JSON keys of its own kind. Text alone never needs them.
    """

    kind: Kind
    title: str
    body: Sequence[Sequence[Sentence]] = dataclasses.field(repr=False)
    lang: str = "en"
    subject: str | None = None
    start: datetime.datetime | None = None
    end: datetime.datetime | None = None
    date: datetime.date | None = None
    severity: Severity | None = None
    surprise: float = 0.0
    facts: Sequence[Any] = dataclasses.field(default=(), repr=False)
    listed: Sequence[Sentence] = dataclasses.field(default=(), repr=False)
    warnings: Sequence[str] = ()
    charts: Callable[[], Sequence[Chart]] = dataclasses.field(default=tuple, repr=False)
    dates_shown: DatesShown = dataclasses.field(default=WHOLE, repr=False)
    address: str = dataclasses.field(default="", repr=False)
    links: Mapping[str, str] = dataclasses.field(default_factory=dict, repr=False)
    own_keys: Callable[[], Mapping[str, Any]] = dataclasses.field(default=dict, repr=False)

    @functools.cached_property
    def details(self) -> Mapping[str, Any]:
        return self.own_keys()

    @property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(sentence for paragraph in self.body for sentence in paragraph)

    @property
    def claims(self) -> tuple[Claim, ...]:
        stated = (claim for one in (*self.sentences, *self.listed) for claim in one.claims)
        return tuple(dict.fromkeys(stated))

    @property
    def paragraphs(self) -> tuple[str, ...]:
        return tuple(" ".join(one.text for one in paragraph) for paragraph in self.body)

    @property
    def text(self) -> str:
        return "\n\n".join((self.title, *self.paragraphs))

    @property
    def unusual(self) -> bool:
        return self.severity is not None

    def __str__(self) -> str:
        return str(Results([self]))

    def to_text(self) -> str:
        return "\n".join([self.text, *(f"  - {one.text}" for one in self.listed)])

    def to_markdown(self) -> str:
        listed = "\n".join(f"- {markdown(one.text)}" for one in self.listed)
        parts = [f"## {markdown(self.title)}", *map(markdown, self.paragraphs), listed]
        return "\n\n".join(filter(None, parts))

    def to_dict(self) -> dict[str, Any]:
        """A line of `--format=json`."""
        line = {
            "subject": self.subject,
            "text": self.text,
            "severity": self.severity,
            **self.details,
            "facts": self.facts,
            "sentences": self.sentences,
            "warnings": self.warnings,
        }
        return dict(plain(line))

    def to_lines(self) -> list[dict[str, Any]]:
        return [self.to_dict()]

    def panels(self) -> Sequence["Result"]:
        """The parts of it that a page sets each beside charts of its own."""
        return [self]

    def marked_up(self, sentence: Any) -> str:
        """One of its sentences as HTML."""
        names = [name for one in sentence.marks if isinstance(one, Named) for name in one.names]
        return markup.linked(sentence.text, [one for one in names if one in self.links], self.links)

    def stated(self, sentence: Any) -> Sequence[Claim]:
        """What one of its sentences claims of the data that its charts show."""
        return tuple(sentence.claims)

    def exhibit(self) -> Self:
        """What a page takes: the result itself."""
        return self

    def _repr_html_(self) -> str | None:
        return Results([self])._repr_html_()


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Story(Result):
    """One period or case."""

    graph: Callable[[], str] | None = dataclasses.field(default=None, repr=False)

    def to_dot(self) -> str:
        """The links among its facts, for Graphviz."""
        if self.graph is None:
            raise InputError("This story has no links to draw. Change --format.")
        return self.graph()


class Incident(Result):
    """One episode of trouble. Its `end` is the last time known, unless it is `over`."""

    @property
    def over(self) -> bool:
        return bool(self.details["over"])

    @property
    def subjects(self) -> tuple[str, ...]:
        """All the metrics, where several broke together."""
        return tuple(self.details.get("subjects", ()))


class Overview(Result):
    """A whole log: what is normal in it, and what has changed."""


ResultT = TypeVar("ResultT", bound=Result)


class Results(list[ResultT]):
    """A list that shows itself. It keeps the `warnings` even if it holds no result."""

    def __init__(
        self, results: Iterable[ResultT] = (), warnings: Iterable[str] = (), lang: str = "en"
    ) -> None:
        super().__init__(results)
        self.lang = self[0].lang if self else lang
        self.warnings = tuple(dict.fromkeys([*warnings, *(w for r in self for w in r.warnings)]))

    def __str__(self) -> str:
        return "\n\n".join([*(one.text for one in self), *self._doubts()])

    def _doubts(self) -> list[str]:
        label = Phrasebook(self.lang).text("warning")
        return [label.replace("{text}", one_line(warning)) for warning in self.warnings]

    def shown(self, format: str) -> str:
        """As "text", "markdown", "json" or "dot". The warnings are in each of them."""
        if format == "json":
            if self.warnings and not self:
                nothing = Result(kind="incident", title="", body=(), warnings=self.warnings)
                return json_lines([nothing.to_dict()])
            return json_lines(line for one in self for line in one.to_lines())
        doubts = self._doubts()
        if format == "dot":
            graphs = (one.to_dot() for one in self if isinstance(one, Story))
            return "".join([*graphs, *(f"// {doubt}\n" for doubt in doubts)])
        if format == "markdown":
            quoted = (f"> {markdown(doubt)}" for doubt in doubts)
            return "\n\n".join([*(one.to_markdown() for one in self), *quoted])
        titled = any(one.kind != "series" for one in self)  # Their own paragraphs are spaced.
        texts = ("\n\n\n" if titled else "\n\n").join(one.to_text() for one in self)
        return "\n\n".join(filter(None, [texts, "\n".join(doubts)]))

    def _repr_html_(self) -> str | None:
        from narrative.showing import html  # Text need not wait for what draws.

        return html.cell(self, self.warnings, self.lang) if self or self.warnings else None
