import numpy as np
import pytest
from scipy.spatial.distance import cdist

from truce_jax.data.corpus import Example
from truce_jax.data.generator import generate
from truce_jax.evaluation.classes import class_accuracy
from truce_jax.evaluation.rules import describe
from truce_jax.evaluation.simple_systems import best_constant, nearest_neighbour


def examples(series, captions):
    return tuple(
        Example(id=str(index), series=np.asarray(values), captions=texts)
        for index, (values, texts) in enumerate(zip(series, captions, strict=True))
    )


def test_nearest_neighbour_is_by_l2_and_takes_alternate_values():
    training, long = np.random.default_rng(0).normal(size=(2, 40, 24))
    system = nearest_neighbour(examples(training[:, :12], [("", f"N{i}.") for i in range(40)]))
    nearest = cdist(long[:, ::2], training[:, :12]).argmin(axis=1)
    assert [*map(system, long)] == [*map(system, long[:, ::2])] == [f"n{i}" for i in nearest]


def test_nearest_neighbour_skips_series_without_words():
    system = nearest_neighbour(examples([[0, 0], [9, 9]], [("?",), ("flat",)]))
    assert system(np.zeros(2)) == "flat"


def test_the_constant_has_the_best_overlap_and_not_the_highest_count():
    texts = ["dips", "dips", "It rises at last.", "so it rises at last too"]
    training = examples([[0, 1]] * 4, [(text,) for text in texts])
    assert best_constant(training) == "it rises at last"


@pytest.mark.parametrize("length", [12, 24, 200])
def test_rules_name_the_generators_classes(length):
    generated = generate(280, length=length, seed=3)
    assert class_accuracy(generated, [describe(e.series) for e in generated]) > 0.85


def test_rules_on_a_flat_series():
    assert describe(np.full(12, 40.0)) == "stays flat throughout"
