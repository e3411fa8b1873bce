"""A checked text: each sentence with its verdict, its claims and any correction."""

import collections
import dataclasses
import enum
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from narrative.claims.claim import Claim, plain
from narrative.files import printable
from narrative.language.grammar import one_line
from narrative.showing import markup
from narrative.showing.charts import Chart
from narrative.showing.markup import markdown, words
from narrative.showing.results import Result
from narrative.writing.sentences import Citation, Named, Sentence

_SIGNS = {"supported": "✓", "contradicted": "✗", "unchecked": "?"}
# A page cuts a text into panels, so that each sentence has its evidence in sight.
_MOST_LIT, _MOST_IN_A_PANEL, _MOST_MARKS = 5, 12, 24
MOST_CHARTED = 100  # panels
_MOST_LISTED = 3  # contradicted sentences, at the top of a page


class Verdict(enum.StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    UNCHECKED = "unchecked"


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class CheckedSentence:
    """One of the user's sentences, or one of their claims.

    `reason` is a word for why it is unchecked. The three functions are called only when what they
    give is read, since a verdict alone is often enough.
    """

    text: str
    verdict: Verdict
    reason: str | None = None
    stated: Callable[[], tuple[Any, ...]] = dataclasses.field(repr=False)
    noted: Callable[["CheckedSentence"], str | None] = dataclasses.field(repr=False)
    worded: Callable[[], Sentence] = dataclasses.field(repr=False)

    @functools.cached_property
    def claims(self) -> tuple[Any, ...]:
        """Dictionaries like their JSON, whose keys are attributes too."""
        return self.stated()

    @functools.cached_property
    def note(self) -> str | None:
        """Its correction, or its reason as a sentence."""
        return self.noted(self)

    @functools.cached_property
    def shown(self) -> Sentence:
        """What the data shows where it spoke, in our own words."""
        return self.worded()

    @property
    def correction(self) -> str | None:
        return self.note if self.verdict == Verdict.CONTRADICTED else None

    @functools.cached_property
    def marks(self) -> tuple[Citation, ...]:
        return tuple(dict.fromkeys(self.shown.marks))[:_MOST_MARKS]

    @property
    def evidence(self) -> tuple[Any, ...]:
        return self.shown.evidence

    def to_json(self) -> dict[str, Any]:
        keys = "text", "verdict", "claims", "correction", "reason", "note"
        return dict(plain({key: getattr(self, key) for key in keys}))


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Check(Result):
    """A text with a verdict on each of its `sentences`. Its `charts` take the series to show."""

    body: Sequence[Sequence[Any]] = dataclasses.field(repr=False)
    charts: Callable[..., Sequence[Chart]] = dataclasses.field(repr=False)
    anchors: Mapping[CheckedSentence, str] = dataclasses.field(default_factory=dict, repr=False)

    @property
    def verdict(self) -> Verdict:
        """Contradicted if any sentence is. Supported if all that make a claim are, and one does."""
        found = {one.verdict for one in self.sentences if one.reason != "nothing"}
        if Verdict.CONTRADICTED in found:
            return Verdict.CONTRADICTED
        return Verdict.SUPPORTED if found == {Verdict.SUPPORTED} else Verdict.UNCHECKED

    @property
    def sentences(self) -> tuple[Any, ...]:
        return super().sentences

    @property
    def claims(self) -> tuple[Any, ...]:
        return tuple(claim for one in self.sentences for claim in one.claims)

    @property
    def summary(self) -> str:
        counts = collections.Counter(one.verdict for one in self.sentences)
        return words("checks", self.lang)("verdict.counts").format_map(counts)

    @property
    def text(self) -> str:
        """Each sentence after its verdict, with its note below it."""
        labels = {verdict: self._label(verdict) for verdict in Verdict}
        width, lines = max(map(len, labels.values())), []
        for one in self.sentences:
            lines.append(f"{labels[one.verdict]:{width}}  {one_line(printable(one.text))}")
            if one.note:
                lines.append(f"{'':{width}}  {one.note}")
        return "\n".join([*lines, "", self.summary]).lstrip()

    def to_markdown(self) -> str:
        lines = [f"## {markdown(self.title)}", ""]
        for one in self.sentences:
            lines.append(f"- **{self._label(one.verdict)}** {markdown(one.text)}")
            if one.note:
                lines.append(f"  - {markdown(one.note)}")
        return "\n".join([*lines, "", markdown(self.summary)])

    def to_lines(self) -> list[dict[str, Any]]:
        """The lines of `truce-check --format=json`."""
        lines = []
        for one in self.sentences:
            line = one.to_json()
            own = {"text": one.text, "evidence": plain(one.evidence), "claims": line["claims"]}
            lines.append(line | {"sentences": [own], "warnings": list(self.warnings)})
        return lines

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "sentences": self.to_lines(),
            "warnings": list(self.warnings),
        }

    def marked_up(self, sentence: CheckedSentence) -> str:
        note = f"<small>{markup.text(sentence.note)}</small>" if sentence.note else ""
        label, text = self._label(sentence.verdict), markup.text(sentence.text)
        anchor = f' id="{self.anchors[sentence]}"' if sentence in self.anchors else ""
        opening = f'<span class="checked {sentence.verdict}"{anchor}>'
        return f"{opening}<b>{label}</b> {text} {note}</span>"

    def stated(self, sentence: CheckedSentence) -> Sequence[Claim]:
        return sentence.shown.claims

    def panels(self) -> list[Result]:
        """The counts with links to the first errors, then the text. Errors get charts first."""
        runs = list(self._runs())
        lit = [run for run in runs if any(one.marks for one in run)] or runs[:1]
        lit.sort(key=lambda run: all(one.verdict != Verdict.CONTRADICTED for one in run))
        charted = set(lit[:MOST_CHARTED])
        wrong = [one for one in self.sentences if one.verdict == Verdict.CONTRADICTED]
        listed = [] if wrong == [*self.sentences[:1]] else wrong[:_MOST_LISTED]
        anchors = {one: f"contradicted-{n}" for n, one in enumerate(listed, 1)}
        links = {one_line(one.text): anchor for one, anchor in anchors.items()}
        lines = ([Sentence(f"{_SIGNS['contradicted']} {one}", (Named((one,)),))] for one in links)
        body = [[Sentence(self.summary)], *lines]
        panels = [Result(kind="check", title="", body=body, lang=self.lang, links=links)]
        for run in runs:
            marks = (mark for one in run for mark in one.marks if not isinstance(mark, Named))
            named = functools.partial(self.charts, {mark.on for mark in marks} - {""})
            charts = named if run in charted else tuple
            panels.append(dataclasses.replace(self, body=[run], charts=charts, anchors=anchors))
        return panels

    def _runs(self) -> Iterator[tuple[CheckedSentence, ...]]:
        run, lit = list[CheckedSentence](), 0
        for one in self.sentences:
            if len(run) == _MOST_IN_A_PANEL or (one.marks and lit == _MOST_LIT):
                yield tuple(run)
                run, lit = [], 0
            run.append(one)
            lit += bool(one.marks)
        if run:
            yield tuple(run)

    def _label(self, verdict: Verdict) -> str:
        return f"{_SIGNS[verdict]} {words('checks', self.lang)(f'verdict.{verdict}')}"
