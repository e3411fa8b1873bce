import dataclasses
import re

import numpy as np
import pytest

from narrative.data.series import Series
from truce_jax import caption

NOISE = np.random.default_rng(0).normal(size=400)
HILL = [20, 30, 40, 50, 60, 70, 80, 75, 70, 65, 60]


def dated(values, start="2000", name="Sales", **fields):
    first = np.datetime64(start)
    resolution = {4: "year", 7: "month", 10: "day", 13: "minute"}[len(start)]
    times = (first + np.arange(len(values))).astype("datetime64[us]")
    values = np.array(values, float)
    return Series(name=name, values=values, times=times, resolution=resolution, **fields)


def told(values, **options):
    return caption(values, **options).summary.replace("\u00a0", " ").replace("\u202f", " ")


def test_a_rise_and_a_fall():
    assert told(dated(HILL, unit="$")) == (
        "Sales rose 4-fold, from $20 in 2000 to a peak of $80 in 2006, then fell steadily to $60 "
        "in 2010, ending 25% below its peak."
    )
    assert told(dated(HILL, unit="$"), lang="fr") == (
        "La série « Sales » a été multipliée par 4, passant de 20 $ en 2000 à un sommet de 80 $ en "
        "2006, puis a régulièrement baissé, jusqu'à 60 $ en 2010, pour terminer 25 % en dessous de "
        "son sommet."
    )


@pytest.mark.parametrize(
    ("start", "until"),
    [
        ("1990", "jusqu'en 2009"),
        ("2023-01", "jusqu'en août 2024"),
        ("2024-02-13", "jusqu'au 3 mars"),
    ],
)
def test_french_has_its_own_prepositions_and_puts_adverbs_inside_the_verb(start, until):
    values = np.interp(np.arange(40), [0, 5, 19, 21, 39], [10, 20, 20, 70, 90])
    text = told(dated(values, start), lang="fr")
    assert until in text and "a globalement été multipliée par 9" in text
    assert "a fortement augmenté" in text


def test_french_counts_in_milliards():
    text = told(dated(np.linspace(11.3e12, 63.8e12, 9)), lang="fr")
    assert "de 11 300 milliards en 2000 à 63 800 milliards" in text


@pytest.mark.parametrize(
    ("values", "english", "french"),
    [
        ([], "has no data.", "ne contient aucune donnée."),
        ([np.nan] * 5, "has no data.", "ne contient aucune donnée."),
        (
            [np.nan, 2.5],
            "has a single value, 2.5 at row 1.",
            "ne compte qu'une valeur, 2,5 à la ligne 1.",
        ),
        (
            [2, 1],
            "went from 2 at row 0 to 1 at row 1.",
            "est passée de 2 à la ligne 0 à 1 à la ligne 1.",
        ),
        (
            [5, 5, 5],
            "stayed constant at 5 from row 0 to row 2.",
            "est restée constante à 5 de la ligne 0 à la ligne 2.",
        ),
    ],
)
def test_series_with_nothing_to_tell(values, english, french):
    assert told(values) == f"The series {english}"
    assert told(values, lang="fr") == f"La série {french}"


@pytest.mark.parametrize(
    ("name", "unit", "shift", "change"),
    [
        ("Sales", None, 0, "by 50%, from 4 in"),
        ("Power (kW)", "kW", 0, "Power rose steadily by 50%, from 4 kW in"),
        ("Share", "%", 0, "by 2 percentage points, from 4% in"),
        ("Unemployment rate", None, 0, "by 2 points, from 4 in"),
        ("Exchange rate", None, 0, "by 50%, from 4 in"),
        ("Room", "°C", 0, "rose steadily from 4 °C in"),
        ("MeanTemp", None, 0, "rose steadily from 4 in"),
        ("Profit", None, -4, "rose steadily from 0 in"),
        ("Profit", None, -5, "rose steadily from -1 in"),
    ],
)
def test_a_change_is_measured_as_suits_the_series(name, unit, shift, change):
    assert change in told(dated(np.linspace(4, 6, 9) + shift, name=name, unit=unit))


def test_a_unit_replaces_the_header_s():
    assert "2 percentage points" in told(dated(np.linspace(4, 6, 9), unit="kg"), unit="%")


def test_a_long_unit_is_written_once():
    assert told(dated(HILL), unit="constant dollars").count("constant dollars") == 1


def test_a_long_unit_is_written_once_with_means_too():
    months = np.arange(48)
    values = (100 + 2 * months) * (1 + 0.2 * np.cos(months * np.pi / 6))
    text = told(dated(values, "2010-01"), unit="constant dollars")
    assert "an average of" in text and text.count("constant dollars") == 1


def test_the_main_step_comes_first_with_its_exact_time():
    values = np.repeat([40, 10, 30, 90], [100, 60, 140, 100]) + NOISE / 2
    assert told(dated(values, "2024-03-01T00")).startswith(
        "Sales jumped from about 30 to about 90 on 13 March 2024 at 12:00 PM and stayed there. "
        "Before that, it held near 40 from 1 March to 5 March, dropped to about 10 on 5 March at "
        "4:00 AM, "
    )


def test_the_largest_move_is_marked_where_it_is_not_first():
    values = np.interp(np.arange(60), [0, 15, 30, 45, 59], [50, 70, 10, 60, 45])
    assert ". Most notably, it fell steadily by 86% to a low of 10 in 1980" in told(
        dated(values, "1950")
    )


@pytest.mark.parametrize(("sign", "verb"), [(1, "spiked to 99"), (-1, "dipped to -99")])
@pytest.mark.parametrize("detail", ["brief", "normal", "full"])
def test_a_spike_comes_first(sign, verb, detail):
    values = NOISE.copy()
    values[123] = sign * 99
    assert told(values, detail=detail).startswith(f"The series {verb} at row 123")


def test_a_season_is_told_once_and_not_as_turns():
    months = np.arange(120)
    values = (100 + 2 * months) * (1 + 0.2 * np.cos((months - 6) * np.pi / 6))
    first, second, last = (one.text for one in caption(dated(values, "2010-01")).sentences)
    assert first.startswith("Sales rose") and "fell" not in first
    assert second == "It followed a yearly cycle, usually highest in July and lowest in January."
    assert last.endswith("a year earlier.")


def test_a_weekend_is_told_as_a_weekend():
    values = np.tile([100, 100, 100, 100, 100, 60, 60], 12) + NOISE[:84]
    assert "highest on weekdays, at about 100, and lowest at weekends, at about 60" in told(
        dated(values, "2024-01-01")
    )


@pytest.mark.parametrize("length", [20, 100, 1000])
def test_noise_is_told_as_noise(length):
    stories = caption(np.random.default_rng(1).normal(size=(20, length)))
    assert np.mean(["no clear trend" in story.summary for story in stories]) >= 0.8


def test_a_trend_in_noise_is_told_by_typical_values():
    assert told(NOISE + np.arange(400) / 80).startswith("The series rose from about")


def test_growth_by_factors_is_never_flat_and_gets_no_factor_from_its_tiny_base():
    text = told(dated(1.3 ** np.arange(30), "1990"))
    assert "from 1 in 1990 to 2,015 in 2019" in text
    assert "held" not in text and not re.search(r"\d{3}-fold", text)


def test_a_series_that_is_mostly_zeros_is_told_as_such():
    random = np.random.default_rng(0)
    for share in (0.6, 0.9):
        values = random.integers(1, 20, 200) * (random.random(200) > share)
        count = np.count_nonzero(values == 0)
        assert re.search(f"at 0 most of the time|{count} of its 200 values are 0", told(values))


def test_a_short_series_is_not_read_point_by_point():
    story = caption([1, 2, 4, 8, 7, 3])
    assert [phase.pattern for phase in story.phases] == ["rise", "fall"]


def test_waves_beside_a_much_larger_one_are_not_held_near_a_level():
    wave = np.hanning(25)
    text = told(np.concatenate([100 * wave, 90 * wave, 2000 * wave]).round())
    assert "two waves between 0 and" in text and "held" not in text


def test_a_shock_in_a_weekly_rhythm_is_dated_and_sized():
    level = np.interp(np.arange(400), [250, 257], [1000, 100])
    values = level * np.resize([0.9, 1, 1, 1.1, 1.2, 1, 0.8], 400) * (1 + NOISE / 30)
    size, row = re.search(r"(?:fell|dropped) (\d+)%.*? at row (\d+)", told(values)).groups()
    assert 85 <= int(size) <= 93 and 255 <= int(row) <= 260


def test_two_spikes_are_not_several():
    values = NOISE.copy()
    values[[100, 300]] = 99, 90
    assert "99 at row 100 and to 90 at row 300" in told(values, detail="brief")


def test_the_last_value_is_set_against_the_past():
    values = np.interp(np.arange(41), [0, 20, 40], [100, 20, 79])
    assert told(dated(values, "1980")).endswith("79 in 2020, ending at its highest since 1985.")


def test_an_unfinished_period_is_set_apart_but_only_at_the_end_of_a_count():
    orders = dated([*range(200, 310, 10), 120], "2026-01")
    assert told(orders) == (
        "Sales rose steadily by 50%, from 200 in January 2026 to 300 in November. The last value, "
        "120 in December, is 60% below the one before, so that month may be incomplete."
    )
    assert "incomplete" not in told(dataclasses.replace(orders, unit="%"))
    assert "incomplete" not in told(orders.values)
    first, last = caption(dated([*orders.values, *orders.values], "2025-01"), window="year")
    assert "incomplete" not in first.summary and "incomplete" in last.summary


def test_an_unfinished_period_ends_a_level_and_beats_a_low():
    assert "stayed at 4 until 2020." in told(dated([8] + [4] * 20 + [0]))
    text = told(dated([90, 80, 70, 60, 50, 60, 70, 80, 90, 100, 10]))
    assert "incomplete" in text and "to 50 in 2004" in text


def test_a_long_gap_is_told_and_is_no_step():
    text = told(dated([10] * 20 + [np.nan] * 20 + [30] * 20, "1950"))
    assert "There are no values between 1969 and 1990." in text and "jumped" not in text


def test_on_an_axis_a_small_move_is_flat():
    assert "stayed flat, between 50 and 54" in told(np.linspace(50, 54, 60), axis=(0, 100))


def test_steps_keep_their_name():
    loss = Series(name="Loss", values=np.array([9.0, 6, 3]), steps=np.array([0.0, 500, 1000]))
    assert "3 at epoch 1,000" in told(dataclasses.replace(loss, time_column="epoch"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("detail", ["brief", "normal", "full"])
def test_the_largest_floats_leak_no_warning(detail):
    swings = np.array([1, -1.79, 1.79, 0, 1]) * 1e308
    growth, noise = np.linspace(1, 1.79, 50) * 1e308, NOISE / 4 * 1e308
    stories = caption([swings, growth, noise, np.array([1e-300, 1e300, 1e308])], detail=detail)
    assert "1.79e+308" in stories[0].summary and "79%" in stories[1].summary
    assert not any("inf" in story.summary or "nan" in story.summary for story in stories)


def test_a_cycle_that_keeps_no_strict_time_is_told_and_noise_has_none():
    random = np.random.default_rng(3)
    humps = [random.uniform(60, 160) * np.hanning(n + 1)[:-1] for n in random.integers(9, 14, 30)]
    story = caption(dated(np.concatenate(humps).round(), start="1700"))
    assert story.season is None and "a cycle of about 11 years" in story.summary.replace(
        "\xa0", " "
    )
    noises = [random.normal(size=n + 4) for n in (80, 120, 400) for _ in range(20)]
    smooth = [np.convolve(noise, np.ones(5), "valid") for noise in noises]
    assert not any("cycle" in story.summary for story in caption(smooth))


def test_rainfall_is_not_said_to_lie_around_zero_or_mostly_below_its_storms():
    random = np.random.default_rng(0)
    rain = (random.exponential(5, 1000) * (random.random(1000) < 0.4)).round(1)
    rain[[300, 700]] = 90, 80
    text = told(dated(rain, start="2020-01-01"))
    assert "around" not in text and f"mostly between 0 and {np.sort(rain)[-51]:g}" in text


def test_an_extreme_that_is_neither_corner_nor_spike_is_told():
    values = np.append(np.linspace(0, 14, 100), 3 + 1.5 * np.clip(NOISE[:100], -2, 2)).round(1)
    values[170:175] = -1, -5, -8, -5, -1
    assert "-8 at row 172" in told(values)


def test_a_first_value_that_towers_over_noise_is_told():
    values = [895, 84, 70, 76, 83, 96, 78, 76, 72, 65, 77, 63, 66, 71, 65]
    for detail in ("brief", "normal", "full"):
        assert "from 895" in told(values, detail=detail)
        assert "from 30" in told([30, 0, 1, 0, 0, 0], detail=detail)


def test_a_spike_just_before_the_last_value_is_told():
    counts = np.append(np.random.default_rng(0).poisson(0.5, 998), [121, 3])
    assert "121 at row 998" in told(counts, detail="brief")
