import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

from tests.truce_jax_tests.model import plain
from tests.truce_jax_tests.model.toys import call, toy_batch, toy_model, toy_pairs
from truce_jax.model.compiling import full_precision
from truce_jax.model.decoder import over_programs, sample_nucleus
from truce_jax.model.inputs import END, PAD, RESERVED_TOKENS
from truce_jax.model.output import edge_log_probs
from truce_jax.model.truce import Truce


@pytest.mark.parametrize(("seed", "shards"), [(0, 1), (1, 1), (2, 3)])
def test_tree_decoding_equals_a_loop_over_captions_programs_and_words(seed, shards):
    model, batch = toy_model(), toy_batch(seed, shards)
    real = batch.weights > 0
    expected = [plain.caption_log_likelihoods(model, tokens) for tokens in batch.tokens[real]]
    found = np.asarray(call(Truce.program_log_likelihood, model, batch))
    np.testing.assert_allclose(found[real], expected, atol=1e-4)


def value_and_gradients(function, model, batch):
    weights = np.random.default_rng(0).normal(size=batch.allowed.shape).astype("f4")
    weighted = nnx.value_and_grad(lambda m, b: jnp.sum(weights * function(m, b)))
    return jax.tree.leaves(call(weighted, model, batch))


def test_the_tree_s_written_gradient_equals_automatic_differentiation():
    def padded(model, batch):
        conditions = jnp.tile(model.embedding()[None], (len(batch.tokens), 1, 1))
        return model.decoder.log_likelihood(batch.tokens, conditions)

    model, batch = toy_model(), toy_batch()
    found = value_and_gradients(Truce.program_log_likelihood, model, batch)
    for ours, theirs in zip(found, value_and_gradients(padded, model, batch), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@full_precision
def test_the_softmax_s_written_gradient_equals_automatic_differentiation():
    random = np.random.default_rng(0)
    *inputs, upstream = (
        random.normal(size=shape).astype("f4") for shape in [(4, 3, 5), (7, 5), (7,), (5, 3)]
    )
    nodes, tokens = np.array([0, 0, 2, 3, 0]), np.array([1, 6, 6, 0, 1])

    def direct(hidden, weights, bias):
        return jax.nn.log_softmax(hidden @ weights.T + bias[None, None])[nodes, :, tokens]

    ours, ours_back = jax.vjp(lambda *a: edge_log_probs(*a, nodes, tokens), *inputs)
    theirs, theirs_back = jax.vjp(direct, *inputs)
    for a, b in zip([ours, *ours_back(upstream)], [theirs, *theirs_back(upstream)], strict=True):
        np.testing.assert_allclose(a, b, atol=1e-5)


@pytest.mark.parametrize(("chunk", "most_bytes"), [(4, 1e9), (3, 25_000), (4, 1)])
def test_decoding_programs_in_chunks_and_blocks_changes_nothing(monkeypatch, chunk, most_bytes):
    model, batch = toy_model(locates=("x", "y", "z")), toy_batch(programs=9)
    whole = value_and_gradients(Truce.program_log_likelihood, model, batch)
    monkeypatch.setattr("truce_jax.model.decoder.CHUNK", chunk)
    monkeypatch.setattr("truce_jax.model.decoder.MOST_BYTES", most_bytes)
    chunked = value_and_gradients(Truce.program_log_likelihood, model, batch)
    for ours, theirs in zip(chunked, whole, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_memory_stops_growing_with_the_programs_at_the_limit(monkeypatch):
    monkeypatch.setattr("truce_jax.model.decoder.MOST_BYTES", 64 * 4000)

    def scratch_bytes(programs):
        def total(embeddings):
            def decode(chunk):
                return jnp.sin(jnp.cos(chunk @ jnp.arange(2000.0).reshape(2, -1))).sum(1)[None]

            return jnp.square(over_programs(decode, embeddings, 4000)).sum()

        compiled = jax.jit(jax.grad(total)).lower(jnp.ones((programs, 2))).compile()
        return compiled.memory_analysis().temp_size_in_bytes

    assert scratch_bytes(64 * 32) < 2 * scratch_bytes(64 * 2)


def test_greedy_decoding_takes_the_likeliest_word_each_time():
    model = toy_model(3)
    captions = np.asarray(call(Truce.program_captions, model))
    for tokens, condition in zip(captions, plain.embeddings(model), strict=True):
        expected = []
        while len(expected) < 6 and END not in expected:
            log_probs = plain.next_word_log_probs(model.decoder, expected, condition)
            choices = [*range(RESERVED_TOKENS, len(log_probs)), *([END] if expected else [])]
            expected.append(max(choices, key=log_probs.__getitem__))
        assert tokens.tolist() == expected + [PAD] * (6 - len(expected))


@pytest.mark.parametrize(
    ("top_p", "expected"),
    [(0.0, [0, 1, 0, 0]), (0.7, [0, 0.625, 0, 0.375]), (1.0, [0.05, 0.5, 0.15, 0.3])],
)
def test_nucleus_sampling_renormalises_the_likeliest(top_p, expected):
    logits = jnp.log(jnp.tile(jnp.array([[0.05, 0.5, 0.15, 0.3]]), (8000, 1)))
    drawn = sample_nucleus(jax.random.key(0), logits, top_p)
    np.testing.assert_allclose(np.bincount(drawn, minlength=4) / 8000, expected, atol=0.02)


def test_an_unsupported_program_is_never_chosen():
    model, pairs = toy_model(), toy_pairs(count=200)
    favourite = np.bincount(model.choose(pairs.series, pairs.lengths)).argmax()
    model.usage[...] = model.usage[...].at[favourite].set(0.001)
    assert favourite not in model.choose(pairs.series, pairs.lengths)
    sampled = model.choose(pairs.series, pairs.lengths, jax.random.key(0))
    assert set(sampled.tolist()) == set(range(6)) - {favourite}


def test_specificity_divides_the_prior_by_each_program_s_use():
    model, pairs = toy_model(specificity=1.0), toy_pairs(count=200)
    model.usage[...] = jnp.array([0.6, 0.2, 0.1, 0.05, 0.03, 0.02])
    prior = np.exp(model.log_prior(pairs.series, pairs.lengths))
    expected = (prior / np.asarray(model.usage[...])).argmax(axis=1)
    assert (expected != prior.argmax(axis=1)).any()
    np.testing.assert_array_equal(model.choose(pairs.series, pairs.lengths), expected)


def test_consensus_multiplies_the_prior_by_the_expected_agreement_of_supported_programs():
    model, pairs = toy_model(consensus=2.0), toy_pairs(count=200)
    agreement = np.random.default_rng(0).uniform(0.1, 1, (6, 6)).astype("f4")
    agreement[:, 3] = 50
    model.agreement[...] = jnp.asarray(agreement)
    model.usage[...] = model.usage[...].at[3].set(0.001)
    prior = np.exp(model.log_prior(pairs.series, pairs.lengths))
    merit = prior * (prior @ agreement) ** 2
    prior[:, 3] = merit[:, 3] = 0
    assert (merit.argmax(axis=1) != prior.argmax(axis=1)).any()
    chosen = call(Truce.choose, model, pairs.series, pairs.lengths)
    np.testing.assert_array_equal(chosen, merit.argmax(axis=1))


@pytest.mark.parametrize(("kind", "sees_series"), [("truce", False), ("truce_d", True)])
def test_only_truce_d_s_decoder_sees_the_series(kind, sees_series):
    model, batch = toy_model(kind=kind), toy_batch()
    one, other = (
        call(Truce.program_log_likelihood, model, batch._replace(series=series))
        for series in (batch.series, 100 - batch.series)
    )
    assert np.array_equal(one, other) != sees_series
