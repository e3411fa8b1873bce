import numpy as np
import pytest

from narrative.claims.courses import Drop
from narrative.data.series import Series


@pytest.mark.parametrize(("first", "holds"), [(4.0, True), (6.0, False)])
def test_a_drop_is_not_dated_before_it_has_gone_half_way(first, holds):
    series = Series(name="load", values=np.array([10.0] * 30 + [first] + [0.0] * 30))
    assert Drop(series=series, time=30, from_=10.0, to=0.0, sides=(29, 31)).holds() == holds
