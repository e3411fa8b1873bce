import numpy as np

from truce_jax.claims import all_claims
from truce_jax.claims.keywords import built_in_labeller
from truce_jax.data import shapes


def test_examples_are_seeded_and_cover_both_scalings_and_every_claim():
    examples = shapes.generate(2000, 0)
    series = np.stack([example.series for example in examples])
    assert series.shape == (2000, 12) and series.min() >= -1e-3 and series.max() <= 100.001
    spans = np.ptp(series, axis=1)
    assert (spans > 99).mean() > 0.2 and (spans < 10).mean() > 0.05
    told = {caption for example in examples for caption in example.captions}
    assert told == {claim.words() for claim in all_claims()}
    assert [e.captions for e in shapes.generate(2000, 0)] == [e.captions for e in examples]
    assert [e.captions for e in shapes.generate(2000, 1)] != [e.captions for e in examples]


def test_keywords_read_each_caption_as_its_claim():
    for claim in all_claims():
        assert built_in_labeller().meaning(claim.words().split()) == claim
