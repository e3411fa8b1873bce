"""The one planner, ranking, grouping and writer, on made-up claims."""

import weakref

import numpy as np
import pytest

from narrative.claims.claim import Claim
from narrative.claims.findings import Finding, Severity
from narrative.claims.remarks import Untold
from narrative.planning.incidents import episodes
from narrative.planning.planner import PARAGRAPH, Message, Section, in_time_order, plan
from narrative.planning.ranking import ranked, surprise_of
from narrative.writing.writer import Writer


class Bang(Claim):
    kind = "bang"
    start: int

    def holds(self):
        return self.start >= 0


def bang(start, probability, severity=Severity.NOTE):
    return Finding(Bang(start=start), probability=probability, severity=severity)


def test_a_section_keeps_the_gravest_and_counts_the_rest():
    found = [bang(3, 1e-9), bang(2, 1e-3), bang(1, 1e-2, Severity.ALERT), bang(0, 1e-4)]
    told, (untold,) = plan(found, [Section(Bang, 2, in_time_order), PARAGRAPH, Section(Untold)])
    assert [one.claim.start for one in told] == [1, 3]
    assert untold.claim.to_json() == {"kind": "untold", "count": 2} and untold.claim.holds()


@pytest.mark.parametrize("outline", [[Section(Untold)], [Section(Bang, most=1)]])
def test_nothing_that_was_found_is_lost_in_silence(outline):
    with pytest.raises(TypeError, match="no place"):
        plan([bang(0, 0.01), bang(1, 0.01)], outline)


@pytest.mark.parametrize("seed", range(5))
def test_surprise_ranks_as_severity_does(seed):
    random = np.random.default_rng(seed)
    groups = [
        Message(
            [
                bang(0, 10 ** -random.uniform(2, 200), random.choice([None, *Severity]))
                for _ in range(size)
            ]
        )
        for size in random.integers(1, 30, 200) ** 2 // 100
    ]
    for overlap in (0, 1):
        scores = [surprise_of(one.findings, overlap) for one in groups]
        for one, score in zip(groups, scores, strict=True):
            assert (score > 0.98, score > 100) == (bool(one.severity), one.severity == "alert")
    assert ranked(groups) == sorted(groups, key=lambda one: -one.surprise)


def test_episodes_join_what_lies_close():
    found = [bang(start, 0.01) for start in (9, 0, 2, 4)]
    joined = episodes(found, lambda one: (one.claim.start, one.claim.start + 1), gap=1)
    assert [(one.start, one.end, len(one.findings)) for one in joined] == [(0, 5, 3), (9, 10, 1)]


def test_a_sentence_needs_a_claim_that_holds():
    class Banger(Writer):
        pass

    @Banger.words
    def _bang(claim: Bang, writer):
        yield "bang"

    @Banger.words
    def _message(message: Message, writer):
        yield "nothing"

    def written(part):
        return Banger("en").write([[part]])[0][0].to_json()

    claims = [{"kind": "bang", "start": 1}]
    assert written(bang(1, 0.01)) == {"text": "Bang.", "evidence": [], "claims": claims}
    with pytest.raises(TypeError, match="states no claim"):
        written(Message([]))
    with pytest.raises(AssertionError):  # The suite runs every claim that any test writes.
        written(bang(-1, 0.01))


@pytest.mark.parametrize(("count", "words"), [(1, "one lesser"), (1200, "1,200 lesser")])
def test_a_claim_with_no_function_takes_the_phrase_for_its_kind(count, words):
    untold = Untold(count=count, left_out=[[bang(0, 0.01)]] * count)
    ((sentence,),) = Writer("en").write([[Finding(untold)]])
    assert sentence.text == f"This text leaves out {words} unusual fact{'s' * (count > 1)}."
    assert sentence.claims == (untold,)


def test_ranking_holds_no_more_than_it_keeps():
    alive, sizes = weakref.WeakSet(), []

    def findings():
        for number in range(100):
            alive.add(one := Finding(None, harm=number % 40))
            sizes.append(len(alive))
            yield one

    assert [one.harm for one in ranked(findings(), 3)] == [39, 39, 38]
    assert max(sizes) <= 6
