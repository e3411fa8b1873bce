"""A whole server's log in a few paragraphs: what is normal, what changed, and what went wrong."""

from typing import Any

import numpy as np

from narrative.claims.findings import Severity, gravest
from narrative.data.times import HOUR, SECOND
from narrative.history.timeline import grouped
from narrative.noticing.servers.changes import Change, changes
from narrative.noticing.servers.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.tallies import commonest_errors
from narrative.planning.ranking import ranked
from narrative.telling.legacy import Overview
from narrative.telling.servers.facts import Quote, ServerFact, moment
from narrative.telling.servers.sentences import Words, evidence_of
from narrative.telling.servers.stories import levels_of
from narrative.telling.servers.teller import Teller, episodes_of
from narrative.writing.sentences import Mark, Sentence

_MOST = 3  # of each kind of fact
Told = list[tuple[Sentence, dict[str, Any] | None]]


def overview_of(teller: Teller) -> Any:
    feed = teller.feed
    last = int(feed.times[feed.rows >= 0][-1])
    ends = moment(feed, feed.start), moment(feed, last)
    words = teller.words([], None, *ends)
    episodes = ranked(episodes_of(teller.found))
    parts = [
        [*_size(teller, words, last), *_common(teller, words), *_jobs(teller, words)],
        [*_errors(feed, words), *(_change(teller, words, one) for one in changes(feed)[:_MOST])],
    ]
    alerts = sum(episode.severity is Severity.ALERT for episode in episodes)
    counts = [(alerts, "alert"), (len(episodes) - alerts, "note")]
    listed = words.language.listed([words.counted(n, noun) for n, noun in counts if n])
    opening = teller.short_history(words, last)
    doubts = teller.doubts(feed.start, feed.end + 1)
    if episodes or (doubts.allow_calm and not opening):
        key = "overview.incidents" if episodes else "overview.no_incident"
        opening.append(words.sentence(words.say(key, counts=listed)))
    parts.append([(sentence, None) for sentence in (*doubts.told(words, feed), *opening)])
    for episode in episodes[:_MOST]:
        for one in sorted(ranked(episode.found, 2), key=lambda one: one.fact.start):
            fact = teller.fact(one)
            parts[-1].append((words.fact(fact)[0], _labelled(fact)))
    still = (one.severity for one in teller.found if not one.fact.over)
    return Overview(
        title=teller.title(words, words.say("title.overview")),
        subject=None,
        body=tuple(tuple(sentence for sentence, _ in part) for part in parts if part),
        facts=tuple(fact for part in parts for _, fact in part if fact),
        lang=teller.lang,
        charts=teller.chart(feed.start, feed.end + 1),
        severity=gravest(still),
    )


def _fact(kind: str, labels: list[str], **figures: Any) -> dict[str, Any]:
    return {"kind": kind, "labels": labels, **figures}


def _labelled(fact: ServerFact) -> dict[str, Any]:
    return fact.to_json() | {"labels": [fact.label] if fact.label else []}


def _size(teller: Teller, words: Words, last: int) -> Told:
    feed, log = teller.feed, teller.feed.log
    kinds = int(np.count_nonzero(np.bincount(log.labels)))
    lines = int(feed.counts[feed.rows >= 0].sum())
    size = words.say(
        "overview.size",
        when=words.when(moment(feed, feed.start), moment(feed, last)),
        lines=words.counted(lines, "line"),
        kinds=words.counted(kinds, "kind"),
    )
    told: Told = [
        (words.sentence(size), _fact("size", [], lines=lines, templates=kinds)),
        *((one, None) for one in levels_of(teller, words, feed.start, feed.end + 1)),
    ]
    days, hours = np.divmod(log.starts.view(np.int64) // HOUR, 24)
    cells = feed.days.searchsorted(days) * 24 + hours
    # The median day, so that one burst does not pass for a habit.
    typical = np.median(np.bincount(cells, minlength=len(feed.days) * 24).reshape(-1, 24), axis=0)
    hour = int(typical.argmax())
    share = float(np.mean(hours == hour))
    if last - feed.start >= ENOUGH_HISTORY and typical.max() >= 1.5 * typical.mean() + 3:
        start, end = (np.datetime64(h, "h").item() for h in (hour, hour + 1))
        times = {"start": start, "end": end}
        slots = {name: words.language.time(time, short=True) for name, time in times.items()}
        busiest = words.say("overview.busiest", share=words.percent(share), **slots)
        told.append((words.sentence(busiest), _fact("habit", [], hour=hour, share=share)))
    return told


def _common(teller: Teller, words: Words) -> Told:
    feed = teller.feed
    own = np.flatnonzero((feed.rows >= 0) & feed.heeded)
    groups = sorted(
        grouped(feed.templates.codes[own], 2), key=lambda group: -feed.counts[own[group[1]]].sum()
    )
    told: Told = []
    for rank, (template, indices) in enumerate(groups[:_MOST]):
        label, count = feed.templates.names[template], int(feed.counts[own[indices]].sum())
        share = count / int(feed.counts[feed.rows >= 0].sum())
        quote = Quote.of(feed, int(own[indices[0]]))
        key = f"overview.common.{('first', 'second', 'third')[rank]}"
        common = words.say(key, label=words.language.quoted(label), share=words.percent(share))
        fact = _fact("habit", [label], count=count, share=share)
        told.append((words.sentence(common), fact | (quote.to_json() if quote else {})))
    return told


def _jobs(teller: Teller, words: Words) -> Told:
    feed = teller.feed
    told: Told = []
    # A job often writes several lines at once, and one of them is enough.
    distinct = {(job.period, int(feed.times[job.positions[0]]) // HOUR): job for job in teller.jobs}
    for job in sorted(distinct.values(), key=lambda job: -job.period)[:_MOST]:
        if quote := Quote.of(feed, int(job.positions[feed.rows[job.positions].argmax()])):
            seconds = job.period / SECOND
            regular = words.say(
                "overview.job", every=words.every(seconds), quote=words.quote(quote)
            )
            fact = _fact("habit", [feed.templates.names[job.template]], every=seconds)
            told.append((words.sentence(regular), fact | quote.to_json()))
    return told


def _errors(feed: Feed, words: Words) -> Told:
    told: Told = []
    for rank, one in enumerate(commonest_errors(feed, feed.start, feed.end + 1, [])):
        fact = ServerFact.of(feed, one)
        lines = words.lines_like(fact.sign.count, fact.quote)
        errors = words.say("overview.errors.also" if rank else "overview.errors.first", lines=lines)
        told.append(
            (words.sentence(errors, evidence=evidence_of(fact, words)[:1]), _labelled(fact))
        )
    return told


def _change(teller: Teller, words: Words, change: Change) -> tuple[Sentence, dict[str, Any]]:
    labels = [] if change.template is None else [teller.feed.templates.names[change.template]]
    figure = words.language.number if labels else words.percent
    since = moment(teller.feed, change.since)
    changed = words.say(
        "overview.change.lines" if labels else "overview.change.share",
        label=words.language.quoted("".join(labels)),
        before=figure(change.before),
        after=figure(change.after),
        days=words.language.number(change.days),
        date=words.date(since),
    )
    figures = {"before": change.before, "after": change.after, "since": since.isoformat()}
    return words.sentence(changed, evidence=[Mark(since)]), _fact("change", labels, **figures)
