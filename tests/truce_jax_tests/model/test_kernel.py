import jax
import numpy as np
import pytest
from scipy.special import softmax

from tests.truce_jax_tests.model import plain
from tests.truce_jax_tests.model.toys import toy_model, toy_pairs
from truce_jax.model import kernel
from truce_jax.model.build import build_model
from truce_jax.model.spec import ModelSpec
from truce_jax.model.views import MODULE_TYPES, VIEWS


def every_type():
    types = tuple(MODULE_TYPES)
    return toy_model(patterns=types, module_types=types, shared_combine=False, popularity=True)


@pytest.mark.parametrize(("seed", "width"), [(0, 3), (1, 3), (2, 4)])
def test_kernel_and_prior_equal_a_loop_over_programs(seed, width):
    model, pairs = toy_model(seed, pattern_width=width), toy_pairs(seed)
    scores = model.programs(pairs.series, pairs.lengths)
    for row, length in enumerate(pairs.lengths):
        expected = plain.truth_scores(model.programs, pairs.series[row, :length])
        np.testing.assert_allclose(scores.truth[row].ravel(), expected, atol=1e-5)
        prior = np.exp(kernel.log_prior(scores)[row])
        np.testing.assert_allclose(prior, softmax(8 * expected), atol=1e-5)


def test_padding_changes_no_score():
    programs = every_type().programs
    series = np.random.default_rng(0).uniform(0, 100, (3, 9)).astype("f4")
    padded = np.pad(series, ((0, 0), (0, 6)), constant_values=1e4)
    np.testing.assert_allclose(
        programs(padded, np.full(3, 9)).logits, programs(series).logits, atol=1e-5
    )


def test_a_module_learns_only_from_the_views_of_its_type():
    arrays, pairs = every_type().programs.arrays(), toy_pairs()
    slopes = jax.grad(lambda a: kernel.score(a, pairs.series, pairs.lengths).log_odds.sum())(arrays)
    used = np.abs(slopes["kernel_0"]).sum(axis=(1, 3)) > 0
    for row, expected in zip(used, MODULE_TYPES.values(), strict=True):
        assert {name for name, read in zip(VIEWS, row, strict=True) if read} == set(expected)


def test_mirrored_modules_start_as_each_other_s_opposite():
    programs = build_model(ModelSpec(mirrored_patterns=True, spread_locates=3), 9).programs
    series = np.random.default_rng(0).uniform(0, 100, (4, 12)).astype("f4")
    upright, negated = programs(series), programs(100 - series)
    np.testing.assert_allclose(upright.truth[:, 0::2], negated.truth[:, 1::2], atol=1e-5)
    assert np.diff(upright.locate[0, :3] @ np.arange(12)).min() > 3


def test_the_traced_kernel_does_not_grow_with_the_programs():
    def operations(patterns, locates):
        model = toy_model(
            patterns=("p",) * patterns, module_types=("slope",) * patterns, locates=("l",) * locates
        )
        traced = jax.make_jaxpr(kernel.run)(model.programs.arrays(), np.zeros((12, 2), "f4"))
        return len(traced.eqns)

    assert operations(2, 3) == operations(16, 20)


def test_a_resampling_model_scores_a_line_alike_at_any_length():
    own, resampling = toy_model().programs, toy_model(points=12).programs
    walk = np.random.default_rng(0).uniform(0, 100, 12).astype("f4")
    np.testing.assert_allclose(resampling(walk).truth, own(walk).truth, atol=1e-5)
    lengths = np.array([5, 12, 23, 48])
    lines = np.stack(
        [np.pad(np.linspace(10, 90, n), (0, 48 - n), constant_values=1e4) for n in lengths]
    )
    spreads = [np.ptp(np.asarray(p(lines, lengths).truth), axis=0).max() for p in (resampling, own)]
    assert spreads[0] < 0.1 * spreads[1]
