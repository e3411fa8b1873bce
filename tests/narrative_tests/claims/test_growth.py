"""Growth compares like with like, whatever the season and wherever the stretch starts and ends."""

import dataclasses

import numpy as np
import pytest

from narrative.claims.cycles import PERIODS
from narrative.data.series import Series
from narrative.data.shown import DatesShown
from narrative.language import Figures
from narrative.noticing.years import growth
from narrative.writing.growth import sides
from narrative.writing.writer import Writer

YEAR, WEEK, DAY = (PERIODS[name] for name in ("yearly", "weekly", "daily"))


def dated(first, stop, step=1, cycle=YEAR, missing=(), **fields):
    """A strong season about 100, which is 50 higher from half-way."""
    times = np.arange(np.datetime64(first), np.datetime64(stop), step)
    unit = {"M": "quarter" if step == 3 else "month", "D": "day", "h": "minute"}
    resolution = unit[np.datetime_data(times.dtype)[0]]
    turns = times.astype("datetime64[s]").astype(float) / cycle
    values = 100 + 60 * np.sin(2 * np.pi * turns) + 50 * (np.arange(len(times)) >= len(times) / 2)
    values[list(missing)] = np.nan
    times = times.astype("datetime64[us]")
    return Series(name="sales", values=values, times=times, resolution=resolution, **fields)


def words(claim, lang="en"):
    writer, quote = Writer(lang), Figures([1, 2], lang)
    with DatesShown.of([claim.series]).applied():
        earlier, later = sides(writer, claim, lambda mean: quote(1 if mean == claim.from_ else 2))
        phrase = writer.say("time.span", start=earlier, end=later)
    assert [(mark.y, mark.label) for mark in writer.marks] == [(claim.from_, "1"), (claim.to, "2")]
    return writer.language.phrase(phrase)


CASES = [
    (dated("2019-01", "2023-01"), YEAR, "in 2019", "in 2022"),
    (dated("2019-01-07", "2023-01-01", 7), YEAR, "in 2019", "in 2022"),
    (dated("2023-01", "2025-01", 3), YEAR, "in 2023", "in 2024"),
    (
        dated("2019-01", "2022-10"),
        YEAR,
        "in January to September 2019",
        "in the same months of 2022",
    ),
    (
        dated("2019-01-01", "2022-10-12"),
        YEAR,
        "in January to September 2019",
        "in the same months of 2022",
    ),
    (dated("2019-05", "2023-01"), YEAR, "in May to December 2019", "in the same months of 2022"),
    (
        dated("2019-01", "2023-01", missing=[3]),
        YEAR,
        "in May to December 2019",
        "in the same months of 2022",
    ),
    (dated("2019-01", "2023-01", missing=[7, 19, 31, 43]), YEAR, "in 2019", "in 2022"),
    (dated("2019-01", "2022-10", 3), YEAR, "in Q1 to Q3 2019", "in the same quarters of 2022"),
    (
        dated("2019-04", "2023-04"),
        YEAR,
        "in the 12 months from April 2019",
        "in the 12 months to March 2023",
    ),
    (
        dated("2019-04", "2021-04", 3),
        YEAR,
        "in the 12 months from April 2019",
        "in the 12 months to March 2021",
    ),
    (
        dated("2019-01", "2023-02"),
        YEAR,
        "in the 12 months from January 2019",
        "in the 12 months to January 2023",
    ),
    (
        dated("2019-01", "2021-01", dates_shown="no year"),
        YEAR,
        "in January to December",
        "in the same months a year later",
    ),
    (
        dated("2024-03-03", "2024-04-11", cycle=WEEK),
        WEEK,
        "in the week from 3 March 2024",
        "in the week to 10 April",
    ),
    (
        dated("2024-03-03", "2024-04-11", cycle=WEEK, missing=[2]),
        WEEK,
        "in the week from 6 March 2024",
        "in the week to 10 April",
    ),
    (dated("2024-03-03T15", "2024-03-09T07", cycle=DAY), DAY, "on 4 March 2024", "on 8 March"),
    (
        dated("2024-03-01", "2024-04-11", cycle=10 * DAY),
        10 * DAY,
        "between 1 March 2024 and 10 March",
        "between 1 April and 10 April",
    ),
]


@pytest.mark.parametrize(("series", "cycle", "earlier", "later"), CASES)
def test_the_season_cancels_out(series, cycle, earlier, later):
    claim = growth(series, 0, len(series) - 1, cycle)
    assert claim.to - claim.from_ == pytest.approx(50, abs=1)
    assert claim.sign == 1
    assert words(claim) == f"from an average of 1 {earlier} to 2 {later}"
    assert [point.row for point in claim.evidence()] == [*claim.spans[0], *claim.spans[1]]


@pytest.mark.parametrize(
    ("case", "text"),
    [
        (0, "en 2019 à 2 en 2022"),
        (3, "entre janvier et septembre 2019 à 2 sur la même période de 2022"),
        (
            9,
            "sur les douze mois à compter d'avril 2019 à 2 sur les douze mois achevés en mars 2023",
        ),
        (13, "la semaine du 3 mars 2024 à 2 la semaine achevée le 10 avril"),
    ],
)
def test_french(case, text):
    series, cycle, *_ = CASES[case]
    assert words(growth(series, 0, len(series) - 1, cycle), "fr") == f"de 1 en moyenne {text}"


def test_rows_without_dates():
    claim = growth(Series(name="", values=np.array([9.0, 5, 1, 8, 4, 0, 7, 3])), 0, 7, 3)
    assert (claim.from_, claim.to, claim.sign) == (5, pytest.approx(10 / 3), -1)
    assert "1 between row 0 and row 2 to 2 between row 5 and row 7" in words(claim)


def test_two_working_weeks_are_whole():
    series = dated("2024-03-04", "2024-03-16", cycle=WEEK, missing=[5, 6])
    assert growth(series, 0, 11, WEEK).spans == ((0, 4), (7, 11))


def test_a_stretch_that_cuts_a_month_leaves_that_month_out():
    series = dated("2019-01-01", "2022-01-01")
    assert "February to December 2019" in words(growth(series, 2, len(series) - 1, YEAR))


def test_a_day_that_lacks_its_first_hours_is_passed_over():
    series = dated("2024-03-03T03", "2024-03-09T00", cycle=DAY)
    assert "1 on 4 March 2024 to" in words(growth(series, 0, len(series) - 1, DAY))


def test_a_few_missing_weeks_leave_a_year_whole():
    series = dated("2019-01-07", "2022-01-01", 7, missing=range(5, 156, 9))
    claim = growth(series, 0, len(series) - 1, YEAR)
    assert claim.to - claim.from_ == pytest.approx(50, abs=3)


def test_two_like_spans_must_fit():
    assert growth(dated("2019-01", "2023-01"), 3, 14, YEAR) is None
    assert growth(dated("2024-03-03", "2024-03-16"), 0, 12, WEEK) is None
    assert growth(dated("2019-01", "2019-03", missing=[0, 1]), 0, 1, YEAR) is None


def test_false_claims_do_not_hold():
    series = dated("2019-01", "2022-10")
    claim = growth(series, 0, 44, YEAR)
    assert claim.holds()
    wrong = [
        {"to": claim.to + 0.1},
        {"span": "year"},  # 2019 has three more months.
        {"earlier_end": 11, "from_": series.values[:12].mean()},
        {"start": 1, "earlier_end": 9, "from_": series.values[1:10].mean()},
        {"later_start": 0, "end": 8, "to": claim.from_},
    ]
    assert not any(dataclasses.replace(claim, **fields).holds() for fields in wrong)
