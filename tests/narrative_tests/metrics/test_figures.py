"""Totals and means, what they are compared with, and the checks before "ordinary" is said."""

import numpy as np
import pytest

import narrative
from narrative.reading import read_series
from tests.narrative_tests.metrics.made_up import MONDAY, office, series, unusual, without


@pytest.fixture
def case(shared_data):
    def tell(name, **options):
        folder = (
            shared_data / "series"
            if name.startswith(("eia", "fred"))
            else shared_data.parent / "cases/metrics"
        )
        (story,) = narrative.narrate(read_series(folder / f"{name}.csv"), **options)
        return story

    return tell


def figure(one, **options):
    return narrative.narrate([one], **options)[0].to_dict()["figure"]


@pytest.mark.parametrize(
    ("name", "details", "aggregate"),
    [
        ("orders", {}, "sum"),
        ("value", {}, "sum"),
        ("value", {"unit": "%"}, "mean"),
        ("activeUsers", {}, "mean"),
        ("request latency", {}, "mean"),
    ],
)
def test_counts_are_summed_and_levels_averaged(name, details, aggregate):
    metric, own = series(office().ravel(), name=name, **details), office()[0]
    assert figure(metric)["aggregate"] == aggregate
    assert figure(metric, aggregate="sum")["value"] == own.sum()
    assert figure(metric, aggregate="mean")["value"] == pytest.approx(own.mean())


def test_a_counter_becomes_a_rate_across_its_restart():
    rises = office().ravel()
    rises[10 * 24 + 12] = 3000
    counter = np.append(0, rises.cumsum())
    counter[100:] -= counter[99]
    stories = narrative.narrate([series(counter, name="requests_total")])
    assert [one.to_dict()["figure"]["value"] for one in stories[:21]] == list(
        rises.reshape(-1, 24).sum(1)
    )
    assert unusual(stories) == {"2024-03-14": ["spike"]} and "3,000 an hour" in stories[10].text


def test_an_unfinished_period_is_compared_with_the_same_part_of_the_one_before():
    metric = series(office().ravel(), name="orders")
    (story,) = narrative.narrate([metric], day="last", now="2024-03-20T10:20")
    found = story.to_dict()["figure"]
    assert (found["value"], found["previous"]) == (office()[16, :10].sum(), office()[15, :10].sum())
    assert story.paragraphs[0].startswith("So far") and not story.unusual


def test_totals_with_values_missing_are_not_given_as_a_percentage():
    (story,) = narrative.narrate(
        [without(series(office().ravel(), name="orders"), slice(58, 62))], day="2024-03-06"
    )
    assert (
        "over 20 values" in story.text and "over 24 values" in story.text and "%" not in story.text
    )


def test_hours_and_months():
    values = np.random.default_rng(0).poisson(100, 500 * 24).astype(float)
    metric = series(values, name="orders")
    months = metric.times.astype("datetime64[M]").astype(str)
    assert figure(metric, period="month", day="2025-05-09") == {
        "aggregate": "sum",
        "value": values[months == "2025-05"].sum(),
        "previous": values[months == "2025-04"].sum(),
        "year_before": values[months == "2024-05"].sum(),
    }
    hours = narrative.narrate([metric], period="hour", day="2024-03-05")
    assert [one.to_dict()["figure"]["value"] for one in hours] == list(values[24:48])


def test_a_yearly_cycle_is_no_trend_and_its_season_no_alert():
    times = MONDAY + np.arange(4 * 365) * np.timedelta64(1, "D")
    december = times.astype("datetime64[M]").astype(int) % 12 == 11
    values = 1000 + 300 * np.sin(np.arange(len(times)) / 58.13) + 600 * december
    values += np.random.default_rng(0).normal(0, 25, len(times))
    found = narrative.incidents([series(values, 1440)])
    assert not [one for one in found if one.severity == "alert" or "trended" in one.text]


@pytest.mark.parametrize("seed", range(4))
def test_a_slide_within_one_year_of_weeks_is_told_and_their_noise_is_not(seed):
    noise = np.random.default_rng(seed).normal(1000, 20, 56)
    for fall, labels in ((0, []), (0.3, ["trend down"])):
        weekly = series(noise * np.linspace(1, 1 - fall, 56), minutes=7 * 1440, name="price")
        (story,) = narrative.narrate([weekly], day="last")
        assert [fact["label"] for fact in story.facts] == labels


def test_a_slow_slide_is_told_with_the_year_before(case):
    story = case("slow_slide", day="last")
    assert story.paragraphs[0].startswith("“orders” totalled 3,834, 4% below the week before")
    assert "40% below a year before" in story.text and story.severity == "note"


@pytest.mark.parametrize(
    ("name", "day", "words"),
    [
        (
            "eia_brent",
            "2008-11-18",
            "44.91 on Friday 21 November was the lowest since February 2005",
        ),
        (
            "fred_dgs10",
            "2020-03-09",
            "0.54 on Monday 9 March was the lowest since the record began",
        ),
    ],
)
def test_a_record_is_no_ordinary_week(case, name, day, words):
    story = case(name, day=day)
    assert story.unusual and words in story.text


def test_a_mean_is_no_record_if_a_week_with_a_holiday_went_further():
    values = 100 + np.random.default_rng(0).normal(0, 0.01, (40, 7))
    values[3, 0], values[10], values[35] = 104, 103, 102
    values[10, 4] = np.nan
    (story,) = narrative.narrate([series(values.ravel(), 1440, name="price")], day="2024-11-04")
    assert story.facts and "highest" not in story.text


def test_an_uneven_counter_has_no_gap_at_its_end_and_no_short_history():
    random = np.random.default_rng(0)
    for pauses in (random.exponential(1, 300), random.choice([1, 1, 1, 1, 30], 300)):
        times = MONDAY + (3600 * np.append(pauses, 3).cumsum()).astype("timedelta64[s]")
        meter = series(np.arange(301) * 2.5, name="bytes_total", times=times)
        stories = narrative.narrate([meter])
        assert not any("too short" in story.text for story in stories)
        assert all(gap["end"] for gap in stories[-1].to_dict()["gaps"])


def test_uneven_readings_are_weighted_by_time(case):
    story = case("on_change", day="2024-05-10")
    assert "weighted by time" in story.text
    assert [fact["value"] for fact in story.facts] == [pytest.approx(36.7, abs=1)]


def test_a_north_wind_is_one_turn_and_no_spike(case):
    (fact,) = case("wind", day="2024-05-13").facts
    assert abs((fact["value"] + 180) % 360 - 180) < 5 and 240 < fact["usual"]["low"] < 260


def test_an_unfinished_hour_is_no_drop(case):
    assert case("partial_hour", day="last", now="2024-05-22T10:20").severity is None
    assert case("partial_hour", day="last", now="2024-05-22T11:20").severity == "alert"


def test_a_change_of_clocks_is_no_gap(case):
    story = case("dst_spring_naive", day="2024-03-31")
    assert story.severity is None and "--timezone" in story.facts[0]["reason"]
