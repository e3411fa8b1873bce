import numpy as np
import pytest

from narrative.errors import InputError
from tests.truce_jax_tests.model.toys import toy_pairs
from truce_jax.claims.keywords import built_in_labeller
from truce_jax.data.batching import Batcher, encode
from truce_jax.data.corpus import Example
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.inputs import END, PAD, UNKNOWN


def rows(batch):
    real = batch.weights > 0
    return sorted(zip(batch.series[real, 0].tolist(), batch.tokens[real].tolist(), strict=True))


@pytest.mark.parametrize(("count", "size", "shards"), [(50, 8, 1), (50, 7, 4), (3, 32, 4)])
def test_an_epoch_holds_each_caption_once_however_it_is_sharded(count, size, shards):
    pairs = toy_pairs(count=count)
    sharded, whole = (list(Batcher(pairs, size, seed=1, shards=n)) for n in (shards, 1))
    assert [rows(batch) for batch in sharded] == [rows(batch) for batch in whole]
    assert max(len(rows(batch)) for batch in sharded) <= size
    expected = zip(pairs.series[:, 0].tolist(), pairs.tokens.tolist(), strict=True)
    assert sorted(row for batch in sharded for row in rows(batch)) == sorted(expected)


def test_jitter_is_fresh_each_epoch_the_same_on_any_shards_and_leaves_the_data_alone():
    pairs = toy_pairs(count=200)
    original = pairs.series.copy()
    plain = Batcher(pairs, 200, epochs=2)
    noisy, sharded = (Batcher(pairs, 200, epochs=2, jitter=2.0, shards=n) for n in (1, 3))
    first, second = (noisy.batch(step).series - plain.batch(step).series for step in (0, 1))
    assert first.std() == pytest.approx(2.0, rel=0.05)
    assert not set(first[:, 0].round(4)) >= set(second[:, 0].round(4))
    assert rows(sharded.batch(1)) == rows(noisy.batch(1))
    np.testing.assert_array_equal(pairs.series, original)


def test_epochs_and_seeds_deal_differently():
    pairs = toy_pairs(count=50)
    first, again, other = (Batcher(pairs, 10, epochs=2, seed=seed) for seed in (0, 0, 1))
    assert rows(first.batch(3)) == rows(again.batch(3))
    assert rows(first.batch(3)) not in [rows(batch) for batch in other]
    assert rows(first.batch(3)) not in [rows(first.batch(step)) for step in range(5, 10)]


@pytest.mark.parametrize("seed", range(10))
def test_a_tree_spells_its_captions_with_each_prefix_once(seed):
    for batch in Batcher(toy_pairs(seed, count=40), 16, seed=seed):
        tokens, parents, edge_nodes, edge_tokens, paths = (part[0] for part in batch.tree)
        prefixes = [()]
        for wave_tokens, wave_parents in zip(tokens, parents, strict=True):
            pairs = zip(wave_parents, wave_tokens, strict=True)
            prefixes += [(*prefixes[parent], token) for parent, token in pairs]
        used = [prefix for prefix in prefixes if PAD not in prefix]
        assert len(used) == len(set(used))
        for path, caption, weight in zip(paths, batch.tokens, batch.weights, strict=True):
            taken = {(*prefixes[edge_nodes[e]], edge_tokens[e]) for e in np.flatnonzero(path)}
            size = np.count_nonzero(caption) if weight else 0
            assert taken == {tuple(caption[: i + 1]) for i in range(size)}


def test_encoding_normalises_skips_empty_captions_and_marks_unknown_words():
    def example(*captions):
        return Example(id="", series=np.zeros(3, "f4"), captions=captions)

    vocabulary = Vocabulary.from_examples([example("Rises, then RISES.", "then falls")], 2)
    assert vocabulary.words == ("rises", "then")
    pairs = encode([example("...", "Then it rises!")], vocabulary, built_in_labeller())
    assert pairs.tokens.tolist() == [[5, UNKNOWN, 4, END]]
    assert vocabulary.decode([5, 4, END, 4]) == "then rises"
    with pytest.raises(InputError, match="no captions"):
        encode([example("")], vocabulary, built_in_labeller())
