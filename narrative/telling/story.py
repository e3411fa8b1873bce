"""What `narrate` returns for each period."""

import dataclasses
import datetime
from typing import Any

import numpy as np

from narrative.plan import Fact, Plan
from narrative.planning.default import Planner
from narrative.planning.paper import PaperPlanner
from narrative.telling.graphviz import to_dot


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Story:
    """One period in words, with the facts behind them.

    Attributes:
        title: The subject and the period. Like `paragraphs`, it is plain text that holds the
            log's own labels, so escape it for HTML.
        paragraphs: The text under the title.
        date: The date that the period goes by; for a week, its Monday.
        surprise: 0 for an ordinary period. It ranks the periods of one log.
        plan: The document plan that the text words.
    """

    title: str
    paragraphs: tuple[str, ...]
    date: datetime.date
    surprise: float
    plan: Plan = dataclasses.field(repr=False)
    _planner: Planner | PaperPlanner = dataclasses.field(repr=False)

    def __str__(self) -> str:
        return self.text

    @property
    def text(self) -> str:
        return "\n\n".join((self.title, *self.paragraphs))

    @property
    def subject(self) -> str | None:
        return self.plan.subject

    @property
    def start(self) -> datetime.datetime:
        return self.plan.start

    @property
    def end(self) -> datetime.datetime:
        return self.plan.end

    @property
    def facts(self) -> tuple[Fact, ...]:
        """In order of mention."""
        return self.plan.facts

    @property
    def unusual(self) -> bool:
        """Whether the text tells of anything unusual, or of a gap in the record."""
        return bool(self.plan.gaps) or any(fact.unusual for fact in self.facts)

    @property
    def rows(self) -> np.ndarray:
        """The period's events, as indices into the log."""
        chapter = self._planner.chapter
        return chapter.strand.record.timeline.row[chapter.positions.start : chapter.positions.stop]

    def usual_timeline(self) -> dict[str, np.ndarray]:
        """For each label of the routine, the share of its days on which the label is going on, in
        each of the 96 quarters of an hour from midnight. The period itself is left out."""
        chapter, planner = self._planner.chapter, self._planner
        habits = chapter.strand.habits
        if isinstance(planner, Planner):
            held = planner.held
        else:
            held = chapter.strand.held_out(chapter.indices, earlier_only=False)
        presence = habits.presence(held, chapter.day)
        return {
            habits.timeline.labels[label]: habits.habit(label).ongoing.without(held)
            / presence.recorded
            for label in np.flatnonzero(presence.anywhere).tolist()
        }

    def to_dict(self) -> dict[str, Any]:
        """The period as a line of `--format=json` gives it."""
        plan = self.plan
        return {
            "subject": plan.subject,
            "period": plan.period.value,
            "date": self.date.isoformat(),
            "start": plan.start.isoformat(),
            "end": plan.end.isoformat(),
            "events": plan.events,
            "text": self.text,
            "surprise": round(self.surprise, 3),
            "unusual": self.unusual,
            "facts": [_fact_dict(fact) for fact in self.facts],
            "untold": plan.untold,
            "gaps": [{"start": _iso(gap.start), "end": _iso(gap.end)} for gap in plan.gaps],
            "recorded_from": _iso(plan.recorded_from),
            "recorded_until": _iso(plan.recorded_until),
            "short_history": plan.short_history,
        }

    def to_dot(self) -> str:
        """The period's associative network and its thread, for Graphviz."""
        return to_dot(
            self.title, self.plan, self._planner.network, self._planner.chapter.strand.record
        )


def _iso(moment: datetime.datetime | None) -> str | None:
    return None if moment is None else moment.isoformat()


def _fact_dict(fact: Fact) -> dict[str, Any]:
    details = {
        "oddity": fact.oddity and fact.oddity.value,
        "repeats": fact.repeats if fact.repeats > 1 else None,
        "last_start": _iso(fact.last_start),
        "amount": fact.amount,
        "usual": fact.usual and dataclasses.asdict(fact.usual),
        "weekdays": list(fact.weekdays) or None,
        "not_yet": fact.not_yet or None,
        "total": fact.total or None,
        "drift": fact.drift and dataclasses.asdict(fact.drift),
        "day": _iso(fact.day),
    }
    return {
        "kind": fact.kind.value,
        "label": fact.label,
        "start": _iso(fact.start),
        "end": _iso(fact.end),
        "unusual": fact.unusual,
        "probability": fact.probability,
        "reason": fact.reason,
        **{key: value for key, value in details.items() if value is not None},
    }
