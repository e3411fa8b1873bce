"""An overview of cases: their paths, where their time goes, rework, and what has changed."""

import functools
from collections.abc import Iterator, Sequence

from narrative.claims.claim import Usual
from narrative.claims.overviews import cases
from narrative.claims.overviews.changes import Change
from narrative.claims.overviews.person import Extent
from narrative.claims.overviews.scopes import SHARES, OverviewClaim
from narrative.language import Phrase, Phrasebook, Verbatim
from narrative.planning.planner import PARAGRAPH, Message, Section
from narrative.writing.overviews.changes import CHANGES, OverviewWriter, changed, name_labels, rate
from narrative.writing.sentences import Named

_LONGEST_PATH_TOLD = 12


class Routes(Message):
    """The commonest paths and, where none has many cases, the steps that most cases take."""


class Repeats(Message):
    """Rework of any step, and then of single steps."""


class ProcessWriter(OverviewWriter):
    """It words a `Change` as one of cases."""

    @functools.cached_property
    def say_of_cases(self) -> Phrasebook:
        return Phrasebook(self.language.code, "cases")


OUTLINE = (
    Section(cases.Stuck),
    PARAGRAPH,
    Section(Extent),
    Section((cases.Path, cases.UsualStep), arrange=lambda found: [Routes(found)]),
    PARAGRAPH,
    Section((cases.CaseDuration, cases.Wait)),
    Section(cases.Rework, arrange=lambda found: [Repeats(found)]),
    PARAGRAPH,
    Section(cases.SlowSegment),
    PARAGRAPH,
    Section(cases.LateEndings),
    *CHANGES,
)


@ProcessWriter.words
def _stuck(claim: cases.Stuck, writer: ProcessWriter) -> Iterator[Phrase]:
    name_labels(writer, claim)
    slots = {"case": Verbatim(claim.worst), "duration": _length(claim.waited, writer)}
    yield writer.say("cases.stuck", n=claim.cases, **slots, **_steps(claim, writer))


@ProcessWriter.words
def _routes(routes: Routes, writer: ProcessWriter) -> Iterator[Phrase]:
    say, language, extent = writer.say, writer.language, writer.extent
    steps = [claim for claim in routes.claims if isinstance(claim, cases.UsualStep)]
    for path in (claim for claim in routes.claims if isinstance(claim, cases.Path)):
        if path.rank > 1:
            key = "third" if path.rank == 3 else "next"
        elif path.cases == 1:
            key = "alone" if extent.cases == 1 else "unique"
        else:
            key = "scattered" if steps else "only" if extent.paths == 1 else "main"
        items: list[Phrase] = [language.quoted(label) for label in path.labels[:_LONGEST_PATH_TOLD]]
        if rest := len(path.labels) - len(items):
            items.append(say("cases.more", count=rest))
        writer.state(path)
        writer.cite(Named(path.labels))
        yield say(
            f"path.{key}",
            steps=language.listed(items, None if rest else say.text("path.then")),
            count=path.cases,
            share=writer.percent(path.share),
            all=extent.cases,
            paths=extent.paths,
        )
    if steps:
        writer.state(*steps)
        name_labels(writer, *steps)
        yield say("path.usual_steps", steps=_with_shares(steps, writer))


@ProcessWriter.words
def _duration(claim: cases.CaseDuration, writer: ProcessWriter) -> Iterator[Phrase]:
    if claim.high:
        # No amount is set against this range, so nothing limits its rounding.
        usual, far_off = Usual(low=claim.low, high=claim.high), -86400 * (1 + claim.high // 86400)
        yield writer.say(
            "cases.duration" if claim.low < claim.high else "cases.same_duration",
            median=_length(claim.median, writer),
            range=writer.duration_range(usual, far_off),
        )


@ProcessWriter.words
def _wait(claim: cases.Wait, writer: ProcessWriter) -> Iterator[Phrase]:
    writer.cite(Named(claim.labels, wait=True))
    yield writer.say(
        "cases.wait" if claim.rank == 1 else "cases.next_wait",
        **_steps(claim, writer),
        median=_length(claim.median, writer),
        times=writer.language.times(claim.count),
        share=writer.percent(claim.share),
    )


@ProcessWriter.words
def _repeats(repeats: Repeats, writer: ProcessWriter) -> Iterator[Phrase]:
    say, (overall, *steps) = writer.say, writer.stated(repeats)
    name_labels(writer, *steps)
    if not steps:
        yield say("cases.no_rework")
        return
    which = say("cases.repeated", steps=_with_shares(steps, writer))
    if len(steps) == 1:
        which = say("cases.repeated_only", steps=writer.language.quoted(steps[0].labels[0]))
    share = writer.percent(overall.share)
    yield [writer.say("cases.rework", n=overall.cases, share=share), which]


@ProcessWriter.words
def _slow_segment(claim: cases.SlowSegment, writer: ProcessWriter) -> Iterator[Phrase]:
    say, quoted = writer.say_of_cases, writer.language.quoted
    key = "slow.other" if claim.negated else "slow.value"
    values = [
        say(key, column=quoted(column.removeprefix("case:")), value=quoted(value))
        for column, value in claim.segment.items()
    ]
    yield say(
        "slow.segment",
        count=claim.cases,
        share=writer.percent(claim.share),
        values=writer.language.listed(values),
        excess=writer.percent(claim.excess),
        median=_length(claim.median, writer),
        others=_length(claim.others, writer),
    )


@ProcessWriter.words
def _late_endings(claim: cases.LateEndings, writer: ProcessWriter) -> Iterator[Phrase]:
    say = writer.say_of_cases
    ended = say("late.ended", n=claim.ended) if claim.ended else say("late.none")
    yield say(
        "late.endings", count=claim.started, date=writer.language.date(claim.time), ended=ended
    )


@ProcessWriter.words
def _change(claim: Change, writer: ProcessWriter) -> Iterator[Phrase]:
    def amount(value: float) -> Phrase:
        if claim.measure in SHARES:
            return writer.percent(value)
        if claim.measure == "arrivals":
            return writer.language.number(rate(7 * value))
        return _length(value, writer, parts=2 if abs(claim.after - claim.before) < 3 * 86400 else 1)

    if claim.labels:
        writer.cite(Named(claim.labels, wait=claim.measure == "wait"))
    state = writer.say(f"state.{claim.measure}", value=amount(claim.after), **_steps(claim, writer))
    yield changed(claim, writer, state, amount(claim.before), claim.direction)


def _steps(claim: OverviewClaim, writer: ProcessWriter) -> dict[str, Phrase]:
    return dict(zip(("step", "then"), map(writer.language.quoted, claim.labels), strict=False))


def _with_shares(steps: Sequence[cases.SomeCases], writer: ProcessWriter) -> Phrase:
    language = writer.language
    shares = ((step.labels[0], writer.percent(step.share)) for step in steps)
    return language.listed([[language.quoted(label), f"({share})"] for label, share in shares])


def _length(seconds: float, writer: ProcessWriter, parts: int = 1) -> Phrase:
    """Whole days are exact enough from ten up."""
    if writer.dates_only:
        return writer.language.counted(round(seconds / 86400, 1), "day")
    return writer.language.duration(seconds, parts=parts if seconds >= 10 * 86400 else 2)
