"""Which period is told, how much of it, and against what."""

import pandas as pd
import pytest

import truce_jax
from narrative.errors import InputError


def steady(start, end, freq="D", amount=10.0):
    return pd.DataFrame({"date": pd.date_range(start, end, freq=freq), "sales": amount})


def figures(told):
    return told.value, told.previous, told.year_before


@pytest.mark.parametrize(
    ("table", "period"),
    [
        (steady("2024-01-01", "2024-02-29"), "month"),
        (steady("2024-01-01", "2024-01-28"), "week"),
        (steady("2024-01-01", "2024-01-05"), "day"),
        (steady("2024-01-01", "2024-01-01 11:59", "min"), "hour"),
        (steady("2024-01-01", "2024-01-01 00:04", "min"), "minute"),
        (steady("2020-01-01", "2024-01-01", "QS"), "quarter"),
        (steady("2010-01-01", "2024-01-01", "YS"), "year"),
        (steady("2023-01-31", "2024-04-30", "ME"), "month"),
    ],
)
def test_the_period_suits_the_table_and_is_finished(table, period):
    told = truce_jax.report(table).to_dict()
    assert (told["period"], told["finished"]) == (period, True)


def test_an_unfinished_month_is_set_against_the_same_days():
    told = truce_jax.report(steady("2023-01-01", "2024-03-12"))
    assert figures(told) == (120, 120, 120)
    assert "so far (to 12 March 2024), level with the same part of February 2024" in told.text
    assert "year to date is 720, up 1% on the same part of 2023 (710)" in told.text


def test_an_unfinished_day_is_set_against_the_same_hours():
    told = truce_jax.report(steady("2024-03-01", "2024-03-12 09:30", "10min"), period="day")
    assert figures(told) == (580, 580, None)
    assert "(to 9:30 AM on 12 March 2024)" in told.text


def test_a_shorter_month_is_taken_whole():
    told = truce_jax.report(steady("2023-01-01", "2023-03-30"))
    assert figures(told) == (300, 280, None)
    assert "on February 2023" in told.text


def test_a_month_that_ends_on_closed_days_is_finished_and_one_open_day_short_is_not():
    assert truce_jax.report(steady("2024-01-01", "2024-03-29", "B")).details["finished"]
    assert not truce_jax.report(steady("2024-01-01", "2024-05-30", "B")).details["finished"]


def test_a_month_without_rows_is_a_month_without_sales():
    table = steady("2024-01-01", "2024-04-30")
    table = table[table.date.dt.month != 3]
    assert figures(truce_jax.report(table)) == (300, 0, None)
    assert figures(truce_jax.report(table, day="2024-03-05")) == (0, 290, None)
    assert figures(truce_jax.report(table, day="2024-03-05", aggregate="mean")) == (None, 10, None)


def test_a_period_that_the_table_holds_only_in_part_is_not_compared_with():
    told = truce_jax.report(steady("2024-01-20", "2024-02-29"), period="month")
    assert figures(told) == (290, None, None)
    assert "year to date" not in told.text


def test_a_period_that_starts_before_the_table_is_told_as_a_part():
    told = truce_jax.report(steady("2024-01-20", "2024-03-31"), day="2024-01-25")
    assert "totalled 120 in January 2024 (from 20 January 2024)" in told.text


def test_a_time_that_cannot_be_true_picks_no_period():
    table = pd.concat([steady("2024-01-01", "2024-04-30"), steady("2099-01-01", "2099-01-01")])
    told = truce_jax.report(table)
    assert told.value == 300
    assert "cannot be a true time" in told.warnings[0]


@pytest.mark.parametrize(
    ("weekend", "end", "said"),
    [
        (10, "2024-03-31", "there were 31 days against 29, with 10 at weekends against 8"),
        (50, "2024-08-31", "there were 9 weekend days against 8"),
    ],
)
def test_the_calendar_is_said_to_account_for_a_change(weekend, end, said):
    table = steady("2024-01-01", end)
    table.loc[table.date.dt.day_of_week >= 5, "sales"] = weekend
    assert f"The calendar accounts for most of the rise: {said}" in truce_jax.report(table).text
    table.loc[table.date >= end[:7], "sales"] *= 1.4
    assert "calendar" not in truce_jax.report(table).text


def test_monthly_rows_have_no_days_to_count():
    for last in range(70, 100, 5):
        table = steady("2024-01-01", "2024-06-01", "MS", [100, 100, 100, 100, 100, last])
        assert "calendar" not in truce_jax.report(table).text


def test_the_gap_to_a_target_and_the_pace_that_it_takes():
    table = steady("2024-01-01", "2024-04-10")
    wanted = (
        "400 below the target of 500, and reaching it would take 20 a day in the remaining 20 days"
    )
    assert wanted in truce_jax.report(table, target=500).text
    assert wanted in truce_jax.report(table.assign(goal=500), target="goal").text
    assert (
        "20 below the target so far of 120" in truce_jax.report(table.assign(g=12), target="g").text
    )
    planned = steady("2024-01-01", "2024-04-30").assign(budget=20.0)
    planned.loc[planned.date > "2024-04-10", "sales"] = None
    assert (
        "target of 600, and reaching it would take 25 a day"
        in truce_jax.report(planned, target="budget").text
    )
    assert (
        "is 10 above the target of 300."
        in truce_jax.report(table, target="300", day="2024-03-01").text
    )


@pytest.mark.parametrize(("factor", "level"), [(1, "not unusual"), (0.6, "unusually low")])
def test_whether_a_month_is_unusual_allows_for_the_season(factor, level):
    table = steady("2020-01-01", "2024-12-31")
    table["sales"] += table.index * 7 % 11 / 5 + 10 * (table.date.dt.month == 12)
    table.loc[table.date >= "2024-12", "sales"] *= factor
    assert f"The total is {level} for the time of year." in truce_jax.report(table).text


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"period": "hour"}, "too far apart"),
        ({"period": "decade"}, "Use one of"),
        ({"day": "2030-01-01"}, "The rows run from 2024-01-01 to 2024-03-31"),
        ({"day": "soon"}, "is not a day"),
        ({"column": "sale"}, "Did you mean 'sales'"),
        ({"by": "region"}, "--by: no column"),
        ({"target": "nan"}, "Give a number"),
        ({"per": "sales", "aggregate": "mean"}, "Drop it"),
    ],
)
def test_what_cannot_be_done_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        truce_jax.report(steady("2024-01-01", "2024-03-31"), **asked)
