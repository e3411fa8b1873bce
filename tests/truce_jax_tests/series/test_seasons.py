import numpy as np
import pytest

from narrative.analysis import seasons
from narrative.reading import read_series
from tests.trials.turning_points import DATED, dated_rates
from truce_jax.series import panel
from truce_jax.series.clock import clock_of, even_clock

WEEK = np.array([0.9, 1, 1, 1, 1.3, 1.1, 0.7])


def periods(values, times=None):
    values = np.atleast_2d(values)
    return panel.Panel(values, times).seasons.period


def dates(count, unit, step=1):
    return (np.datetime64("2021", unit) + step * np.arange(count)).astype("datetime64[us]")


def what_is_left(values, times=None):
    clock = even_clock(len(values)) if times is None else clock_of(times)
    left = values[None].astype(float)
    seasons.remove(left, clock.steps, clock.calendar)
    return left[0]


@pytest.mark.parametrize("count", [28, 48, 100, 500])
def test_seasons_are_rare_in_noise_and_usual_in_four_cycles(count):
    random = np.random.default_rng(count)
    noise = random.normal(size=(800, count))
    assert np.isfinite(periods(noise)).mean() <= 0.01
    assert np.isfinite(periods(noise.cumsum(1))).mean() <= 0.02
    turns = 4 * np.arange(count) / count + random.random((200, 1))
    found = periods(3 * np.sin(2 * np.pi * turns) + turns + noise[:200])
    assert (np.abs(found / (count / 4) - 1) < 0.06).mean() >= 0.95


def test_a_staircase_and_a_single_bump_are_no_seasons():
    rows = np.arange(200)
    assert np.isnan(periods([rows // 25, np.exp(-(((rows - 90) / 12) ** 2))])).all()


def test_a_period_counts_the_steps_in_gaps():
    days = np.arange("2021-01-04", "2021-08-01", dtype="datetime64[D]")
    weekdays = days[np.is_busday(days)]
    values = (weekdays - days[0]).astype(int) % 7 + np.random.default_rng(0).normal(
        0, 0.3, len(weekdays)
    )
    assert periods(values, weekdays) == [7]
    assert periods(values) == [5]


def test_a_year_of_weeks_is_not_rounded():
    weeks = np.arange("2010-01-04", "2020-01-01", 7, dtype="datetime64[D]")
    values = np.sin(2 * np.pi * weeks.astype(int) / 365.25)
    assert periods(values, weeks) == pytest.approx([365.2425 / 7])


def test_two_seasons_are_removed_and_the_stronger_is_given():
    rows = np.arange(24 * 7 * 8)
    values = 3 * np.sin(2 * np.pi * rows / 24) + np.sin(2 * np.pi * rows / 168)
    prepared = panel.Panel(values[None])
    assert prepared.seasons.period == [24]
    assert what_is_left(values).std() < 0.1


def test_two_years_are_enough_on_the_calendar_alone():
    sales = np.array([90.0, 135, 145, 235, 120, 135, 195, 280])
    assert periods(sales, dates(8, "M", 3)) == [4]
    assert np.isnan([periods(sales), periods(sales, dates(8, "Y"))]).all()


@pytest.mark.parametrize(("year", "count"), DATED.values(), ids=DATED)
def test_short_dated_series_have_a_season_only_if_one_is_planted(year, count):
    *false, found, beside_a_step = dated_rates(year, count, 1000, seed=0)
    assert max(false) <= (0.04 if count == 8 else 0.025)
    assert found >= (0.7 if count == 8 else 0.9)
    assert beside_a_step >= 0.9 or count < 3 * year


def test_a_season_that_scales_leaves_a_cliff_sharp():
    level = np.where(np.arange(280) < 200, 1000.0, 100)
    values = level * np.tile(WEEK, 40) * np.random.default_rng(0).normal(1, 0.01, 280)
    np.testing.assert_allclose(what_is_left(values, dates(280, "D")), level, rtol=0.05)


def test_a_closed_day_does_not_blow_up():
    level = np.linspace(100, 400, 140)
    values = level * np.tile([1.2, 1.2, 1.2, 1.2, 1.2, 1, 0], 20)
    values += np.random.default_rng(0).normal(0, 2, 140)
    np.testing.assert_allclose(what_is_left(values, dates(140, "D")), level, atol=15)


def test_a_rhythm_that_changes_shape_is_removed_and_a_spike_is_not():
    shapes = np.linspace(WEEK, [1.6, 1.2, 1.2, 1.1, 1.1, 0.5, 0.3], 60).ravel()
    values = 100 * shapes + np.random.default_rng(0).normal(0, 1, 420)
    values[200] += 300
    prepared = panel.Panel(values[None], dates(420, "D"))
    assert prepared.spikes[1].tolist() == [200]
    assert np.delete(what_is_left(values, dates(420, "D")), 200).std() < 3


def test_a_series_gets_the_same_season_in_any_company():
    random, rows = np.random.default_rng(0), np.arange(600)
    cycles = np.sin(2 * np.pi * rows / np.array([[7], [12.5], [103], [160]]))
    values = (5 + rows / 60) * (3 + cycles) + random.normal(size=(4, 600))
    together = panel.Panel(values)
    for own, heights, swing in zip(values, together.heights, together.seasons.swing, strict=True):
        alone = panel.Panel(own[None])
        np.testing.assert_allclose(alone.heights[0], heights, atol=1e-5)
        assert alone.seasons.swing == pytest.approx([swing])


@pytest.mark.parametrize(
    ("name", "period"),
    [("us_covid_daily", 7), ("melbourne_pedestrians", 7), ("champagne_monthly", 12)],
)
def test_real_seasons_leave_no_rhythm_and_nothing_below_zero(shared_data, name, period):
    (series,) = read_series(shared_data / "stories" / f"{name}.csv")
    known = ~np.isnan(series.values)
    values, times = series.values[known], series.times[known]
    assert periods(values, times) == [period]
    left = what_is_left(values, times)
    assert left.min() > -0.002 * left.max()
    moves = np.diff(left)
    assert np.corrcoef(moves[period:], moves[:-period])[0, 1] < 0.33
