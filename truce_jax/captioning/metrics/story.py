"""What is returned for each period of a metric."""

import dataclasses
import datetime
from typing import Any

import numpy as np

from truce_jax.captioning.metrics import robust
from truce_jax.captioning.metrics.findings import Finding
from truce_jax.captioning.metrics.grid import MEAN, Grid
from truce_jax.captioning.metrics.peers import Peers


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Account:
    """A period's content, with no word of any language."""

    grid: Grid
    period: int
    routine: Peers
    peers: np.ndarray  # the periods that it was judged against; none if they were too few
    findings: tuple[Finding, ...]
    untold: int
    surprise: float
    events: int
    alongside: tuple[str, ...] = ()  # other metrics that were unusual at the same time

    @property
    def slots(self) -> range:
        size = self.grid.calendar.slots
        return range(self.period * size, (self.period + 1) * size)

    @property
    def start(self) -> datetime.datetime:
        return self.grid.edge(self.slots.start)

    @property
    def end(self) -> datetime.datetime:
        return self.grid.edge(self.slots.stop)

    @property
    def points(self) -> slice:
        return self.grid.points(self.slots.start, self.slots.stop)

    @property
    def short_history(self) -> int | None:
        """The number of like periods, where they are too few to judge by."""
        if len(self.peers) or self.points.start == self.points.stop:
            return None
        alike = self.routine.alike(self.period)
        usable = alike < self.period if self.routine.earlier_only else alike != self.period
        return int(usable.sum())

    @property
    def recorded_from(self) -> datetime.datetime | None:
        """Set where the series starts well inside the period."""
        late = self.grid.slot[0] - self.slots.start > len(self.slots) / 12
        return self.grid.moment(0) if late else None

    @property
    def recorded_until(self) -> datetime.datetime | None:
        early = self.slots.stop - 1 - self.grid.last_slot > len(self.slots) / 12
        return self.grid.moment(-1) if early else None

    def usual_curves(self) -> np.ndarray | None:
        """[3, slots]: the quartiles of the peers' means."""
        if not len(self.peers):
            return None
        curves = self.routine.curves(self.period, self.peers)[MEAN]
        return np.stack([robust.quantile(curves, share) for share in (0.25, 0.5, 0.75)])


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class MetricStory:
    """One period of one metric in words. It prints as a `narrative.Story` does."""

    title: str
    sentences: tuple[str, ...]  # one for each of the account's findings
    notes: tuple[str, ...]  # the sentences about the period as a whole
    account: Account = dataclasses.field(repr=False)

    @property
    def paragraphs(self) -> tuple[str, ...]:
        return (" ".join((*self.sentences, *self.notes)),)

    @property
    def text(self) -> str:
        return "\n\n".join((self.title, *self.paragraphs))

    @property
    def subject(self) -> str:
        return self.account.grid.series.name

    @property
    def date(self) -> datetime.date:
        return self.account.start.date()

    @property
    def surprise(self) -> float:
        return self.account.surprise

    @property
    def unusual(self) -> bool:
        return bool(self.account.findings)

    def to_dict(self) -> dict[str, Any]:
        """The period as a line of `--format=json` gives it."""
        account = self.account
        gaps = [one for one in account.findings if one.label == "gap"]
        return {
            "subject": self.subject,
            "period": account.grid.calendar.period,
            "date": self.date.isoformat(),
            "start": account.start.isoformat(),
            "end": account.end.isoformat(),
            "events": account.events,
            "points": account.points.stop - account.points.start,
            "text": self.text,
            "surprise": round(self.surprise, 3),
            "unusual": self.unusual,
            "facts": [fact for finding in account.findings for fact in finding.to_dicts()],
            "untold": account.untold,
            "gaps": [{"start": _iso(gap.start), "end": _iso(gap.end)} for gap in gaps],
            "recorded_from": _iso(account.recorded_from),
            "recorded_until": _iso(account.recorded_until),
            "short_history": account.short_history,
        }


def _iso(moment: datetime.datetime | None) -> str | None:
    return None if moment is None else moment.isoformat()
