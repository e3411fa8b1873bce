import contextlib
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from narrative.errors import InputError
from tests.truce_jax_tests.evaluation.bertscore.record import CAPTIONS, PATH, REFERENCES
from truce_jax.evaluation.bertscore import BertScore
from truce_jax.evaluation.meteor import Meteor
from truce_jax.evaluation.scoring import Extras


@pytest.fixture
def wordnet(tmp_path, monkeypatch):
    """A WordNet in Princeton's format, whose one synset is {fall, descend}."""
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            (tmp_path / name).touch()
    (tmp_path / "data.verb").write_text("00000000 38 v 02 fall 0 descend 0 000 00 | go down\n")
    (tmp_path / "index.verb").write_text("descend v 1 0 1 0 00000000\nfall v 1 0 1 0 00000000\n")
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))


def test_meteor_matches_stems_and_synonyms(wordnet):
    meteor = Meteor()
    # All three words match, in one chunk: 1 - 0.5 (1/3)³.
    assert meteor("falls at last", ["x", "descending at last"]) == pytest.approx(1 - 0.5 / 27)
    assert meteor("bananas at last", ["descending at last"]) == pytest.approx(2 / 3 * (1 - 0.5 / 8))


def test_meteor_without_wordnet_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(InputError, match=r"nltk\.downloader"):
        Meteor()


def test_bertscore_without_torch_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match=r"pip install 'truce-jax\[bertscore\]'"):
        BertScore()


def test_unknown_names_are_refused():
    with pytest.raises(InputError, match="the extras are meteor, bertscore"):
        Extras(["spice"])
    with pytest.raises(InputError, match="baselines are known"):
        BertScore("gpt2")


def test_bertscore_equals_its_authors_package(monkeypatch):
    """The encoder is replayed from a recording, which has only the package's texts and layer."""
    recorded = dict(np.load(PATH))

    def encode(text, output_hidden_states):
        vectors = SimpleNamespace(numpy=lambda: recorded[text])
        return SimpleNamespace(hidden_states={int(recorded["layer"]): [vectors]})

    encode.config = SimpleNamespace(model_type="roberta", num_hidden_layers=12)
    transformers = mock.Mock()
    transformers.AutoTokenizer.from_pretrained.return_value = lambda text, **_: {"text": text}
    transformers.AutoModel.from_pretrained.return_value = encode
    monkeypatch.setitem(sys.modules, "transformers", transformers)
    monkeypatch.setitem(sys.modules, "torch", mock.Mock(inference_mode=contextlib.nullcontext))

    ours = BertScore("roberta-base")
    found = [ours(caption, REFERENCES) for caption in CAPTIONS]
    assert found == pytest.approx(recorded["precisions"], abs=1e-4)
    assert min(found) < 0.5 and ours("", REFERENCES) < 0
