import numpy as np
from scipy.special import log_softmax

from tests.truce_jax_tests.model import plain
from tests.truce_jax_tests.model.toys import call, toy_batch, toy_model
from truce_jax.model.inputs import END, PAD, START
from truce_jax.model.truce import Truce


def test_its_factored_softmax_equals_a_loop_over_programs_and_words():
    model, batch = toy_model(split_decoder=True), toy_batch()._replace(tree=None)
    decoder, array = model.decoder, plain.array
    expected = np.zeros((len(batch.tokens), 6))
    for row, tokens in zip(expected, batch.tokens, strict=True):
        caption = tokens[tokens != PAD]
        words = array(decoder.embedding.embedding)[[START, *caption[:-1]]]
        inputs = words @ array(decoder.from_word.kernel) + array(decoder.from_word.bias)
        states = plain.lstm_states(inputs, array(decoder.recurrent))
        for token, hidden in zip(caption, states, strict=True):
            logits = array(decoder.output) @ hidden + array(decoder.output_bias)
            for z, program in enumerate(plain.embeddings(model)):
                row[z] += log_softmax(logits + array(decoder.leanings) @ program)[token]
    found = call(Truce.program_log_likelihood, model, batch)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_word_follows_the_kind_of_module_that_sways_it_more():
    model = toy_model(split_decoder=True, max_words=1)
    model.embedding.pattern[...], model.embedding.locate[...] = np.eye(3), np.eye(2, 3)
    model.decoder.output[...] *= 0
    model.decoder.output_bias[...] = -9.0 * np.isin(np.arange(9), [END, 7, 8])
    leanings = np.zeros((9, 6), "f4")
    leanings[4:7, :3] = 4 * np.eye(3)  # Words 4, 5 and 6 are the three patterns'.
    leanings[4, 3:5], leanings[5, 3:5] = (3, -0.5), (-3, 0.5)  # Locate 0 was seen with pattern 0.
    model.decoder.leanings[...] = leanings
    assert np.argmax(leanings @ np.array([0, 1, 0, 1, 0, 0])) == 4
    assert call(Truce.program_captions, model).ravel().tolist() == [4, 4, 5, 5, 6, 6]


def test_a_program_takes_the_least_emphasis_that_sets_its_caption_apart():
    def first_words(emphasis):
        model = toy_model(
            split_decoder=True,
            max_words=1,
            patterns=("a",),
            emphasis=emphasis,
            module_types=("slope",),
        )
        model.embedding.pattern[...], model.embedding.locate[...] = np.zeros((1, 3)), np.eye(2, 3)
        model.decoder.output[...] *= 0
        # Word 4 is the common place, 5 the rare one, and 6 a word that only a strong lean brings.
        model.decoder.output_bias[...] = np.array([-9, -9, -9, -9, 0, -1.5, -6, -9, -9], "f4")
        leanings = np.zeros((9, 6), "f4")
        leanings[4:7, 3:5] = (0.5, -0.5), (-0.5, 0.5), (-2, 2)
        model.decoder.leanings[...] = leanings
        return call(Truce.program_captions, model).ravel().tolist()

    assert first_words(1.0) == [4, 4]
    assert first_words(5.0) == [4, 5]
