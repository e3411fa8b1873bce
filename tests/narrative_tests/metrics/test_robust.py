import numpy as np
import pytest

from narrative.analysis import robust


def test_quantiles_are_those_of_numpy():
    rng = np.random.default_rng(0)
    values = np.where(rng.random((20, 9)) < 0.3, np.nan, rng.normal(size=(20, 9)))
    shares = (0, 0.3, 0.5, 1)
    np.testing.assert_allclose(robust.quantiles(values, *shares), np.nanquantile(values, shares, 1))
    assert np.isnan(robust.median(np.full(3, np.nan)))


@pytest.mark.parametrize("earlier_only", [False, True])
def test_the_nearest_rows_never_hold_the_row_itself(earlier_only):
    among, rows = np.array([1, 2, 4, 5, 6, 9, 11]), np.arange(13)
    for row, near in zip(rows, robust.nearest(rows, among, 4, earlier_only), strict=True):
        before, after = list(among[among < row]), list(among[among > row]) * (not earlier_only)
        wanted = before[::-1][: max(2, 4 - len(after))] + after[: max(2, 4 - len(before))]
        assert list(near[near >= 0]) == sorted(wanted)


def test_runs_and_running_means():
    assert robust.runs(np.array([1, 1, 0, 1], bool)) == [range(2), range(3, 4)]
    assert list(robust.running_mean(np.array([2, 4, np.nan, 6]), 2)) == [1, 3, 2, 3]
