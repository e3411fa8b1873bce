import collections
import itertools

import numpy as np
import pytest
from scipy import stats

import narrative
from narrative.data.times import HOUR
from narrative.history.timeline import Span, Timeline
from narrative.mining import Candidates, Counts, RuleType
from narrative.mining.binomial import probability_between
from narrative.mining.counting import LAGS, Occurrences
from tests.narrative_tests.logs import log_of, random_log


@pytest.mark.parametrize("trials", [1, 7, 493, 10**4, 10**6, 50_000_000])
def test_both_tails_equal_scipys(trials):
    rng = np.random.default_rng(trials)
    chance = 10 ** rng.uniform(-7, -0.001, 400)
    spread = np.sqrt(trials * chance * (1 - chance)) + 1
    k = np.clip(np.rint(trials * chance + rng.normal(0, 8, 400) * spread), 0, trials)
    lower, upper = stats.binom.cdf(k, trials, chance), stats.binom.sf(k - 1, trials, chance)
    close = {"rtol": 1e-8 if trials <= 10**6 else 1e-6, "atol": 1e-290}
    np.testing.assert_allclose(probability_between(0, k, trials, chance), lower, **close)
    np.testing.assert_allclose(probability_between(k, trials, trials, chance), upper, **close)


def test_certain_outcomes_and_empty_ranges():
    low, high, trials, chance = np.array(
        [(0, 0, 5, 0), (1, 5, 5, 0), (5, 5, 5, 1), (0, 4, 5, 1), (0, 0, 0, 0.5), (3, 2, 5, 0.5)]
    ).T
    assert probability_between(low, high, trials, chance).tolist() == [1, 0, 1, 0, 1, 0]


def instances(timeline, kind, skipped=range(0)):
    """(position, left side, label), by a plain loop."""
    for first, stop in itertools.pairwise(timeline.bounds):
        for p in range(first + max(LAGS[kind], default=0), stop):
            if not any(q in skipped for q in range(p - max(LAGS[kind], default=0), p + 1)):
                hour = timeline.start[p] // HOUR % 24 if kind >= RuleType.HOUR else None
                yield p, (*(timeline.label[p - lag] for lag in LAGS[kind]), hour), timeline.label[p]


@pytest.mark.parametrize("seed", range(12))
def test_counts_with_a_stretch_held_out_equal_a_plain_loops(seed):
    timeline = Timeline.of(random_log(seed, subjects=1 + seed % 3))
    skip, resume = sorted(np.random.default_rng(seed).integers(len(timeline) + 1, size=2))
    span, positions = Span(0, skip, resume, len(timeline)), np.arange(len(timeline))
    tallies = Counts(timeline).tally(timeline, positions, timeline.label, span)
    for kind in RuleType:
        kept = [pair for _, *pair in instances(timeline, kind, range(skip, resume))]
        for p, left, label in instances(timeline, kind):
            assert [count[kind, p] for count in tallies] == [
                kept.count([left, label]),
                sum(one == left for one, _ in kept),
                sum(one == label for _, one in kept),
                len(kept),
            ]


@pytest.mark.parametrize("seed", range(6))
def test_rules_are_those_that_figure_3_and_scipy_give(seed):
    log = random_log(seed, most=900)
    timeline = Timeline.of(log)
    p_values, confidences = {}, {}
    for kind in RuleType:
        pairs = [(left, label) for _, left, label in instances(timeline, kind)]
        lefts, rights = (collections.Counter(side) for side in zip(*pairs, strict=True))
        for (left, label), joint in collections.Counter(pairs).items():
            chance = lefts[left] * rights[label] / len(pairs) ** 2
            mass = stats.binom.pmf(range(lefts[left] + 1), len(pairs), chance)
            p_values[kind, left, label] = {True: mass[joint:].sum(), False: mass[: joint + 1].sum()}
            backward = joint / rights[label] if kind < RuleType.HOUR else 0
            confidences[kind, left, label] = max(joint / lefts[left], backward)
    wanted = []
    for (kind, left, label), p in p_values.items():
        general = {
            RuleType.LAST_TWO: [(0, left[1:]), (1, (left[0], None))],
            RuleType.PREVIOUS_AND_HOUR: [(0, (left[0], None)), (3, left[1:])],
        }.get(kind, [])
        confidence = confidences[kind, left, label]
        for expected, confident in ((True, confidence > 0.2), (False, confidence < 0.07)):
            bars = [0.05, *(p_values[k, side, label][expected] for k, side in general)]
            if confident and p[expected] < min(bars):
                wanted.append((kind + 1, timeline.labels[label], expected, f"{p[expected]:.7g}"))
    found = [(r.type, r.label, r.expected, f"{r.p_value:.7g}") for r in narrative.mine(log).rules()]
    assert wanted
    assert sorted(found) == sorted(wanted)


def test_plain_probabilities_for_an_hour_sum_to_one():
    timeline = Timeline.of(random_log(3))
    labels = np.arange(len(timeline.labels))
    span, places = Span.whole(0, len(timeline)), np.full(len(labels), 5)
    judged = Candidates(Counts(timeline).tally(timeline, places, labels, span))
    assert judged.confidence[RuleType.HOUR].sum() == pytest.approx(1)


def test_sequences_never_cross_subjects():
    events = [(i, hour, label) for i in range(40) for hour, label in ((1, "a"), (2, "b"))]
    log = log_of(events, subjects=[f"case {day}" for day, _, _ in events])
    assert {(r.previous, r.label) for r in narrative.mine(log).rules() if r.type == 1} == set()
    apart = narrative.mine(log).counts.successors(1, Span.whole(0, 80))
    together = narrative.mine(log_of(events)).counts.successors(1, Span.whole(0, 80))
    assert (apart.tolist(), together.tolist()) == ([0, 0], [39, 0])


def test_a_thousand_labels_fit():
    codes = np.random.default_rng(0).integers(1000, size=5000)
    codes[1::50], codes[2::50] = 7, 8
    log = log_of((i // 500, i % 500 / 25, f"step {code}") for i, code in enumerate(codes))
    assert str(narrative.mine(log).rules()[0]) in ("step 7(p-1) → step 8", "step 7(p-1) ← step 8")


def test_keys_too_large_to_pack_with_a_position():
    found = Occurrences(np.array([2**61, 5, -1, 2**61]))
    assert found.count(np.array([2**61, 5, 6, 2**62]), Span(0, 0, 1, 4)).tolist() == [1, 1, 0, 0]
