import datetime

import numpy as np
import pytest

from narrative.showing import axes


def time_axis(start, end, lang="en", resolution="minute"):
    ends = (float(axes.numbers(np.datetime64(one))) for one in (start, end))
    return axes.time_axis(*ends, lang, resolution)


def labels(axis):
    return "|".join(axis.ticks.values()).replace("\u00a0", " ")


@pytest.mark.parametrize(
    ("start", "end", "lang", "resolution", "ticks", "caption"),
    [
        (
            "2015-01-27",
            "2015-01-28",
            "en",
            "minute",
            "12 AM|3 AM|6 AM|9 AM|12 PM|3 PM|6 PM|9 PM|12 AM",
            "27 January 2015",
        ),
        (
            "2015-01-27T22",
            "2015-01-29T09",
            "fr",
            "minute",
            "28 janv.|6 h|12 h|18 h|29 janv.|6 h",
            "27 janvier 2015 – 29 janvier 2015",
        ),
        ("2024-02-01", "2024-03-01", "en", "day", "5 Feb|12 Feb|19 Feb|26 Feb", "2024"),
        ("2024-02-01", "2024-02-03", "en", "day", "1 Feb|2 Feb|3 Feb", "2024"),
        ("2023-08-15", "2024-07-01", "fr", "day", "sept.|nov.|2024|mars|mai|juil.", "2023 – 2024"),
        ("2019", "2022", "en", "year", "2019|2020|2021|2022", ""),
        ("1960", "2023", "en", "year", "1960|1970|1980|1990|2000|2010|2020", ""),
        ("0001", "9999-12-31", "en", "day", "2000|4000|6000|8000", ""),
    ],
)
def test_dates_suit_the_span(start, end, lang, resolution, ticks, caption):
    axis = time_axis(start, end, lang, resolution)
    assert (labels(axis), axis.caption) == (ticks, caption)


def test_any_stretch_of_time_has_a_few_ticks_inside_it():
    rng = np.random.default_rng(0)
    for low, length in zip(
        rng.uniform(-2e9, 2e9, 300), 10 ** rng.uniform(0.5, 11, 300), strict=True
    ):
        axis = axes.time_axis(low, low + length, "en", "second")
        assert 2 <= len(axis.ticks) <= 9 and len(axis.fine) <= 60
        assert all(low <= tick <= low + length for tick in [*axis.ticks, *axis.fine])


@pytest.mark.parametrize(
    ("low", "high", "log", "ticks"),
    [
        (0.52, 6.58, False, "0|1|2|3|4|5|6|7"),
        (-0.13, 0.31, False, "-0.1|0|0.1|0.2|0.3"),
        (1.1e9, 3.4e9, False, "1 billion|1.5 billion|2 billion|2.5 billion|3 billion|3.5 billion"),
        (1.12, 670, True, "1|3|10|30|100|300|1,000"),
        (0, 670, True, "0|100|200|300|400|500|600|700"),
    ],
)
def test_values_have_round_ticks(low, high, log, ticks):
    axis = axes.value_axis(low, high, "en", log=log)
    assert labels(axis) == ticks and axis.log == (log and low > 0)


@pytest.mark.parametrize("log", [False, True])
def test_any_range_of_values_has_distinct_ticks_and_lies_inside_its_axis(log):
    rng = np.random.default_rng(1)
    lows = rng.choice([-1, 1], 300) * 10 ** rng.uniform(-30, 30, 300)
    ranges = [(low, low + abs(low) * 10 ** rng.uniform(-17, 8)) for low in lows.tolist()]
    for low, high in [*ranges, (0.0, 0.0), (-1.7e308, 1.7e308), (1e-320, 1.7e308), (0.0, 5e-324)]:
        axis = axes.value_axis(low, high, "fr", log=log)
        assert 2 <= len(set(axis.ticks.values())) == len(axis.ticks) <= 9, (low, high)
        assert 0 <= axis(low) <= axis(high) <= 1, (low, high)


def test_a_zone_is_ignored_so_that_times_stay_on_the_wall_clock():
    zoned = datetime.datetime.fromisoformat("2024-05-01T08:00+02:00")
    assert axes.numbers(zoned) == axes.numbers(np.datetime64("2024-05-01T08:00"))
