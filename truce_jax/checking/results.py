"""A checked text: each sentence with its verdict, its claims and any correction."""

import collections
import dataclasses
import enum
import functools
from collections.abc import Callable
from typing import Any

from narrative.claims.claim import plain
from narrative.files import one_line
from narrative.showing.markup import markdown, words
from narrative.showing.results import Result
from narrative.writing.sentences import Citation, Sentence

_SIGNS = {"supported": "✓", "contradicted": "✗", "unchecked": "?"}


class Verdict(enum.StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    UNCHECKED = "unchecked"


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class CheckedSentence:
    """One of the user's sentences, or one of their claims.

    Attributes:
        claims: Dictionaries like their JSON, whose keys are attributes too.
        reason: A word for why it is unchecked.
        note: Its correction, or that reason as a sentence.
        shown: Words what the data shows, in our own sentence. Only a page needs that of all.
    """

    text: str
    verdict: Verdict
    claims: tuple[Any, ...] = ()
    reason: str | None = None
    note: str | None = None
    shown: Callable[[], Sentence] = dataclasses.field(repr=False)

    @property
    def correction(self) -> str | None:
        return self.note if self.verdict == Verdict.CONTRADICTED else None

    @functools.cached_property
    def marks(self) -> tuple[Citation, ...]:
        return self.shown().marks

    @property
    def evidence(self) -> tuple[Any, ...]:
        return self.shown().evidence

    def to_json(self) -> dict[str, Any]:
        keys = "text", "verdict", "claims", "correction", "reason", "note"
        return dict(plain({key: getattr(self, key) for key in keys}))


class Check(Result):
    """A text with a verdict on each of its `sentences`."""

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
        counts = collections.Counter(dict.fromkeys(Verdict, 0))
        counts.update(one.verdict for one in self.sentences)
        return words("checks", self.lang)("verdict.counts").format_map(counts)

    @property
    def text(self) -> str:
        """Each sentence after its sign, with its note below it."""
        lines = (
            f"{_SIGNS[one.verdict]} {one_line(one.text)}" + f"\n    {one.note}" * bool(one.note)
            for one in self.sentences
        )
        return "\n".join([*lines, "", self.summary]).lstrip()

    def to_markdown(self) -> str:
        say = words("checks", self.lang)
        items = (
            f"- **{say(f'verdict.{one.verdict}')}** {markdown(one.text)}"
            + (f"\n  - {markdown(one.note)}" if one.note else "")
            for one in self.sentences
        )
        return "\n".join([f"## {markdown(self.title)}", "", *items, "", markdown(self.summary)])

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
