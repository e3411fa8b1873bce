import pytest

from launch.measure import cross_validate
from narrative.errors import InputError
from tests.truce_jax_tests.training import tiny
from truce_jax.data.sources import load_corpus


@pytest.mark.parametrize("count", [2, 5])
def test_each_series_is_held_out_once_and_the_test_split_never_appears(count):
    corpus = load_corpus(tiny.config().data)
    pooled = sorted(example.id for example in corpus.train + corpus.validation)
    folds = list(cross_validate.folds(corpus, count))
    assert sorted(example.id for fold in folds for example in fold.validation) == pooled
    for fold in folds:
        assert sorted(each.id for each in fold.train + fold.validation + fold.test) == pooled


def test_one_fold_is_refused():
    with pytest.raises(InputError, match="--folds"):
        cross_validate.cross_validate(tiny.config(), 1)


def test_it_trains_on_each_fold_and_scores_the_series_held_out(monkeypatch):
    scored, score = [], cross_validate._score
    monkeypatch.setattr(
        cross_validate, "_score", lambda system, held: scored.extend(held) or score(system, held)
    )
    scores = cross_validate.cross_validate(tiny.config(train__epochs=1), 2)
    assert len({example.id for example in scored}) == len(scored) == 36
    assert {"true", "distinct_claims", "bleu4", "cider"} <= set(scores)
