import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.series import scaling
from truce_jax.series.scaling import Reduction, checked_axis, reductions, to_axis


def test_a_series_fills_its_own_chart_or_lies_on_the_given_one():
    values = np.array([[2.0, 3.0, 6.0], [-5.0, 5.0, 15.0], [7.0, 7.0, 7.0]])
    assert to_axis(values).tolist() == [[0, 25, 100], [0, 50, 100], [50, 50, 50]]
    assert to_axis(values, (0, 10)).tolist() == [[20, 30, 60], [0, 50, 100], [70, 70, 70]]


def test_rounding_noise_is_constant_and_huge_values_do_not_overflow():
    assert to_axis(np.array([0.1 + 0.2, 0.3])).tolist() == [50, 50]
    assert to_axis(np.array([-1.7e308, 0, 1.7e308])).tolist() == [0, 50, 100]


@pytest.mark.parametrize("axis", [(1, 1), (2, 1), (0, np.inf), (0,), ("a", "b"), "01", 5])
def test_a_bad_axis_is_refused(axis):
    with pytest.raises(InputError, match="two finite numbers"):
        checked_axis(axis)


@pytest.mark.parametrize("length", [12, 13, 50, 1001])
def test_views_equal_a_loop_over_twelfths(length):
    heights = np.random.default_rng(length).uniform(0, 100, length).astype(np.float32)
    twelfth = np.minimum(np.arange(length) * 12 // (length - 1), 11)
    positions = np.arange(length) / (length - 1)
    views = reductions(heights[None], positions)[:, 0]
    assert views[Reduction.HIGH].tolist() == [heights[twelfth == i].max() for i in range(12)]
    assert views[Reduction.LOW].tolist() == [heights[twelfth == i].min() for i in range(12)]


@pytest.mark.parametrize("length", [3, 13, 16, 25, 49, 100, 1201, 70_001])
def test_even_spacing_changes_nothing(length):
    values = np.random.default_rng(length).normal(size=(2, length)).cumsum(1)
    positions = np.linspace(0, 1, length)
    for parts in (12, 24):
        assert (scaling.cut(length, None, parts) == scaling.cut(length, positions, parts)).all()
    heights = to_axis(values)
    np.testing.assert_allclose(reductions(heights), reductions(heights, positions), atol=1e-4)


def test_twelve_points_are_kept_and_three_are_joined_by_lines():
    heights = np.random.default_rng(0).uniform(0, 100, 12).astype(np.float32)
    np.testing.assert_allclose(to_model_points(heights), heights, atol=1e-4)
    np.testing.assert_allclose(to_model_points([0, 55, 110]), np.arange(12) * 10, atol=1e-4)


def test_views_follow_time_and_not_rows():
    positions = np.append(np.linspace(0, 0.05, 99), 1.0)
    heights = np.zeros((1, 100), np.float32)
    heights[0, 50] = 100
    assert reductions(heights, positions)[Reduction.HIGH, 0].argmax() == 0


def to_model_points(heights):
    return reductions(np.asarray(heights, np.float32)[None])[Reduction.LEVEL, 0]
