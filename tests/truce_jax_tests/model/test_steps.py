import itertools

import jax
import numpy as np
import pytest
from scipy.special import softmax

from narrative.errors import InputError
from tests.truce_jax_tests.model import plain
from tests.truce_jax_tests.model.toys import call, toy_batch, toy_model
from truce_jax.model import steps
from truce_jax.model.inputs import END, PAD, RESERVED_TOKENS
from truce_jax.model.spec import ModelSpec
from truce_jax.model.truce import Truce
from truce_jax.training.step import LossSpec, loss

SETTINGS = {"joint": "then", "spread_locates": 2, "inference_size": 0}
JOINT = RESERVED_TOKENS + 2
# Three patterns, each at an earlier and a later place.
PAIRS = [(2 * p, 2 * q + 1) for p, q in itertools.permutations(range(3), 2)]


def two_step_model(**changes):
    model = toy_model(**SETTINGS | changes)
    model.joint.set_value(np.int32(JOINT))
    return model


def test_steps_come_in_time_order_and_a_comparison_comes_last():
    patterns, locates = ("up", "down", "ends_up"), ("early", "late", "whole")
    types = ("trend", "trend", "comparison")
    spec = ModelSpec(patterns=patterns, module_types=types, locates=locates, **SETTINGS)
    names = [f"{pattern} {locate}" for pattern in patterns for locate in locates]
    assert {(names[a], names[b]) for a, b in steps.ordered_pairs(spec)} == {
        ("up early", "down late"),
        ("down early", "up late"),
        *((f"{p} {at}", "ends_up whole") for p in ("up", "down") for at in ("early", "late")),
    }


def test_the_kernel_the_decoder_and_the_loss_equal_plain_loops_over_every_program():
    model, batch = two_step_model(), toy_batch()
    assert {0, 1, 2} <= set((batch.tokens == JOINT).sum(axis=1))
    priors, likelihoods, losses = [], [], []
    for series, length, tokens, allowed in zip(*batch[:3], batch.allowed, strict=True):
        truth, words = plain.truth_scores(model.programs, series[:length]), tokens.tolist()
        both = [8 * truth[a] * truth[b] + plain.array(model.pair_bias) for a, b in PAIRS]
        priors.append(softmax([*(8 * truth), *both]))
        paired = np.zeros(len(PAIRS))
        if JOINT in words:
            cut = words.index(JOINT)
            first = plain.caption_log_likelihoods(model, [*words[:cut], END])
            second = plain.caption_log_likelihoods(model, words[cut + 1 :])
            paired = np.exp([first[a] + second[b] for a, b in PAIRS])
        likelihoods.append([*np.exp(plain.caption_log_likelihoods(model, tokens)), *paired])
        joint = priors[-1] * likelihoods[-1]
        # The keyword loss cancels the marginal, and leaves the programs that keywords allow.
        losses.append(-np.log(joint[:6][allowed].sum() + joint[6:].sum()))

    def everything(model, batch):
        total, _ = loss(model, batch, 0, LossSpec(objective="marginal", mpd_weight=0.0))
        prior = model.log_prior(batch.series, batch.lengths)
        return prior, model.program_log_likelihood(batch), total

    prior, likelihood, total = call(everything, model, batch)
    np.testing.assert_allclose(np.exp(prior), priors, rtol=1e-4)
    np.testing.assert_allclose(np.exp(likelihood), likelihoods, rtol=1e-3)
    assert total == pytest.approx(np.mean(losses), abs=1e-4)


def test_a_caption_is_its_steps_own_words_even_when_one_fills_its_row():
    alone = np.array([[7, END, PAD], [8, 8, 8]])
    found = jax.jit(lambda rows: steps.captions(rows, JOINT, np.array([[0, 1], [1, 0]])))(alone)
    assert [[token for token in row if token != PAD] for row in found.tolist()] == [
        [7, END],
        [8, 8, 8],
        [7, JOINT, 8, 8, 8],
        [8, 8, 8, JOINT, 7, END],
    ]


def test_the_choice_equals_a_search_of_the_programs_whose_steps_are_all_supported():
    model, random = two_step_model(distinction=0.3), np.random.default_rng(0)
    series = random.uniform(0, 100, (steps.RANKS + 100, 12)).astype("f4")
    priors = np.asarray(call(Truce.log_step_prior, model, series))
    known, agreement = priors[100:], random.uniform(0, 1, (6, 12)).astype("f4")
    model.ranks.set_value(known)
    model.agreement.set_value(agreement)
    model.usage.set_value(np.array([0, 1, 1, 1, 1, 1], "f4") / 5)
    programs, expected = [(step,) for step in range(6)] + PAIRS, []
    for prior in priors[:100]:
        shares = np.maximum((known >= prior).mean(axis=0), steps.RAREST)
        merits = {
            z: np.exp(prior) @ agreement[:, z] + 0.3 * np.log(steps.NOTABLE / shares[[*own]]).sum()
            for z, own in enumerate(programs)
            if 0 not in own
        }
        expected.append(max(merits, key=merits.get))
    assert min(expected) < 6 <= max(expected)
    assert call(Truce.choose, model, series[:100]).tolist() == expected


@pytest.mark.parametrize(
    "setting",
    [
        {"joint": "and then"},
        {"joint": "", "distinction": 0.3},
        {"distinction": float("nan")},
        {"spread_locates": 1},
        {"inference_size": 4},
        {"consensus": 1.0},
        {"kind": "truce_d"},
    ],
)
def test_settings_that_do_not_go_with_two_steps_are_refused(setting):
    with pytest.raises(InputError, match=r"model\.(joint|distinction|inference_size|consensus)"):
        ModelSpec(**SETTINGS | setting)
