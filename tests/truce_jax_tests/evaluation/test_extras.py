import sys

import pytest

from narrative.errors import InputError
from truce_jax.evaluation.bertscore import BertScore
from truce_jax.evaluation.meteor import Meteor
from truce_jax.evaluation.scoring import Extras


def test_meteor_matches_stems_and_synonyms():
    try:
        meteor = Meteor()
    except InputError:
        pytest.skip("WordNet is not installed")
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


def test_bertscore_equals_its_authors_package():
    bert_score = pytest.importorskip("bert_score")
    transformers = pytest.importorskip("transformers")
    theirs = bert_score.BERTScorer(model_type="roberta-base", lang="en", rescale_with_baseline=True)
    # Under transformers 5 the package loses the leading space that it asks for.
    theirs._tokenizer = transformers.AutoTokenizer.from_pretrained(
        "roberta-base", add_prefix_space=True
    )
    references = ["increases at the end", "stays flat throughout", "troughs in the middle"]
    captions = ["rises sharply near the end", "dips", "stays flat throughout"]
    expected = theirs.score(captions, [references] * 3)[0].tolist()
    ours = BertScore("roberta-base")
    assert [ours(caption, references) for caption in captions] == pytest.approx(expected, abs=1e-4)
    assert ours("", references) < 0
