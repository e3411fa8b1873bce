"""Fiscal years, weeks, and the other ways to spell a calendar."""

import calendar
import datetime
import random

import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import by_name, events, log_of, only, points, said

MONTHS = list(calendar.month_abbr)[1:]


def column(name, cells, **options):
    rows = [f"{cell},{index}" for index, cell in enumerate(cells)]
    return only("\n".join([f"{name},x", *rows]), **options)


def in_order(series):
    """The times, once it is clear that no row was lost or moved."""
    assert series.values.tolist() == list(range(len(series)))
    return [time for time, _ in points(series)]


@pytest.mark.parametrize(
    "spelling",
    [
        *("{0}/{3:02}", "{0}-{3:02}", "{0}–{1}", "{0}/{1}", "{0} - {1}", "FY{0}", "FY {2:02}"),
        *(
            "FY'{2:02}",
            "FY{2:02}/{3:02}",
            "FY {0}-{3:02}",
            "{0} FY",
            "Fiscal {0}",
            "FYE {0}",
            "FY{0}E",
            "{0} to {1}",
            "{0}-{3:02} (P)",
        ),
    ],
)
@pytest.mark.parametrize("years", [range(1997, 2015), range(2008, 2012)])
def test_fiscal_years(spelling, years):
    cells = [spelling.format(year, year + 1, year % 100, (year + 1) % 100) for year in years]
    expected = list(map(str, years))
    for name in ("Year", "Fiscal Year", "Season"):
        assert in_order(column(name, cells)) == expected
    numbers = ",".join(map(str, range(len(cells))))
    assert in_order(only(f"name,{','.join(cells)}\na,{numbers}")) == expected


def test_months_are_not_taken_for_fiscal_years():
    assert in_order(column("period", ["2011-11", "2011-12", "2012-01"]))[1] == "2011-12"


@pytest.mark.parametrize(
    "spelling", ["FY23 Q{}", "Q{} FY2023", "{}QFY23", "2023/24 Q{}", "FY23Q{}"]
)
def test_fiscal_quarters_keep_their_numbers(spelling):
    series = column("period", [spelling.format(n) for n in range(1, 5)])
    assert in_order(series) == ["2023-01", "2023-04", "2023-07", "2023-10"]
    assert "when its fiscal years start" in said(series)


@pytest.mark.parametrize(
    ("name", "years", "first", "start"),
    [
        ("Fiscal Year", ["2023", "2024"], 7, "2022-07"),
        ("Fiscal Year", ["2023.0", "2024.0"], 7, "2022-07"),
        ("Year", ["FY23", "FY24"], 10, "2022-10"),
        ("Year", ["2023", "2024"], 4, "2023-04"),
        ("Year", ["2023/24", "2024/25"], 4, "2023-04"),
        ("FY", ["2023-24"], 10, "2023-10"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_years_that_start_late(name, years, first, start, step):
    months = MONTHS[first - 1 :] + MONTHS[: first - 1]
    cells = [[str(12 * n + m) for m in range(12)] for n in range(len(years))]
    grid = [",".join([year, *row]) for year, row in zip(years, cells, strict=True)]
    rows = [
        f"{y},{month},{12 * n + m}" for n, y in enumerate(years) for m, month in enumerate(months)
    ]
    for header, body in ((f"{name},{','.join(months)}", grid), (f"{name},Month,x", rows)):
        series = only("\n".join([header, *body[::step]]))
        assert (in_order(series)[0], len(series)) == (start, 12 * len(years))
        assert ("named after" in said(series)) == (len(years[0]) < 7)


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        *(("week", s) for s in ("%G-%V", "%G%V", "%G/%V", "%G.%V", "%V-%G", "S%V %G")),
        *(("period", s) for s in ("%G-W%V", "%GW%V", "W%V %G", "Week %V %G", "%G wk %V", "%G-%V")),
        ("YearWeek", "%G%V"),
        ("year,week", "%G,%V"),
        ("year,week", "%G.0,%V.0"),
        ("Week,ISO year", "W%V,%G"),
        ("year,month,week", "%G,%m,%V"),
    ],
)
def test_weeks_agree_with_the_standard_library(name, spelling):
    mondays = [datetime.date(2020, 11, 2) + datetime.timedelta(weeks=n) for n in range(14)]
    assert in_order(column(name, [f"{day:{spelling}}" for day in mondays])) == list(
        map(str, mondays)
    )


def test_twelve_weeks_are_not_months():
    assert in_order(column("week", [f"2018-{n:02}" for n in range(1, 13)]))[-1] == "2018-03-19"


@pytest.mark.parametrize(
    "cells", [["2014,52", "2014,53", "2015,1"], ["2021,52", "2022,0", "2022,1"]]
)
def test_weeks_that_iso_lacks_keep_apart(cells):
    series = column("year,week", cells)
    assert len(set(in_order(series))) == 3
    assert "counted from 1 January" in said(series)


def test_any_spelling_of_months_reads_as_the_clean_one():
    spellings = [
        *(("month", s) for s in ("%Y%m", "%Y.%m", "%Y %m", "%m/%Y", "%b %Y", "%YM%m", "%B-%y")),
        *(("yyyy,mm", "%Y,%m"), ("Mon,Yr", "%b,%Y"), ("year,month_name", "%Y,%B")),
        ("YearMonth", "%Y%m"),
    ]
    for seed in range(60):
        rng = random.Random(seed)
        first, (name, spelling) = rng.randint(1960 * 12, 2030 * 12), rng.choice(spellings)
        months = [
            datetime.date(n // 12, n % 12 + 1, 1) for n in range(first, first + rng.randint(6, 60))
        ]
        rows = [f"{month:{spelling}},{n}" for n, month in enumerate(months)]
        rows = rng.choice([rows, rows[::-1], rng.sample(rows, len(rows))])
        series = only("\n".join([f"{name},x", *rows]))
        assert in_order(series) == [f"{month:%Y-%m}" for month in months], seed
        assert series.warnings == (), seed


def test_days_of_the_year_and_millimetres():
    assert in_order(column("year,doy", ["2023,365", "2024,60"])) == ["2023-12-31", "2024-02-29"]
    assert by_name("year,mm\n2020,612\n2021,580") == {"mm": [("2020", 612), ("2021", 580)]}
    assert list(by_name("date,mm\n2024-01-13,3\n2024-01-14,12")) == ["mm"]


def test_years_quarters_and_months_are_read_apart():
    rows = ["2020,5", "2021,6", "2021 Q1,1", "2021 Q2,2", "2021 JAN,7", "2021 FEB,8", "2021 MAR,9"]
    text = "\n".join(['"Title","Prices"', '"CDID","ABCD"', *rows])
    assert by_name(text) == {
        "Prices (years)": [("2020", 5), ("2021", 6)],
        "Prices (quarters)": [("2021-01", 1), ("2021-04", 2)],
        "Prices (months)": [("2021-01", 7), ("2021-02", 8), ("2021-03", 9)],
    }
    assert only(text, column="quarters").values.tolist() == [1, 2]


@pytest.mark.parametrize(
    "text",
    [
        "date;start;stop;task\n2024-04-01;08.22;11.38;a",
        "date;from;to;task\n2024-04-01;8.22;11.38;a",
        "start;end;task\n1.4.2024 8.22;1.4.2024 11.38;a",
        "date,start,end,task\n45383,0.348611111,0.484722222,a",
        "start,end,task\n45383.348611111,45383.484722222,a",
    ],
)
def test_dotted_times_and_day_numbers(text):
    assert events(log_of(text)) == [("2024-04-01T08:22:00", "2024-04-01T11:38:00", "a")]


def test_a_named_column_may_hold_day_numbers_and_a_measured_one_does_not():
    assert log_of("on,task\n45383.5,a", time_column="on").start_iso(0) == "2024-04-01T12:00:00"
    assert list(by_name("date,start,end\n2024-04-01,45100,45180")) == ["start", "end"]
    assert list(by_name("date,time\n2024-04-01,10.25\n2024-04-02,10.31")) == ["time"]
    assert points(only("time,x\n43200,1\n43201,2")) == [(43200, 1), (43201, 2)]


@pytest.mark.parametrize(
    "cells", [["Dec 31 23:00", "Feb 29 09:30"], ["31/12 23:00", "29/02 09:30"]]
)
def test_dates_without_a_year(cells):
    assumed = column("time", cells)
    assert [time[5:10] for time in in_order(assumed)] == ["12-31", "02-29"]
    assert assumed.dates_shown == "no year" and "pass --year" in said(assumed)
    found = in_order(column("time", cells, year=2023))
    assert found == ["2023-12-31T23:00:00", "2024-02-29T09:30:00"]


def test_decimal_hours_are_not_guessed():
    text = "date,start,task\n2024-04-01,8.75,a"
    with pytest.raises(InputError, match=r"decimal hours or hh.mm.*--time_column=date"):
        log_of(text)
    assert log_of(text, time_column="date").start_iso(0) == "2024-04-01T00:00:00"


def test_weeks_without_years_are_not_sorted_across_a_new_year():
    assert column("week", [51, 52, 53, 1, 2]).values.tolist() == [0, 1, 2, 3, 4]


def test_yearly_totals_among_columns_of_quarters():
    series = only("name,2020 Q3,2020 Q4,2020,2021 Q1\na,0,1,9,2")
    assert in_order(series) == ["2020-07", "2020-10", "2021-01"]
    assert "'2020' is left out" in said(series)
