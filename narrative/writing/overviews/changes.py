"""What the overviews of people and of cases word alike: their extent, and a lasting change."""

import datetime
from typing import Any

from narrative.claims.overviews.changes import Change, GradualChange, NoChange
from narrative.claims.overviews.landmarks import Stopped
from narrative.claims.overviews.person import Extent
from narrative.claims.overviews.scopes import OverviewClaim
from narrative.claims.remarks import ShortHistory, Untold
from narrative.language import Phrase, Verbatim
from narrative.planning.planner import Section
from narrative.writing.events.amounts import LogWriter
from narrative.writing.sentences import Named, Span

MOST_CHANGES = 5
CHANGES = (Section((Change, Stopped), MOST_CHANGES), Section((NoChange, ShortHistory, Untold)))


class OverviewWriter(LogWriter):
    book = "overviews"

    def __init__(self, extent: Any, lang: str, seed: str) -> None:
        super().__init__(lang, seed)
        self.extent, self.dates_only = extent, extent.scope.diary.timeline.dates_only
        self.last_step: datetime.date | None = None  # of the change that was told just before


def title(name: str | None, writer: OverviewWriter) -> str:
    language, extent = writer.language, writer.extent
    start, end = language.date(extent.start), language.date(extent.end)
    dates = start if start == end else writer.say("title.span", start=start, end=end)
    return language.sentence(name and Verbatim(name), ",", dates).removesuffix(".")


@OverviewWriter.words
def _extent(claim: Extent, writer: OverviewWriter) -> tuple[()]:
    """The title words it, and the sentence that follows rests on it."""
    writer.state(claim)
    return ()


def changed(
    claim: Change, writer: OverviewWriter, state: Phrase, before: Phrase, way: str
) -> Phrase:
    """`state` tells how things were afterwards. `way` is "up", "down", "later" or "earlier"."""
    say, language = writer.say, writer.language
    if not isinstance(claim, GradualChange):
        writer.cite(_days(claim.after_start, claim.after_end))
        since = say("change.since", date=language.date(claim.time))
        since = say("change.same_time") if claim.time == writer.last_step else since
        writer.last_step = claim.time
        return [since, ",", state, say(f"change.step.{way}", before=before)]
    writer.last_step = None
    writer.cite(_days(claim.change_start, claim.change_end))
    first, last = (
        say("change.week", date=language.date(date))
        if claim.stretch == "week"
        else language.on(date, claim.stretch)
        for date in (claim.before_start, claim.after_start)
    )
    phrase = [last, ",", state, say(f"change.gradual.{way}", before=before, first=first)]
    unit: Any = "day" if claim.stretch == "week" else "month"
    began, ended = language.date(claim.change_start, unit), language.date(claim.change_end, unit)
    brief = claim.change_end - claim.change_start < 0.6 * (claim.after_end - claim.before_start)
    if brief and began != ended:
        phrase.append(say(f"change.mostly_{unit}", start=began, end=ended))
    return phrase


def _days(first: datetime.date, last: datetime.date) -> Span:
    at = datetime.datetime.combine
    return Span(at(first, datetime.time.min), at(last, datetime.time.max))


def name_labels(writer: OverviewWriter, *claims: OverviewClaim) -> None:
    """Has the chart light each of their labels."""
    writer.cite(*(Named((label,)) for claim in claims for label in claim.labels))


def rate(value: float) -> float:
    """A mean count, with one decimal while that says something."""
    return round(value) if value >= 10 else round(value, 1 if value >= 0.1 else 2)
