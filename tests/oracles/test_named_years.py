import pytest

from tests.oracles.named_years import agreement, named_years


def test_years_agree_within_one_and_are_pooled():
    assert named_years("2000, 2001, 2002 and 2008–2009", range(2000, 2011)) == {2002, 2008}
    found = agreement([({2003, 2008}, {2004}), ({2005}, {2001, 2010, 2015})])
    assert found == pytest.approx((1 / 3, 1 / 4, 2 / 7, 1.5))
