"""User B's 24 November 2012, against the paper's Figures 2, 4, 6 and 7."""

import numpy as np
import pytest

import narrative
from narrative.domains.associations import Association
from narrative.history.timeline import Span
from narrative.mining import Candidates, RuleType
from narrative.planning.mentions import Relation
from narrative.telling.topic import tell
from tests.narrative_tests.logs import accounts, mentions_of, passages_of


@pytest.fixture(scope="module")
def log(shared_data):
    return narrative.read_log(shared_data / "adl/OrdonezB_ADLs.txt")


@pytest.fixture(scope="module")
def account(log):
    return paper_account(log)


def paper_account(log, **options):
    (account,) = accounts(log, domain="adl", preset="paper", day="2012-11-24", **options)
    return account


def clock(mention):
    return f"{mention.claim.start:%H:%M}"


@pytest.mark.parametrize(
    ("rule", "counts", "confidence", "p_value"),
    [
        ("Sleeping(p-1) ← Breakfast", (5, 29, 22, 492), 0.227, 0.010),
        ("Showering(p-2) → Grooming", (7, 11, 113, 491), 0.636, 0.015),
        ("Grooming(p-2), Toileting(p-1) → Grooming", (15, 26, 113, 491), 0.577, 0.0013),
        ("H11 → Grooming", (24, 36, 113, 493), 0.667, 4.8e-6),
        ("H10 → Toileting", (23, 63, 93, 493), 0.365, 0.0024),
        ("Toileting(p-1), H10 ↛ Spare_Time/TV", (1, 23, 115, 492), 0.043, 0.029),
    ],
)
def test_rules(log, rule, counts, confidence, p_value):
    found = {str(one): one for one in narrative.mine(log).rules(preset="paper")}[rule]
    assert (found.joint, found.left, found.right, found.total) == counts
    assert (round(found.confidence, 3), float(f"{found.p_value:.2g}")) == (confidence, p_value)


@pytest.mark.parametrize(
    ("time", "kind", "counts", "p_value"),
    [
        ("11:39", RuleType.HOUR, (13, 36), 0.075),
        ("10:17", RuleType.HOUR, (10, 63), 0.75),
        ("10:19", RuleType.PREVIOUS_AND_HOUR, (1, 13), 0.19),
    ],
)
def test_plain_counting_finds_no_such_hourly_rules(log, time, kind, counts, p_value):
    routine = narrative.mine(log)
    place = np.flatnonzero(log.starts == np.datetime64(f"2012-11-24T{time}"))
    span = Span.whole(0, len(log))
    events = routine.timeline
    judged = Candidates(routine.counts.tally(events, place, events.label[place], span))
    p = judged.p_expected if kind is RuleType.HOUR else judged.p_unexpected
    assert (judged.tallies.joint[kind, 0], judged.tallies.left[kind, 0]) == counts
    assert float(f"{p[kind, 0]:.2g}") == p_value


def test_figure_2(account):
    network = account.chapter.network(account.chapter.positions)
    # Between two events, the figure draws the most significant rule alone.
    by_p_value = sorted((e for e in network.edges if e.rule), key=lambda e: -e.rule.p_value)
    drawn = {tuple(sorted((e.source, e.target))): e.probability for e in by_p_value}
    arrows = [drawn[pair] for pair in sorted(drawn)]
    printed = [23, 4, 45, 91, 64, 51, 37, 58, 58, 45, 51, 37, 37, 64, 45, 51]
    assert account.frame.events == 30
    assert arrows == pytest.approx([p / 100 for p in printed], abs=0.007)
    hourly = [round(joint / left, 2) for joint, left in network.hourly.values()]
    assert hourly[:3] + hourly[-4:] == [0.33, 0.33, 0.37, 0.87, 0.74, 0.44, 0.45]
    derived = {edge.association for edge in network.edges if edge.probability is None}
    assert derived == {Association.REPETITION, Association.CONJUNCTION}


def test_selections(log):
    def times(threshold):
        return [
            f"{one.claim.start:%H:%M}" for one in paper_account(log, threshold=threshold).findings
        ]

    assert " ".join(times(0.2)) == "10:17 10:19 11:30"
    assert " ".join(times(0.3)) == "00:33 10:04 10:17 10:19 11:30 12:01 12:09 14:36 23:21"
    assert len(times(0.4)) == 18


def test_figure_7s_paragraphs_and_sentences(account):
    assert [
        "".join(" " + clock(m) if m.carries_on else "|" + clock(m) for m in passage.mentions).split(
            "|"
        )[1:]
        for passage in passages_of(account)
    ] == [
        ["00:33 10:04", "10:17 10:19"],
        ["11:30", "12:01", "12:09"],
        ["14:36"],
        ["23:21"],
        ["01:50"],
    ]
    assert len(tell(account).paragraphs) == 5


def test_figure_6s_links_and_the_references_back(account):
    story, links = tell(account), {clock(m): m.link for m in mentions_of(account)[1:]}
    assert " ".join(f"{clock(link.parent)}>{time}" for time, link in links.items()) == (
        "00:33>10:04 10:04>10:17 10:17>10:19 10:17>11:30 11:30>12:01 10:04>12:09 12:09>14:36 "
        "12:09>23:21 23:21>01:50"
    )
    assert links["10:19"].relations == (Relation.SEQUENCE, Relation.CONTRAST)
    assert [time for time, link in links.items() if link.refers_back] == ["11:30", "12:09", "23:21"]
    assert [fact.label for fact in story.facts if fact.kind == "instead"] == ["Grooming"]
    assert "instead of grooming" in story.paragraphs[0]
    assert all(words in story.paragraphs[1] for words in ("10:17 AM", "10:04 AM breakfast"))
    assert "12:09 PM snack" in story.paragraphs[3]


@pytest.mark.parametrize(("user", "days"), [("A", 13), ("B", 20)])
def test_days_by_the_papers_rule(shared_data, user, days):
    log = narrative.read_log(shared_data / f"adl/Ordonez{user}_ADLs.txt")
    assert len(narrative.narrate(log, domain="adl", preset="paper")) == days
