"""Mines rules such as "the CPU departs after each release", and judges departures by their like."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.claims.claim import plain
from narrative.claims.findings import Severity
from narrative.claims.servers.rules import AFTERMATH
from narrative.claims.watches import Consequence
from narrative.data.groups import by_key
from narrative.data.times import SECOND, instant_of
from narrative.history.feed import Feed
from narrative.noticing.servers.aftermaths import CONFIDENCE, TIMES_WORSE, Opener, openers_in
from narrative.noticing.servers.weighing import HABIT, is_significant
from narrative.planning.ranking import ALERTS_START_AT
from narrative.showing.results import MOST_WORDS_OF_INCIDENT, Fact, Incident
from narrative.telling.sightings import Sighting
from narrative.telling.sources import Sourced, WatchWriter


def with_consequences(found: Sequence[Sourced], feed: Feed, earlier_only: bool) -> list[Sourced]:
    """The metrics' incidents. One that a rule expects is a note, unless it is worse than usual."""
    unusual = (one for one in found if one.incident.severity)
    by_metric = by_key(unusual, lambda one: one.incident.subject)
    frequent = [own for own in by_metric.values() if len(own) > HABIT]
    openers, expected = openers_in(feed) if frequent else [], {}
    for own in frequent:
        for index, claim in _consequences(own, feed, openers, len(frequent), earlier_only):
            expected[id(own[index])] = _with_rule(own[index].incident, claim)
    return [one._replace(incident=expected.get(id(one), one.incident)) for one in found]


def _consequences(
    own: Sequence[Sourced], feed: Feed, openers: Sequence[Opener], tests: int, earlier_only: bool
) -> Iterator[tuple[int, Consequence]]:
    """Those of one metric's incidents that came after the message which they follow most."""
    starts, ends = np.array([[instant_of(time) for time in one.extent[1:3]] for one in own]).T
    step = round(own[0].step.total_seconds() * SECOND)
    window = AFTERMATH + 2 * step  # A value may stand for the step after its time, or before.
    chance = min(len(own) * window / feed.recorded(feed.times[0], feed.times[-1] + 1), 1)
    rules = []
    for opener in openers if step <= AFTERMATH else ():
        moments = opener.starts[(opener.starts >= own[0].first) & (opener.starts <= own[0].last)]
        nexts = starts.searchsorted(moments - step)
        followed = nexts < starts.searchsorted(moments - step + window)
        count = len({*nexts[followed].tolist()})
        usual = count > HABIT and count >= CONFIDENCE * len(moments)
        if usual and is_significant(count, len(moments), chance, tests * len(openers)):
            rules.append((count, opener.template, moments, np.where(followed, nexts, -1)))
    if not rules:
        return
    _, template, moments, nexts = max(rules, key=lambda rule: rule[0])
    # How far out each lay, how long it lasted, and how many metrics it took in
    signs = [Sighting.of(one.incident).signs for one in own]
    sizes = np.column_stack(
        [
            [max(sign.size for sign in one) for one in signs],
            ends - starts + step,
            [len(one.incident.subjects) or 1 for one in own],
        ]
    )
    for at, index in enumerate(nexts.tolist()):
        known = slice(at + 1 if earlier_only else None)
        others = sizes[np.setdiff1d(nexts[known], [-1, index])]
        if index >= 0 and len(others) >= HABIT:
            far = sizes[index] >= TIMES_WORSE * np.median(others, axis=0)
            yield (
                index,
                Consequence(
                    series=str(own[0].incident.subject),
                    after=feed.templates.names[template],
                    times=int(np.count_nonzero(nexts[known] >= 0)),
                    out_of=len(moments[known]),
                    worse=bool((far & (sizes[index] > others.max(axis=0))).any()),
                    moments=moments[known].tolist(),
                    onsets=starts.tolist(),
                    onset=int(starts[index]),
                    reach=(-step, window - step),
                ),
            )


def _with_rule(incident: Incident, claim: Consequence) -> Incident:
    writer = WatchWriter(incident.lang)
    rule, sentences = writer.sentence(writer.clause(claim)), list(incident.sentences)
    while (
        len(" ".join([incident.title, *(one.text for one in (*sentences, rule))]).split())
        > MOST_WORDS_OF_INCIDENT
        and sentences[1:]
    ):
        sentences.pop(1)
    incident = dataclasses.replace(incident, body=[[*sentences, rule]])
    if claim.worse:
        return incident
    surprise = min(incident.surprise, ALERTS_START_AT - 1)
    notes = [Fact(plain(dict(fact)) | {"severity": Severity.NOTE}) for fact in incident.facts]
    details = {**incident.details, "surprise": round(surprise, 3)}
    return dataclasses.replace(
        incident, severity=Severity.NOTE, surprise=surprise, facts=notes, own_keys=details.copy
    )
