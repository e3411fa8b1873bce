import itertools

import jax
import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from scipy.stats import entropy

from tests.truce_jax_tests.model import plain
from tests.truce_jax_tests.model.toys import call, toy_batch, toy_model
from truce_jax.model import objectives
from truce_jax.training.step import LossSpec, OptimizerSpec, Trainer, loss


def total(model, batch, spec, step=1000):
    return float(call(lambda m, b: loss(m, b, step, spec)[0], model, batch))


@pytest.mark.parametrize("objective", ["marginal", "elbo"])
def test_the_whole_loss_equals_plain_loops(objective):
    model, batch = toy_model(), toy_batch()
    spec = LossSpec(
        objective=objective,
        kl_annealing_steps=40,
        mpd_weight=0.3,
        mpd_cap=0.8,
        keyword_weight=0.7,
        evenness_weight=2.0,
        entropy_weight=0.5,
        evenness_steps=18,
    )
    losses, priors, posteriors = [], [], []
    for series, length, tokens, allowed in zip(*batch[:3], batch.allowed, strict=True):
        prior = softmax(8 * plain.truth_scores(model.programs, series[:length]))
        likelihood = plain.caption_log_likelihoods(model, tokens)
        if objective == "marginal":
            joint = prior * np.exp(likelihood)
            value, posterior = np.log(joint.sum()), joint / joint.sum()
        else:
            posterior = plain.inferred(model, tokens)
            value = posterior @ likelihood - 0.25 * entropy(posterior, prior)
        losses.append(-value - 0.7 * np.log(posterior[allowed].sum()) + 0.25 * entropy(prior))
        priors.append(prior)
        posteriors.append(posterior)
    mpd = np.mean([min(entropy(p, q), 0.8) for p, q in itertools.permutations(posteriors, 2)])
    expected = np.mean(losses) - 0.3 * mpd - entropy(np.mean(priors, axis=0))
    assert total(model, batch, spec, step=9) == pytest.approx(expected, abs=1e-4)


def test_an_elbo_run_warms_up_on_the_marginal_and_then_switches():
    model, batch = toy_model(), toy_batch()
    warming, marginal = LossSpec(warm_up_steps=10), LossSpec(objective="marginal")
    exact = objectives.exact_posterior(
        model.log_prior(batch.series, batch.lengths), model.program_log_likelihood(batch)
    )
    inferred = [plain.inferred(model, tokens) for tokens in batch.tokens]
    expected = total(model, batch, marginal) + entropy(np.exp(exact), inferred, axis=1).mean()
    assert total(model, batch, warming, 9) == pytest.approx(expected, abs=1e-4)
    assert total(model, batch, warming, 10) == pytest.approx(total(model, batch, LossSpec(), 10))


@pytest.mark.parametrize("seed", range(5))
def test_the_elbo_is_a_lower_bound_that_the_true_posterior_meets(seed):
    prior, likelihood, guess = np.random.default_rng(seed).normal(0, 3, (3, 50, 12)).astype("f4")
    prior, guess = log_softmax(prior, axis=1), log_softmax(guess, axis=1)
    marginal = objectives.marginal(prior, likelihood)
    assert np.all(objectives.elbo(prior, likelihood, guess) < marginal)
    exact = objectives.exact_posterior(prior, likelihood)
    np.testing.assert_allclose(objectives.elbo(prior, likelihood, exact), marginal, atol=1e-4)


def test_a_vague_weight_of_a_half_equals_giving_each_exact_caption_twice():
    model, batch = toy_model(), toy_batch()
    batch.allowed[:3], batch.allowed[3:, :2] = np.arange(6) == 4, True
    doubled = batch._replace(weights=np.array([2, 2, 2, 1, 1, 1, 1], "f4"))

    def total(batch, **settings):
        return float(call(lambda m, b: loss(m, b, 0, LossSpec(**settings))[0], model, batch))

    assert total(batch, vague_weight=0.5) == pytest.approx(total(doubled), abs=1e-5)
    assert total(batch) != pytest.approx(total(doubled), abs=1e-2)


def test_even_use_of_modules_does_not_ask_for_every_program():
    diagonal = np.array([0.5, 0, 0, 0.5], "f4")
    assert objectives.evenness(diagonal, 2, "modules") == pytest.approx(np.log(4), abs=1e-5)
    assert objectives.evenness(diagonal, 2, "programs") == pytest.approx(np.log(2), abs=1e-5)


@pytest.mark.parametrize("kind", ["truce", "truce_d", "fc", "lstm", "conv", "fft"])
def test_padding_of_series_captions_and_rows_changes_no_loss(kind):
    model, spec = toy_model(kind=kind), LossSpec(evenness_weight=1.0, entropy_weight=1.0)
    padded = toy_batch(shards=3)
    assert padded.weights.tolist().count(0) == 2
    padded = padded._replace(
        series=np.pad(padded.series, ((0, 0), (0, 5)), constant_values=77),
        tokens=np.pad(padded.tokens, ((0, 0), (0, 3))),
    )
    expected = total(model, toy_batch(), spec, step=5)
    assert total(model, padded, spec, step=5) == pytest.approx(expected, abs=1e-4)


def trainer(model):
    return Trainer(model, LossSpec(), OptimizerSpec(text_rate=0.02), epochs=40, steps_per_epoch=1)


@pytest.mark.parametrize("platform", ["cuda", "tpu"])
def test_the_step_lowers_for_accelerators(platform):
    training = trainer(toy_model())
    traced = training.step.trace(training.initial_state(), toy_batch())
    lines = traced.lower(lowering_platforms=(platform,)).as_text().splitlines()
    assert not any("callback" in line for line in lines)
    products = [line for line in lines if "dot_general" in line]
    assert products
    assert all("precision = [HIGHEST, HIGHEST]" in line for line in products)


def test_an_accelerator_decodes_without_the_tree_and_gets_the_same(monkeypatch):
    model, batch = toy_model(), toy_batch()
    expected = jax.jit(model.program_log_likelihood)(batch)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    useless = batch._replace(tree=jax.tree.map(np.zeros_like, batch.tree))
    found = jax.jit(lambda batch: model.program_log_likelihood(batch))(useless)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_steps_lower_the_loss_and_track_the_programs_in_use():
    training, batch = trainer(toy_model()), toy_batch()
    batch = batch._replace(allowed=np.tile(np.arange(6) == 4, (7, 1)))
    state, losses = training.initial_state(), []
    for _ in range(40):
        state, metrics = training.step(state, batch)
        losses.append(float(metrics["nll"]))
    assert losses[-1] < losses[0] - 1
    model = training.model(state)
    inferred = np.exp(model.log_inference(batch.tokens)).mean(axis=0)
    np.testing.assert_allclose(model.usage[...], inferred, atol=0.01)
