import jax
import numpy as np
import pytest
from flax import nnx

from truce_jax.data.generator import generate
from truce_jax.data.text import tokenise
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec

EXAMPLES = generate(263, seed=1)  # One whole batch and a part of one.
SERIES = [example.series for example in EXAMPLES]
VOCABULARY = Vocabulary.from_examples(EXAMPLES)


@pytest.fixture(scope="module")
def model():
    spec = ModelSpec(
        patterns=("a", "b"),
        module_types=("slope", "slope"),
        locates=("x", "y", "z"),
        spread_locates=3,
        word_embedding=8,
        hidden_size=8,
        inference_size=0,
        max_words=4,
    )
    return build_model(spec, len(VOCABULARY))


@pytest.mark.parametrize("devices", [1, 2])
def test_captions_equal_the_models_own_on_any_number_of_devices(model, devices):
    tokens = nnx.jit(type(model).generate)(model, np.stack(SERIES))
    expected = [VOCABULARY.decode(row) for row in np.asarray(tokens)]
    assert len(set(expected)) > 1
    assert TrainedSystem(model, VOCABULARY, jax.devices()[:devices]).captions(SERIES) == expected


def test_perplexity_equals_a_sum_over_unbatched_captions(model):
    examples = EXAMPLES[:23]  # 69 captions, which two devices cannot share evenly.
    rows = [(e.series, VOCABULARY.encode(tokenise(text))) for e in examples for text in e.captions]
    width = max(len(ids) for _, ids in rows)
    tokens = np.array([ids + [0] * (width - len(ids)) for _, ids in rows])

    @nnx.jit
    def total(model):
        conditions = model.embedding()[None].repeat(len(rows), axis=0)
        prior = model.log_prior(np.stack([series for series, _ in rows]))
        return jax.nn.logsumexp(prior + model.decoder.log_likelihood(tokens, conditions), 1).sum()

    expected = np.exp(-total(model) / sum(len(ids) for _, ids in rows))
    assert TrainedSystem(model, VOCABULARY).perplexity(examples) == pytest.approx(expected, 1e-4)


def test_sampling_is_seeded_and_narrows_to_the_greedy_caption(model):
    system = TrainedSystem(model, VOCABULARY)
    narrow = system.samples(SERIES[:30], count=12, top_p=0.0)
    assert narrow == [[caption] * 12 for caption in system.captions(SERIES[:30])]
    wide = system.samples(SERIES[:30], count=12, top_p=1.0)
    assert wide == system.samples(SERIES[:30], count=12, top_p=1.0)
    assert narrow != wide != system.samples(SERIES[:30], count=12, top_p=1.0, seed=1)
