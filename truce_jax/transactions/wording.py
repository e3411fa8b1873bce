"""The words of each of a report's claims."""

import math
from collections.abc import Iterator
from typing import Any

from narrative.data.calendar import LENGTHS
from narrative.data.times import DAY, moment_of
from narrative.language import Phrase, Verbatim
from narrative.writing.sentences import Mark, Named
from truce_jax.transactions import claims
from truce_jax.transactions.claims import Against, SegmentChange
from truce_jax.transactions.ledger import Window
from truce_jax.transactions.noticing import Headline, OtherWay, Placed
from truce_jax.transactions.terms import ReportWriter

Phrases = Iterator[Phrase]
_MOST_PERCENT = 900  # Beyond it, the two figures say more.
_NAMED_COLUMNS = 3  # of a single row


@ReportWriter.words
def _headline(message: Headline, writer: ReportWriter) -> Phrases:
    figure, *changes = writer.stated(message)
    value, *earlier = writer.figures(figure.value, *(one.from_ for one in changes))
    told, way = [], ""
    for claim, before in zip(changes, earlier, strict=True):
        window = Against.windows(writer.review, claim.against)[1]
        assert window is not None
        phrase, way = _change(claim, before, writer.part(window), writer, way)
        told.append(phrase)
        _mark(window, claim.from_, before, writer)
    _mark(writer.review.now, figure.value, value, writer)
    yield [_stood(figure.value, value, writer), ",", writer.language.listed(told)]


def _stood(figure: float | None, value: Verbatim, writer: ReportWriter) -> Phrase:
    when = writer.when(writer.review.now, "in")
    if (opening := writer.periods.opening) > writer.review.now.start:
        start = writer.moment(moment_of(opening), clock=bool(opening % DAY))
        key = "from" if writer.periods.finished else "from_to"
        when = writer.say(key, period=when, start=start, end=writer.reach)
    elif not writer.periods.finished:
        when = writer.say("so_far", period=when, end=writer.reach)
    key = f"figure.{'none' if figure is None else writer.aggregate}"
    return writer.say(key, name=writer.name, value=value, when=when)


def _mark(window: Window, figure: float | None, label: Verbatim, writer: ReportWriter) -> None:
    if figure is not None:
        on = "" if writer.periods.finished else writer.say.text("chart.same_part")
        writer.cite(Mark(moment_of(window.start), figure, label.text, on))


def _change(
    claim: Against, before: Verbatim, period: Phrase, writer: ReportWriter, said: str = ""
) -> tuple[Phrase, str]:
    """Its phrase and its way, which need not be `said` twice running."""
    way, size = writer.way(claim.to - (claim.from_ or 0)), writer.percent(claim.percent or 0)
    if claim.to == claim.from_:
        way = "same"
    elif claim.percent is None or claim.percent > _MOST_PERCENT:
        way = f"plain_{way}"
    key = "again" if way == said and way in ("rise", "fall") else way
    return writer.say(f"change.{key}", size=size, period=period, before=before), way


@ReportWriter.words
def _period_figure(claim: claims.PeriodFigure, writer: ReportWriter) -> Phrases:
    yield _stood(claim.value, writer.figures(claim.value)[0], writer)


@ReportWriter.words
def _against(claim: Against, writer: ReportWriter) -> Phrases:
    value, before = writer.figures(claim.to, claim.from_)
    own, earlier = Against.windows(writer.review, claim.against)
    assert own is not None
    if claim.against == "year_to_date":
        year = moment_of(own.start).year
        whole = moment_of(own.end).year > year
        key = "year.whole" if whole else "year.to_date"
        stood = writer.say(key, year=str(year), value=value, what=_what(writer))
        period = str(year - 1) if whole else writer.say("same_part", period=str(year - 1))
    else:
        stood, period = _stood(claim.to, value, writer), writer.part(earlier or own)
    yield [stood, ",", None if claim.from_ is None else _change(claim, before, period, writer)[0]]


def _what(writer: ReportWriter) -> Phrase:
    return writer.say(f"what.{writer.aggregate}")


def _accounts_for(percent: float, writer: ReportWriter) -> Phrase:
    assert writer.review.before is not None
    key = "all" if math.isclose(percent, 100) else "more" if percent > 100 else "part"
    change = writer.say(f"the.{writer.way()}", period=writer.part(writer.review.before))
    return writer.say(f"accounts.{key}", size=writer.percent(percent), change=change)


def _went(claim: SegmentChange, writer: ReportWriter) -> Phrase:
    writer.cite(Named((writer.text(writer.segment(claim.segment)),)))
    before, value = writer.figures(claim.from_, claim.to)
    key = "new" if claim.from_ is None else "gone" if claim.to is None else "both"
    key = "same" if claim.from_ == claim.to else key
    went = writer.say(f"went.{key}", before=before, value=value, what=_what(writer))
    shares = claim.weight_from or 0, claim.weight_to or 0
    if key in ("new", "gone") or abs(shares[0] - shares[1]) < 2:
        return went
    before, value = map(writer.percent, shares)
    per = writer.review.measure.per
    whole = writer.quoted(per) if per else writer.say("the_rows")
    return writer.say("went.share", went=went, before=before, value=value, whole=whole)


@ReportWriter.words
def _segment_change(claim: SegmentChange, writer: ReportWriter) -> Phrases:
    if (claim.percent or 0) > 0:
        part = _accounts_for(claim.percent or 0, writer)
    else:
        key = f"moved.{writer.way(claim.change) if claim.change else 'none'}"
        part = writer.say(key, amount=writer.amounts(claim.change)[0])
    yield [writer.segment(claim.segment), part, ":", _went(claim, writer)]


@ReportWriter.words
def _other_way(message: OtherWay, writer: ReportWriter) -> Phrases:
    yield [writer.say("other_way"), ",", writer.clause(message.findings[0])]


@ReportWriter.words
def _placed(message: Placed, writer: ReportWriter) -> Phrases:
    *segments, none = message.claims
    names = [writer.segment(one.segment) for one in segments]
    writer.cite(*(Named((writer.text(name),)) for name in names))
    writer.state(*segments)
    yield writer.language.listed(
        [[names[0], _accounts_for(segments[0].percent, writer)]]
        + [
            writer.say("accounts.again", name=name, size=writer.percent(one.percent))
            for name, one in zip(names[1:], segments[1:], strict=True)
        ]
    )
    writer.state(none)
    yield writer.say("placed_broad" if none.broad else "placed", n=len(segments))


@ReportWriter.words
def _no_driver(claim: claims.NoDriver, writer: ReportWriter) -> Phrases:
    if not (claim.column and claim.count and claim.of_):
        yield writer.say("noise" if claim.noise and writer.review.change else "no_segment")
        return
    counts: dict[str, Any] = {
        "count": claim.count,
        "all": claim.of_,
        "column": writer.quoted(claim.column),
    }
    key = "some" if claim.count < claim.of_ else "both" if claim.count == 2 else "all"
    yield writer.say(f"broad.{writer.way()}", values=writer.say(f"values.{key}", **counts))


@ReportWriter.words
def _single_row(claim: claims.SingleRow, writer: ReportWriter) -> Phrases:
    known = [pair for pair in claim.segment.items() if pair[1]][:_NAMED_COLUMNS]
    value = writer.figures(claim.value)[0]
    yield writer.say(
        "single_row",
        label=claim.label and [",", writer.quoted(claim.label), ","],
        accounts=_accounts_for(claim.percent, writer),
        value=value,
        day=writer.moment(claim.time, clock=not writer.periods.dated),
        segment=[",", writer.say("in_segment", segment=writer.segment(dict(known)))]
        if known
        else None,
    )


@ReportWriter.words
def _calendar(claim: claims.CalendarEffect, writer: ReportWriter) -> Phrases:
    counts = {
        "days": claim.days,
        "days_before": claim.days_before,
        "weekend": claim.weekend_days,
        "weekend_before": claim.weekend_days_before,
    }
    differ = claim.days != claim.days_before, claim.weekend_days != claim.weekend_days_before
    key = "both" if all(differ) else "days" if differ[0] else "weekend" if differ[1] else "weekdays"
    had, size = writer.say(f"calendar.{key}", **counts), writer.percent(claim.percent)
    yield writer.say(f"calendar.{writer.way(claim.percent)}", had=had, size=size)


@ReportWriter.words
def _mix_and_rate(claim: claims.MixAndRate, writer: ReportWriter) -> Phrases:
    rate, mix = (
        writer.say(f"part.{writer.way(part) if part else 'none'}", amount=amount)
        for part, amount in zip(
            (claim.rate, claim.mix), writer.amounts(claim.rate, claim.mix), strict=True
        )
    )
    key = f"paradox.{writer.way()}" if claim.paradox else "mix"
    yield writer.say(
        key, column=writer.quoted(claim.column), rate=rate, mix=mix, what=_what(writer)
    )


@ReportWriter.words
def _target_gap(claim: claims.TargetGap, writer: ReportWriter) -> Phrases:
    target, gap = writer.figures(claim.target)[0], writer.amounts(claim.gap)[0]
    goal = writer.say("target.so_far" if claim.so_far else "target.whole", target=target)
    side = "above" if claim.gap > 0 else "below" if claim.gap else "on"
    told = writer.say(f"target.{side}", gap=gap, goal=goal, what=_what(writer))
    if claim.unit and claim.left:
        pace, so_far = writer.figures(claim.pace, claim.pace_so_far)
        left = writer.language.duration(claim.left * LENGTHS.get(claim.unit, 1e6) / 1e6)
        each = writer.say(f"each.{claim.unit}")
        told = writer.say("target.pace", told=told, pace=pace, so_far=so_far, each=each, left=left)
    yield told


@ReportWriter.words
def _standing(claim: claims.Standing, writer: ReportWriter) -> Phrases:
    if claim.level:
        scale = "year" if LENGTHS[writer.periods.period] > DAY else "time"
        yield writer.say(
            f"standing.{claim.level}", what=_what(writer), season=writer.say(f"season.{scale}")
        )
        return
    change, low, high = writer.review.change or 0.0, claim.low or 0.0, claim.high or 0.0
    key = "highest" if change > max(high, 0) else "lowest" if change < min(low, 0) else "within"
    yield writer.say(f"standing.{key}", count=claim.count or 0)


@ReportWriter.words
def _picked(claim: claims.Picked, writer: ReportWriter) -> Phrases:
    clock = LENGTHS[writer.periods.period] < DAY
    first, last = (writer.moment(one, clock=clock) for one in (claim.first, claim.last))
    yield writer.say(
        "picked.text",
        does=writer.say(f"picked.{writer.aggregate}", name=writer.name),
        period=writer.say(f"period.{writer.period}"),
        time=writer.quoted(writer.review.ledger.roles.time),
        rows=writer.say("picked.rows", n=claim.rows),
        span=writer.say("time.span", start=first, end=last),
        by=claim.by and writer.say("picked.by", columns=writer.columns(claim.by)),
        left_out=claim.left_out
        and writer.say("picked.left_out", columns=writer.columns(claim.left_out)),
    )
