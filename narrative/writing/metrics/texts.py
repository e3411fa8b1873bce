"""The whole text of a period or of an incident: its figure, its facts, and how they stand."""

from collections.abc import Iterator, Sequence

from narrative.data.times import DAY, SECOND
from narrative.language import Phrase, Verbatim
from narrative.planning.metric_accounts import Account, Figure
from narrative.writing.metrics import facts
from narrative.writing.metrics.voice import NAMELESS, Voice
from narrative.writing.sentences import Sentence

MOST_NAMED = 5
_VERBS = {"sum": "total", "rate": "count_up"}


def period_text(
    account: Account, lang: str, name: str | None, heading: str | None
) -> tuple[str, list[Sentence]]:
    """The title and the sentences. `heading` stands for a series with no name worth telling."""
    assert account.calendar is not None
    voice = Voice(account, lang, name)
    when = voice.period(account.calendar, account.start, "title")
    title = voice.language.phrase(Verbatim(_called(account, name, heading)), ":", when)
    figures = account.figures
    told = [voice.sentence(_figure(voice, figures))] if "own" in figures else []
    told += [facts.sentence(voice, one) for one in account.told]
    return title, told + [voice.sentence(note) for note in _notes(voice, bool(told))]


def incident_text(
    accounts: Sequence[Account], lang: str, name: str | None, heading: str | None
) -> tuple[str, list[list[Sentence]]]:
    """The title, and a paragraph for each of the metrics that broke together."""
    voice = Voice(min(accounts, key=lambda one: one.start), lang, name)
    names = list(dict.fromkeys(_called(one, name, heading) for one in accounts))
    start = voice.readings.moment(voice.account.start)
    when: Phrase = voice.language.date(start, voice.resolution, weekday=True)
    title = voice.language.phrase(_listed(voice, [Verbatim(one) for one in names]), ":", when)
    paragraphs = []
    if not voice.account.found:
        title = voice.language.phrase(Verbatim(names[0]), ":", voice.say("note.unjudged"))
        short = [voice.say("note.short_history")] * (voice.account.short_history is not None)
        return title, [[voice.sentence(one) for one in (*short, *_doubts(voice))]]
    if len(names) > 1:
        quoted = _listed(voice, [voice.language.quoted(one) for one in names])
        paragraphs.append([voice.sentence(voice.say("note.together", names=quoted))])
    for account in accounts[:MOST_NAMED]:
        voice = Voice(account, lang, name)
        voice.titled = start.date()
        told = [facts.sentence(voice, one) for one in account.told]
        paragraphs.append(told + [voice.sentence(one) for one in _ending(voice)])
    return title, paragraphs


def _called(account: Account, name: str | None, heading: str | None) -> str:
    own = account.metric.name
    return name or (heading if heading and NAMELESS.fullmatch(own) else own)


def _listed(voice: Voice, names: Sequence[Phrase]) -> Phrase:
    if (more := len(names) - MOST_NAMED) > 1:
        names = [*names[:MOST_NAMED], voice.say("note.others", count=voice.language.number(more))]
    return voice.language.listed(names)


def _figure(voice: Voice, figures: dict[str, Figure]) -> Phrase:
    """The total or the mean, against the period before and the year before."""
    account, readings, say, own = voice.account, voice.readings, voice.say, figures["own"]
    assert account.calendar is not None
    voice.begin(one.value for one in figures.values())
    period, partial = account.calendar.period, account.until < account.end
    verb = _VERBS.get(readings.measure, "average")
    # Totals of more or fewer values do not compare, so each then says how many it has.
    uneven = {
        key: verb == "total"
        and readings.even
        and abs(one.values / one.length - own.values / own.length) * own.length
        > max(0.02 * own.values, 0.5 if own.length == one.length else own.values / 8)
        for key, one in figures.items()
    }

    def quoted(one: Figure, counted: bool) -> Phrase:
        count = say(
            "figure.count" + "_one" * (one.values == 1), count=voice.language.number(one.values)
        )
        return [voice.figure(one.value), count if counted else None]

    amount = quoted(own, any(uneven.values()))
    if verb == "average":
        amount = say("mean", value=voice.level(own.value, account.start, account.until))
        amount = [amount, None if readings.even else [",", say("figure.weighted")]]
    else:
        voice.draw(own.value, account.start, account.until, total=True)
    clause = voice.clause(verb, say("by", value=amount) if verb == "count_up" else amount)
    years = "figure.same_weekday" if period == "day" else "figure.year"
    others: list[Phrase] = []
    for key, words in (("previous", f"period.{period}.before"), ("year", years)):
        if (other := figures.get(key)) is None:
            continue
        then = say("figure.same_part", period=say(words)) if partial else say(words)
        if key == "previous":
            start = int(account.calendar.start_of(account.number - 1))
            voice.draw(other.value, start, start + other.length, verb != "average")
        else:
            voice.draw(other.value, account.start, account.until, verb != "average", say(words))
        change = None if uneven[key] else facts.share(voice, own.value, other.value)
        side = "above" if own.value > other.value else "below"
        if change is None or abs(own.value / other.value - 1) <= 0.005:
            side = "against"
        others.append(
            say(f"figure.{side}", share=change, period=then, value=quoted(other, uneven[key]))
        )
    opening = [say("figure.so_far"), ","] if partial and account.metric.now is not None else None
    return [opening, clause, ",", voice.language.listed(others)]


def _notes(voice: Voice, said: bool) -> Iterator[Phrase]:
    """What is said of a period as a whole."""
    account, readings, say = voice.account, voice.readings, voice.say
    assert account.calendar is not None
    values, last = readings.weighed(account.start, account.end)[0], readings.last
    waiting = account.metric.unfinished
    waiting = waiting if waiting and account.start <= waiting.time < account.end else None
    doubted = account.unread or account.later
    if not (said or waiting or doubted):
        yield say("note.empty")
    if account.short_history is not None:
        yield say("note.short_history")
    elif len(values) and account.judged and not (account.found or doubted):
        partial = account.recorded_from is not None or account.until < account.end
        yield say(
            "note.ordinary_in_part" if partial else f"period.{account.calendar.period}.ordinary"
        )
    if len(values) > 1 and not (account.found or account.unread) and readings.measure != "angle":
        voice.begin((values.min(), values.max()))
        yield voice.clause(
            "stay", voice.bounds(values.min(), values.max(), account.start, account.until)
        )
    yield from _besides(voice)
    yield from _doubts(voice)
    if account.recorded_from is not None:
        voice.begin((), [account.recorded_from])
        yield say("note.recorded_from", when=voice.on(account.recorded_from))
    if waiting:
        voice.begin([waiting.value], [waiting.time])
        yield say("note.unfinished", value=voice.point(waiting), when=voice.on(waiting.time))
    elif (
        len(values)
        and account.until < account.end
        and not doubted
        and not any(one.fact.label == "gap" and not one.fact.over for one in account.found)
    ):
        voice.begin((), [last])
        yield say("note.recorded_until", when=voice.on(last))


def _doubts(voice: Voice) -> Iterator[Phrase]:
    account = voice.account
    for reason, count in (("unread", account.unread), ("later", account.later)):
        if count:
            voice.begin((), [now := account.metric.now or voice.readings.last])
            slots = {"count": voice.language.number(count), "now": voice.noun(now)}
            yield voice.say(f"note.{reason}" + "_one" * (count == 1), **slots)


def _besides(voice: Voice) -> Iterator[Phrase]:
    account = voice.account
    if names := [voice.language.quoted(name) for name in account.alongside]:
        yield voice.say("note.alongside" + "_one" * (len(names) == 1), names=_listed(voice, names))
    if untold := len(account.found) - len(account.told):
        yield voice.say("note.untold" + "_one" * (untold == 1), count=str(untold))


def _ending(voice: Voice) -> Iterator[Phrase]:
    """Whether an incident is over."""
    account, last = voice.account, voice.readings.last
    labels = [one.fact.label.split()[0] for one in account.found]
    yield from _besides(voice)
    voice.begin((), [last])
    if not account.over:
        if labels != ["gap"]:
            yield voice.say("note.not_over", when=voice.on(last))
    elif lasted := max(one.fact.lasted or 0 for one in account.found):
        days = voice.language.duration(lasted // DAY * DAY / SECOND or lasted / SECOND, parts=1)
        yield voice.say("note.new_normal", length=days)
    elif "shift" in labels:
        return
    elif voice.dated or set(labels) <= {"spike", "drop", "trend", "highest", "lowest"}:
        yield voice.say("note.over")
    else:
        length = voice.language.duration((account.end - account.start) / SECOND)
        yield voice.say("note.lasted", length=length)
