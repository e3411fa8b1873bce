import numpy as np
import pytest

from truce_jax.captioning.metrics import robust
from truce_jax.captioning.metrics.periods import Calendar


@pytest.mark.parametrize("share", [0, 0.25, 0.5, 0.9, 1])
def test_quantile_agrees_with_numpy(share):
    rng = np.random.default_rng(0)
    values = np.where(rng.random((30, 9)) < 0.3, np.nan, rng.normal(size=(30, 9)))
    for axis in (0, 1):
        expected = np.nanquantile(values, share, axis)
        np.testing.assert_allclose(robust.quantile(values, share, axis), expected)


@pytest.mark.parametrize(
    "calendar",
    [
        Calendar("day", 48, 6 * 3600 * 10**6),
        Calendar("week", 7),
        Calendar("quarter", 13),
        Calendar("year", 4),
        Calendar("decade", 10),
    ],
)
def test_a_time_lies_between_the_edges_of_its_slot(calendar):
    times = np.random.default_rng(0).integers(-(10**15), 10**15, 300).astype("datetime64[us]")
    for time, slot in zip(times, calendar.slot_of(times), strict=True):
        assert calendar.start_of(slot) <= time < calendar.start_of(slot + 1)
