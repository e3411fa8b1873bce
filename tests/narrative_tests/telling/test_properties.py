"""Over random logs and every way of telling them, each fact is checked against the log itself."""

import itertools
import json
import re
import types

import numpy as np
import pytest

import narrative
from narrative.data.calendar import PeriodKind
from narrative.planning.mentions import Relation
from narrative.telling.topic import tell
from tests.narrative_tests.logs import accounts, mentions_of, random_log

WAYS = [
    {"domain": "adl"},
    {"domain": "adl", "threshold": 0.4},
    {"domain": "adl", "preset": "paper"},
    {"domain": "adl", "period": "week", "threshold": 0.2},
    {"preset": "paper", "threshold": 0.5},
    {"day_start": 5, "earlier_only": True, "threshold": 0.3},
    {"period": "case", "threshold": 0.3},
]


OPTIONAL = "drift labels without day night late last_start total oddity rows"


def story_of(account):
    """The result and its plan, where a fact has every key."""
    result, unset = tell(account), dict.fromkeys(OPTIONAL.split()) | {"repeats": 1}
    return types.SimpleNamespace(
        result=result,
        subject=result.subject,
        facts=[types.SimpleNamespace(**unset | fact) for fact in result.facts],
        chapter=account.chapter,
        rows=account.chapter.rows,
        mentions=mentions_of(account),
    )


@pytest.fixture(scope="module", params=range(42))
def told(request):
    way = WAYS[request.param % len(WAYS)]
    subjects = 12 if way.get("period") == "case" else 1 + request.param % 3 // 2
    log = random_log(request.param, subjects=subjects)
    return log, way, [story_of(account) for account in accounts(log, **way)]


def own_rows(log, story, label):
    """The period's events with a label, without the sleep that belongs to the next one."""
    chapter = story.chapter
    closes = chapter.comparison.periods.closes[chapter.indices[-1]] and not chapter.stretch
    return [row for row in story.rows[: len(story.rows) - closes] if log.label(row) == label]


def between(log, story, label, start, end, *, strictly=False):
    start, end = np.datetime64(start), np.datetime64(end)
    inside = (log.starts > start) & (log.starts < end)
    rows = np.flatnonzero(inside if strictly else inside | np.isin(log.starts, [start, end]))
    return [row for row in rows if (log.label(row), log.subject(row)) == (label, story.subject)]


def meals(log, rows):
    """How many of the rows start over half an hour after all before them have ended."""
    over = np.fmax.accumulate(np.fmax(log.starts[rows], log.ends[rows]))
    return 1 + np.sum(log.starts[rows][1:] - over[:-1] > np.timedelta64(30, "m"))


def test_facts_are_in_the_log(told):
    log, way, stories = told
    for story, fact in ((one, fact) for one in stories for fact in one.facts):
        assert 0 <= fact.probability <= 1
        assert fact.drift or re.search(r"\d", fact.reason)
        if fact.start is None:
            for label in (fact.labels or [fact.label]) * (fact.kind == "missing"):
                if fact.without:
                    assert not len(between(log, story, label, *fact.without, strictly=True))
                elif fact.day is None:
                    assert not own_rows(log, story, label)
            continue
        if fact.kind == "wait":
            assert len(between(log, story, fact.label, fact.end, fact.end))
            assert fact.amount == (fact.end - fact.start).total_seconds() > fact.usual.high
            continue
        if fact.kind == "silence":
            inside = (log.starts > np.datetime64(fact.start)) & (
                log.starts < np.datetime64(fact.end)
            )
            assert story.subject not in map(log.subject, np.flatnonzero(inside))
            assert fact.amount == (fact.end - fact.start).total_seconds() > fact.usual.high
            continue
        if fact.night or fact.late:  # It may be the night that closes the period.
            rows = between(log, story, fact.label, fact.start, fact.last_start or fact.start)
            total = log.durations[rows].sum() if fact.kind == "duration" else len(rows)
            assert fact.late or fact.amount <= total
            assert len(rows) >= fact.repeats
            continue
        rows = [row for row in story.rows if log.label(row) == fact.label]
        starts = log.starts[rows]
        assert all(log.subject(row) == story.subject for row in rows)
        assert np.datetime64(fact.start) in starts
        assert fact.end is None or np.datetime64(fact.end) in log.ends[rows]
        if fact.kind == "count" and fact.day is None:
            own = own_rows(log, story, fact.label)
            assert (fact.rows or fact.amount) == len(own)
            joins = "domain" in way and fact.label in ("Breakfast", "Snack")
            assert fact.amount == (meals(log, own) if joins else len(own))
        elif fact.total and fact.day is None:
            assert fact.amount == log.durations[own_rows(log, story, fact.label)].sum()
        elif fact.kind == "duration" and not fact.total:
            assert fact.amount == (fact.end - fact.start).total_seconds()
        elif fact.kind == "event" and fact.repeats > 1:
            first, last = np.datetime64(fact.start), np.datetime64(fact.last_start)
            assert np.sum((first < starts) & (starts < last)) + 2 <= (fact.rows or fact.repeats)
            assert (
                fact.repeats
                <= (fact.rows or fact.repeats)
                <= np.sum((first <= starts) & (starts <= last))
            )
        if fact.kind != "event":
            assert not fact.usual.low <= fact.amount <= fact.usual.high
        if fact.oddity == "new":
            assert fact.seen[0] == 0


def test_the_thread_is_a_tree_that_introduces_each_event_once(told):
    log, way, stories = told
    for story in stories:
        mentions = story.mentions
        for place, mention in enumerate(mentions):
            opens = not place or mentions[place - 1].alerts  # Alerts stand outside the thread.
            assert (mention.link is None) == opens
            assert opens or mention.link.parent.claim in [m.claim for m in mentions[:place]]
        events = [(f.label, f.start) for f in story.facts if f.kind == "event"]
        logged = [(log.label(row), log.starts[row].item()) for row in story.rows]
        events = [e for e in events if e not in [(f.label, f.start) for f in story.facts if f.late]]
        assert all(events.count(event) <= logged.count(event) for event in events)
        if "preset" in way and logged:
            assert (events[0], events[-1]) == (logged[0], logged[-1])
            assert len(events) == len(mentions)


def test_then_and_again_never_join_events_out_of_order(told):
    for mention in (m for story in told[2] for m in story.mentions if m.link):
        parent, relations = mention.link.parent.claim, mention.link.relations
        if Relation.SEQUENCE in relations or Relation.REPETITION in relations:
            assert parent.start < mention.claim.start
            assert parent.role != "waking" or parent.end <= mention.claim.start
        if Relation.REPETITION in relations:
            assert parent.label == mention.claim.label


def test_a_sentence_follows_the_thread(told):
    for before, after in (pair for one in told[2] for pair in itertools.pairwise(one.mentions)):
        assert not after.carries_on or after.link.parent.claim is before.claim


def test_every_time_in_the_text_is_in_the_log(told):
    log, _, stories = told
    times = np.concatenate([log.starts, log.ends[~np.isnat(log.ends)]]).tolist()
    known = {f"{time:%I:%M %p}".lstrip("0") for time in times}
    for story in stories:
        text = re.sub(r"\(usually [^)]*\)", "", " ".join(story.result.paragraphs))
        assert set(re.findall(r"\d+:\d\d [AP]M", text)) <= known


def test_both_languages_state_the_same_facts(told):
    log, way, stories = told
    for english, french in zip(
        [one.result for one in stories], narrative.narrate(log, lang="fr", **way), strict=True
    ):
        assert french.text != english.text
        assert json.dumps(french.to_dict() | {"text": "", "sentences": ""}) == json.dumps(
            english.to_dict() | {"text": "", "sentences": ""}
        )


def test_periods_leave_no_event_out(told):
    log, way, stories = told
    rows = [row for story in stories for row in story.rows]
    if "preset" not in way or "domain" not in way:
        assert set(rows) == set(range(len(log)))
    if all(story.result.details["period"] is not PeriodKind.SLEEP for story in stories):
        assert len(rows) == len(set(rows))
