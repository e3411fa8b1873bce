"""What a series is taken for, and when a period may be called ordinary."""

import dataclasses

import numpy as np
import pytest

import narrative
from narrative.data.unread import Unread
from narrative.noticing.metrics.metric import Metric
from narrative.options import Options
from narrative.reading import read_series
from tests.narrative_tests.metrics.made_up import MONDAY, office, series


def last(one, **options):
    (story,) = narrative.narrate([one], day="last", **options)
    return story


def sales(rows_each_day, unit="s", seed=0):
    """A row for each sale, at any moment of its day."""
    random, day = np.random.default_rng(seed), np.timedelta64(1, "D") // np.timedelta64(1, unit)
    ticks = [n * day + random.integers(0, day, rows) for n, rows in enumerate(rows_each_day)]
    times = MONDAY + np.sort(np.concatenate(ticks)).astype(f"timedelta64[{unit}]")
    return series(random.integers(20, 40, len(times)), name="sales", times=times)


def test_a_meter_that_steps_back_a_little_is_a_counter():
    values = 200 + np.cumsum(np.random.default_rng(0).integers(1, 6, 24 * 14)) / 10
    values[[100, 250]] = values[[99, 249]] - 0.1
    figure = last(series(values, name="energy (kWh)")).to_dict()["figure"]
    assert figure["aggregate"] == "rate"
    assert figure["value"] == pytest.approx(values[-1] - values[-24])


def test_a_level_that_drifts_up_is_no_counter():
    values = 200 + np.cumsum(np.random.default_rng(0).normal(0.3, 1, 24 * 14))
    assert last(series(values, name="x")).to_dict()["figure"]["aggregate"] == "mean"


@pytest.mark.parametrize("unit", ["h", "m", "s"])
@pytest.mark.parametrize("rows", [400, 20])
def test_a_total_is_unusual_though_each_row_is_ordinary(unit, rows):
    stories = narrative.narrate([sales([100] * 20 + [rows] + [100] * 3, unit)])
    assert stories[20].severity == "alert"
    assert "alert" not in [story.severity for story in stories[:20]]


def test_an_odd_total_is_told_against_the_other_days():
    one = sales([100] * 20 + [400, 100])
    totals = np.bincount((one.times - MONDAY) // np.timedelta64(1, "D"), one.values)
    story = narrative.narrate([one])[20]
    (fact,) = [fact for fact in story.facts if fact["label"] == "total high"]
    assert fact["value"] == totals[20]
    assert totals.min() <= fact["usual"]["low"] < fact["usual"]["high"] <= totals[:20].max()
    assert f"totalled {totals[20]:,.0f}, against a usual" in story.text


@pytest.mark.parametrize(
    ("name", "scale", "aggregate"), [("step", 1, "sum"), ("error", 0.01, "mean")]
)
def test_a_name_in_the_singular_counts_whole_things(name, scale, aggregate):
    one = sales([30] * 8)
    one = dataclasses.replace(one, name=name, values=one.values * scale)
    assert last(one).to_dict()["figure"]["aggregate"] == aggregate


def test_slots_follow_the_values_and_not_the_span():
    minutes = np.add.outer(np.arange(100) * 36 * 1440, np.arange(20)).ravel()
    one = series(np.ones(2000), times=MONDAY + minutes.astype("timedelta64[m]"))
    assert len(Metric(one, None, None, Options()).grid.mean) < 25 * len(one)


@pytest.mark.parametrize("damaged", ["{time},#REF!", "yesterday,700"])
@pytest.mark.parametrize(
    ("lang", "calm", "doubt"),
    [("en", "ordinary", "could not be read"), ("fr", "ordinaire", "n'a pas pu être lue")],
)
def test_a_day_with_an_unread_row_is_not_called_ordinary(damaged, lang, calm, doubt):
    one = series(office().ravel())
    rows = [f"{time},{value}" for time, value in zip(one.times, one.values, strict=True)]
    rows.insert(-12, damaged.format(time=one.times[-12]))
    *_, before, story = narrative.narrate(read_series("\n".join(rows).encode()), lang=lang)
    assert calm in before.text and doubt not in before.text
    assert calm not in story.text and doubt in story.text.replace("’", "'")
    assert story.to_dict()["unread"] == 1


def test_values_after_now_are_reported():
    story = last(series(office().ravel()), now="2024-03-24T12:30")
    assert "11 more values come after 12:30 PM" in story.text
    assert "unusual" not in story.text and "last value" not in story.text


def test_no_incident_is_claimed_only_of_what_was_judged():
    one = series(office().ravel())
    damaged = dataclasses.replace(one, unread=Unread.at(one.times[[30]]))
    assert not narrative.incidents([one]) and not narrative.incidents([damaged], day="last")
    for doubted, options, words in (
        (damaged, {}, "One row could not be read"),
        (one, {"now": "2024-03-24T12:30"}, "11 more values"),
        (one.take(slice(60)), {}, "too short"),
    ):
        (told,) = narrative.incidents([doubted], **options)
        assert words in told.text and told.severity is None


@pytest.mark.parametrize(
    ("name", "start", "faults", "total"),
    [
        ("energy_kwh", 5120.0, {130: 0.0}, 7.2),  # one reading of nothing
        ("water_total", 99961.0, {131: 99999.9}, 6.9),  # a step back just after rolling over
        ("odometer", 88000.0, dict.fromkeys(range(5, 240, 12)), 7.2),  # many steps back
    ],
)
def test_a_meter_that_misreads_is_still_a_counter(name, start, faults, total):
    values = ((start + 0.3 * np.arange(240)).round(1) % 100_000).round(1)
    for row, value in faults.items():
        values[row] = values[row - 1] - 0.3 if value is None else value
    meter = dataclasses.replace(series(values), name=name)
    figure = narrative.narrate([meter])[5].to_dict()["figure"]
    assert (figure["aggregate"], figure["value"]) == ("rate", total)


def test_a_value_does_not_stand_for_months():
    seconds = np.add.outer(np.arange(40) * 60 * 86_400, np.arange(20) ** 2).ravel()
    one = series(np.arange(800) % 7 + 0.5, times=MONDAY + seconds.astype("timedelta64[s]"))
    (last,) = narrative.narrate([one], day="last")
    assert last.to_dict()["figure"]["previous"] is None
