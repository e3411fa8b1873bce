"""The words for each sign in a server's log. The first sentence of each can stand alone."""

import itertools
from collections.abc import Iterator

from narrative.claims.servers import requests, rules, signs
from narrative.claims.servers.lines import Lines
from narrative.data.log import Level
from narrative.data.times import SECOND
from narrative.history.feed import ENOUGH_HISTORY
from narrative.language import Phrase
from narrative.noticing.servers.weighing import HABIT
from narrative.writing.servers.terms import ServerWriter


def _basis(claim: Lines) -> str:
    """What a sign is set against."""
    if claim.feed.history(claim.start) >= ENOUGH_HISTORY:
        return "usual"
    return "before" if claim.feed.earlier_only else "rest"


@ServerWriter.words
def _burst(claim: signs.Burst, writer: ServerWriter) -> Iterator[Phrase]:
    say = writer.say
    if claim.template is None:
        lines = writer.counted(claim.amount, "error" if claim.level >= Level.ERROR else "line")
        if claim.quote:
            lines = say("lines.mixed", lines=lines, quote=writer.quote(claim.quote))
    else:
        lines = writer.lines_like(claim)
    yield say("burst.came", when=writer.when(claim), lines=lines)
    pace = say("burst.rate", rate=writer.rate(claim.pace))
    if (seconds := (claim.end - claim.start) // SECOND) < 60:
        pace = say("burst.within", duration=writer.language.duration(seconds + 1))
    usual: Phrase = None
    if claim.new or claim.usual == 0:
        usual = say("burst.new" if claim.new else f"burst.none.{_basis(claim)}")
    elif claim.usual:
        usual = say(f"burst.against.{_basis(claim)}", rate=writer.rate(claim.usual, claim.pace))
    yield [pace, usual and [",", usual]]
    yield _values(claim, writer)


def _values(claim: signs.Crowd, writer: ServerWriter) -> Phrase:
    language, parts = writer.language, []
    for count, values in itertools.groupby(claim.values, key=claim.values.__getitem__):
        listed = language.listed([language.quoted(value) for value in values])
        key = "values.all" if count == claim.amount else "values.some"
        parts.append(writer.say(key, n=count, value=listed))
    return language.listed(parts) if parts else None


@ServerWriter.words
def _rare_lines(claim: signs.RareLines, writer: ServerWriter) -> Iterator[Phrase]:
    lines = writer.lines_like(claim)
    if claim.new and claim.quote and claim.amount == 1 and writer.noun(claim) == "line":
        lines = writer.quote(claim.quote)
    key = "lines.new" if claim.new else "lines.came"
    yield writer.say(key, when=writer.when(claim), lines=lines)
    if claim.other_days >= HABIT:
        yield writer.say("lines.often", n=claim.other_days)


@ServerWriter.words
def _share(claim: signs.ErrorShare, writer: ServerWriter) -> Iterator[Phrase]:
    say, basis = writer.say, "most" if claim.at_most else _basis(claim)
    yield say(
        "share.rose",
        when=writer.when(claim),
        share=writer.percent(claim.share),
        errors=claim.amount,
        lines=claim.total,
        usual=say(f"share.against.{basis}", share=writer.percent(claim.usual_share)),
    )
    if claim.quote and not claim.repeats_others:
        yield say("share.commonest", quote=writer.quote(claim.quote))
    yield _values(claim, writer)


@ServerWriter.words
def _missed(claim: signs.MissedRuns, writer: ServerWriter) -> Iterator[Phrase]:
    yield writer.say(
        "missed.once" if claim.amount == 1 else "missed.several",
        when=writer.when(claim),
        every=writer.every(claim.every),
        times=writer.language.times(claim.amount),
        label=writer.label(claim.label),
    )
    if claim.quote:
        when = writer.dates.on(writer.time_of(claim.quote))
        yield writer.say("missed.last", when=when, place=writer.place(claim.quote))


@ServerWriter.words
def _silence(claim: signs.Silence, writer: ServerWriter) -> Iterator[Phrase]:
    say = writer.say
    key = "silence.whole" if claim.template is None else "silence.one"
    label = writer.label(claim.label)
    if isinstance(claim, signs.SilentOrigin):
        key, label = "silence.origin", say(f"origin.{claim.origin}", name=writer.label(claim.name))
    if claim.over:
        when = writer.when(claim)
    else:
        key, when = f"{key}_still", writer.dates.after_preposition(claim.feed.moment(claim.start))
    duration = writer.language.duration((claim.end - claim.start) / SECOND)
    silent = say(key, when=when, duration=duration, label=label)
    usual = say("silence.usual", lines=writer.counted(int(claim.usual_lines or 0), "line"))
    yield [silent, [",", usual] if claim.usual_lines else None]
    if claim.quote:
        yield say("silence.last", quote=writer.quote(claim.quote))


@ServerWriter.words
def _unserved(claim: requests.Unserved, writer: ServerWriter) -> Iterator[Phrase]:
    duration = writer.language.duration(max((claim.end - claim.start) / SECOND, 1))
    yield writer.say("unserved", when=writer.when(claim), duration=duration, n=claim.amount)
    if claim.quote:
        key = "abandoned" if requests.are_abandoned(claim) else "share.commonest"
        yield writer.say(key, quote=writer.quote(claim.quote))


@ServerWriter.words
def _slow(claim: requests.Slow, writer: ServerWriter) -> Iterator[Phrase]:
    lines = writer.counted(claim.amount, "request")
    if claim.template is not None:
        lines = writer.lines_like(claim)
    took, usual = (
        writer.language.number(float(f"{one:.2g}")) for one in (claim.took, claim.usual_took)
    )
    key = "slow.seconds" if claim.unit else "slow.no_unit"
    yield writer.say(key, when=writer.when(claim), lines=lines, took=took, usual=usual)
    if claim.template is None and claim.quote:
        yield writer.say("share.commonest", quote=writer.quote(claim.quote))


@ServerWriter.words
def _late_login(claim: requests.LateLogin, writer: ServerWriter) -> Iterator[Phrase]:
    assert claim.quote
    yield writer.say(
        "login",
        when=writer.when(claim),
        value=writer.language.quoted(claim.value),
        n=claim.failures,
        quote=writer.quote(claim.quote),
    )


@ServerWriter.words
def _broken_rule(claim: rules.BrokenRule, writer: ServerWriter) -> Iterator[Phrase]:
    assert claim.quote
    yield writer.say(
        "rule.broken",
        n=claim.amount,
        when=writer.when(claim),
        quote=writer.quote(claim.quote),
        expected=writer.label(claim.expected),
        times=claim.times,
        out_of=claim.out_of,
    )


@ServerWriter.words
def _aftermath(claim: rules.Aftermath, writer: ServerWriter) -> Iterator[Phrase]:
    yield writer.say(
        "rule.followed",
        when=writer.when(claim),
        lines=writer.lines_like(claim),
        after=writer.label(claim.after),
        times=claim.times,
        out_of=claim.out_of,
    )
    yield writer.say("rule.worse" if claim.worse else "rule.usual", n=round(claim.usual_lines))
