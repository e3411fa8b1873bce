import collections

import numpy as np
import pytest
from scipy.special import softmax

from narrative.errors import InputError
from tests.truce_jax_tests.training import tiny
from truce_jax.data.sources import load_corpus
from truce_jax.data.text import normalise
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage.runs import load_run
from truce_jax.training.loop import train

CONFIG = {"model__quote": True, "model__split_decoder": True, "train__epochs": 1}


def test_a_saved_program_quotes_the_repeated_caption_that_it_explains_most(tmp_path):
    config = tiny.config(**CONFIG)
    config.labels.keywords = dict.fromkeys(config.labels.keywords, "")
    config.loss.keyword_weight = 0.0
    train(config, tmp_path)
    run, examples = load_run(tmp_path), load_corpus(config.data).train
    pairs = [(each.series, normalise(text)) for each in examples for text in each.captions]
    counts = collections.Counter(text for _, text in pairs)
    shares = collections.defaultdict(float)
    for series, text in pairs:
        tokens = run.vocabulary.encode(text.split())
        if counts[text] > 1 and run.vocabulary.decode(tokens) == text:
            said = run.model.decoder.log_likelihood(np.array(tokens), run.model.embedding())
            shares[text] += softmax(run.model.log_prior(series) + said)
    expected = [[*shares][best] for best in np.argmax([*shares.values()], axis=0)]
    assert len(shares) > 4
    assert TrainedSystem(run.model, run.vocabulary).program_captions() == expected


def test_it_is_refused_where_no_short_caption_repeats(tmp_path):
    with pytest.raises(InputError, match=r"model\.quote needs"):
        train(tiny.config(model__max_words=1, **CONFIG), tmp_path)
