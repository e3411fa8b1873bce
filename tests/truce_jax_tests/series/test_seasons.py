import numpy as np
import pytest

from truce_jax.series import panel


def periods(values, times=None):
    values = np.atleast_2d(values)
    return panel.Panel(values, times).seasons.period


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
    assert prepared.to_values(0, prepared.heights[0]).std() < 0.1
