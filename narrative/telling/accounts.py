"""What `overview` and `incidents` return, for any kind of log and for metrics."""

import dataclasses
import datetime
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from narrative.plan import Severity
from narrative.showing import Chart, Exhibit, Sentence, Shown


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Told(Shown):
    """A titled text, with the facts behind it.

    Attributes:
        title: Like `paragraphs`, plain text that holds the data's own labels.
        subject: Whom or what it is about, where the data names that.
        sentences: Each paragraph's sentences, with the evidence that they quote.
        facts: What the text states. Each is a mapping, or has `to_dict`.
    """

    title: str
    subject: str | None
    sentences: Sequence[Sequence[Sentence]] = dataclasses.field(repr=False)
    facts: Sequence[Any] = dataclasses.field(repr=False)
    lang: str = "en"
    charts: Callable[[], Sequence[Chart]] = dataclasses.field(default=tuple, repr=False)

    def __str__(self) -> str:
        return self.text

    @property
    def paragraphs(self) -> tuple[str, ...]:
        return tuple(" ".join(one.text for one in paragraph) for paragraph in self.sentences)

    @property
    def text(self) -> str:
        return "\n\n".join((self.title, *self.paragraphs))

    def to_dict(self) -> dict[str, Any]:
        """A line of `--format=json`."""
        facts = [dict(one) if isinstance(one, Mapping) else one.to_dict() for one in self.facts]
        return {"subject": self.subject, "text": self.text, "facts": facts}

    def _exhibit(self, **details: Any) -> Exhibit:
        return Exhibit(
            title=self.title,
            paragraphs=self.sentences,
            charts=self.charts,
            lang=self.lang,
            subject=self.subject,
            **details,
        )


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Overview(Told):
    """A whole log in a few paragraphs: what is normal in it, and what has changed."""

    severity: Severity | None = None  # set if it tells of something to act on now

    @property
    def unusual(self) -> bool:
        return self.severity is not None

    def exhibit(self) -> Exhibit:
        return self._exhibit(kind="overview", severity=self.severity)

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"severity": self.severity}


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Incident(Told):
    """One episode of trouble, told once.

    Attributes:
        end: When it ended, or the last time known if it is not `over`.
        surprise: Ranks the incidents of one severity.
        subjects: All the metrics, where several broke together.
    """

    start: datetime.datetime
    end: datetime.datetime
    severity: Severity | None
    surprise: float
    over: bool = True
    subjects: tuple[str, ...] = ()

    @property
    def unusual(self) -> bool:
        return True

    def exhibit(self) -> Exhibit:
        return self._exhibit(
            kind="incident", start=self.start, severity=self.severity, surprise=self.surprise
        )

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "start": self.start.isoformat(),
            "end": self.end.isoformat(),
            "over": self.over,
            "severity": self.severity,
            "surprise": round(self.surprise, 3),
            **({"subjects": list(self.subjects)} if self.subjects else {}),
        }
