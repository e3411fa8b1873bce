"""What `narrate` returns for each period."""

import dataclasses
import datetime
from typing import Any

from narrative.data.calendar import PeriodKind
from narrative.plan import Plan
from narrative.showing import results


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Story(results.Story):
    """One period in words, with the facts behind them in order of mention.

    Attributes:
        date: The date that the period goes by; for a week or a month, its first.
        severity: That of its gravest fact. A gap in the record is a note.
        surprise: 0 for an ordinary period. It ranks the periods of one log, alerts first.
        plan: The document plan that the text words.
    """

    plan: Plan = dataclasses.field(repr=False)

    kind: Any = "period"

    def __post_init__(self) -> None:
        plan = self.plan
        kind = "case" if plan.period is PeriodKind.CASE else "period"
        vars(self).update(kind=kind, start=plan.start, end=plan.end, details=self._details())

    @property
    def unusual(self) -> bool:
        """Whether the text tells of anything unusual, or of a gap in the record."""
        return bool(self.plan.gaps) or any(fact.unusual for fact in self.facts)

    def _details(self) -> dict[str, Any]:
        """The period as a line of `--format=json` gives it."""
        plan = self.plan
        return {
            "subject": plan.subject,
            "period": plan.period.value,
            "date": self.date,
            "start": plan.start.isoformat(),
            "end": plan.end.isoformat(),
            "events": plan.events,
            "text": self.text,
            "severity": self.severity and self.severity.value,
            "surprise": round(self.surprise, 3),
            "unusual": self.unusual,
            "untold": plan.untold,
            "gaps": [{"start": _iso(gap.start), "end": _iso(gap.end)} for gap in plan.gaps],
            "recorded_from": _iso(plan.recorded_from),
            "recorded_until": _iso(plan.recorded_until),
            "short_history": plan.short_history,
        }


def _iso(moment: datetime.datetime | None) -> str | None:
    return None if moment is None else moment.isoformat()
