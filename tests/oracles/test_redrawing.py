import itertools

import numpy as np
import pytest

from tests.oracles import redrawing
from tests.oracles.redrawing import Chart

CHART = Chart("abcdefg", np.array([0, 1, 2, 3, 4, 5, 8.0]), np.array([0, 3, 2, 9, 4, 5, 8.0]))
RISE = {"kind": "rise", "start": "a", "end": "g"}


@pytest.mark.parametrize(
    ("claims", "drawing", "moments"),
    [
        ([], [0, 1, 2, 3, 4, 5, 8], 2),
        (
            [{"kind": "jump", "time": "d"}, {"kind": "range", "start": "b"}],
            [0, 1, 2, 3, 4, 5, 8],
            2,
        ),
        ([{"kind": "highest", "time": "d", "since": "b"}], [0, 3, 6, 9, 8.8, 8.6, 8], 3),
        ([{"kind": "spike", "time": "d"}, RISE], [0, 1, 2, 9, 4, 5, 8], 3),
        ([{"kind": "fall", "start": "d", "end": "f"}, RISE], [0, 1, 2, 9, 7, 5, 8], 4),
        ([{"kind": "level", "start": "a", "end": "c", "value": 2}], [2, 2, 2, 3, 4, 5, 8], 3),
    ],
)
def test_each_kind_draws_as_defined(claims, drawing, moments):
    assert redrawing.draw(CHART, claims) == (pytest.approx(drawing), moments)


def test_the_error_is_the_mean_gap_as_a_share_of_the_range():
    assert redrawing.redraw(CHART, [RISE]) == pytest.approx((8 / 7 / 9, 2, 8 / 7 / 9))
    assert redrawing.redraw(CHART._replace(values=np.ones(7)), []) == (0, 2, 0)


@pytest.mark.parametrize("moments", range(2, 11))
def test_the_least_error_is_that_of_brute_force(moments):
    random = np.random.default_rng(moments)
    chart = Chart(range(10), random.uniform(0.1, 1, 10).cumsum(), random.normal(size=10).cumsum())
    errors = [
        redrawing.error(chart, redrawing.through(chart, [0, *inner, 9]))
        for inner in itertools.combinations(range(1, 9), moments - 2)
    ]
    assert redrawing.least_error(chart, moments) == pytest.approx(min(errors), abs=1e-12)
