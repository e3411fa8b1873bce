import types

import pytest

from narrative.errors import InputError
from truce_jax.data.generator import PAPER_CLASSES
from truce_jax.data.sources import load_corpus


def data_config(**changes):
    defaults = {"sources": ("generated",), "path": "", "axis": "", "classes": (), "seed": 0}
    sizes = {"generated_count": 50, "shapes_count": 20, "length": 12}
    return types.SimpleNamespace(**defaults | sizes | changes)


def sizes(corpus):
    return len(corpus.train), len(corpus.validation), len(corpus.test)


def test_sources_are_joined_and_classes_filter_only_synth(shared_data, monkeypatch):
    monkeypatch.setenv("TRUCE_DATA_DIR", str(shared_data / "truce"))
    config = data_config(sources=("stock", "synth", "generated"), classes=PAPER_CLASSES)
    corpus = load_corpus(config)
    assert sizes(corpus) == (1520 + 192 + 40, 190 + 24 + 5, 190 + 24 + 5)
    assert {example.label for example in corpus.train} == {None, *PAPER_CLASSES}


def test_made_up_splits_share_no_example():
    corpus = load_corpus(data_config(sources=("generated", "shapes")))
    assert sizes(corpus) == (56, 7, 7)
    assert len({e.id for e in corpus.train + corpus.validation + corpus.test}) == 70


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"sources": ("stocks",)}, "'stock', 'synth'"),
        ({"sources": "stock"}, "Give a tuple"),
        ({"sources": ()}, "one or more"),
        ({"generated_count": 9}, "generated_count is too small"),
        ({"classes": (1, 20)}, "20 is not a SYNTH class"),
    ],
)
def test_bad_settings_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        load_corpus(data_config(**changes))
