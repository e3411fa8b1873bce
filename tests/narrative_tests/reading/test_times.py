import datetime
import zoneinfo

import numpy as np
import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import log_of, only, points


def column(cells, name="time", **options):
    rows = [f"{cell};{index}" for index, cell in enumerate(cells)]
    return only("\n".join([f"{name};x", *rows]), **options)


def times(cells, name="time", **options):
    """The times in the order of the file."""
    series = column(cells, name, **options)
    assert len(series) == len(cells)
    return [series.time_at(int(index)) for index in np.argsort(series.values)]


@pytest.mark.parametrize(
    ("cell", "iso"),
    [
        ("2024-01-31T09:30:05.25Z", "2024-01-31T09:30:05.250000+00:00"),
        ("2024-01-31 09:30:05,123456789 -0530", "2024-01-31T09:30:05.123456-05:30"),
        ("2024-01-31 09:30:05+01", "2024-01-31T09:30:05+01:00"),
        ("2024-01-31 09:30:05 +0000 UTC", "2024-01-31T09:30:05+00:00"),
        ("2024-01-31 09:30 CET", "2024-01-31T09:30:00+01:00"),
        ("2024-01-31T09", "2024-01-31T09:00:00"),
        ("2024-01-31 24:00", "2024-02-01"),
        ("20240131T093005Z", "2024-01-31T09:30:05+00:00"),
        ("20240131-9:30:5:606", "2024-01-31T09:30:05.606000"),
        ("2024-01-31-09.30.05.000001", "2024-01-31T09:30:05.000001"),
        ("2024/1/31", "2024-01-31"),
        ("2024.01.31", "2024-01-31"),
        ("31.01.2024 9:30", "2024-01-31T09:30:00"),
        ("1/31/24 12:05 AM", "2024-01-31T00:05:00"),
        ("1/31/2024, 12:05:01\u202fp.m.", "2024-01-31T12:05:01"),
        ("Jan 31, 2024 3pm", "2024-01-31T15:00:00"),
        ("Wednesday, January 31st, 2024 at 3:04 PM", "2024-01-31T15:04:00"),
        ("Wed Jan 31 09:30:05 2024", "2024-01-31T09:30:05"),
        ("Wed, 31 Jan 2024 09:30:05 GMT", "2024-01-31T09:30:05+00:00"),
        ("Wed Jan 31 2024 09:30:05 GMT+0100 (Central European Time)", "2024-01-31T09:30:05+01:00"),
        ("[31/Jan/2024:09:30:05 -0700]", "2024-01-31T09:30:05-07:00"),
        ("31JAN2024", "2024-01-31"),
        ("19-Sep-03", "2003-09-19"),
        ("19-Sep-87", "1987-09-19"),
        ("1er février 2024 à 14h30", "2024-02-01T14:30:00"),
        ("mar. 5 mars 2024", "2024-03-05"),
        ("15 AOÛT 2024", "2024-08-15"),
        ("déc.-23", "2023-12"),
        ("Jan-02", "2002-01"),
        ("1995M01", "1995-01"),
        ("1995m1", "1995-01"),
        ("1995-03", "1995-03"),
        ("03/1995", "1995-03"),
        ("1995 MAR", "1995-03"),
        ("2020-Q3", "2020-07"),
        ("Q4 2020", "2020-10"),
        ("T2 2020", "2020-04"),
        ("2020-W53", "2020-12-28"),
        ("1995", "1995"),
        ("199503", "1995-03"),
        ("19950317", "1995-03-17"),
        ("19950317093005", "1995-03-17T09:30:05"),
        ("1700000000", "2023-11-14T22:13:20+00:00"),
        ("1700000000.25", "2023-11-14T22:13:20.250000+00:00"),
        ("1700000000123", "2023-11-14T22:13:20.123000+00:00"),
        ("1700000000000000000", "2023-11-14T22:13:20+00:00"),
    ],
)
def test_spellings(cell, iso):
    assert times([cell]) == [iso]


@pytest.mark.parametrize(
    ("cells", "last"),
    [
        (["13/01/2024", "01/02/2024"], "2024-02-01"),
        (["01/13/2024", "01/02/2024"], "2024-01-02"),
        (["01/11/2023", "01/12/2023", "01/01/2024", "01/02/2024"], "2024-02-01"),
        (["11/1/2023", "12/1/2023", "1/1/2024", "2/1/2024"], "2024-02-01"),
        (["02.03.2024", "03.03.2024"], "2024-03-03"),
        (["30/01/24", "31/01/24", "01/02/24"], "2024-02-01"),
        (["99/12/30", "99/12/31"], "1999-12-31"),
        (["Dec-48", "Jan-49", "Feb-49", "Jan-50"], "1950-01"),
    ],
)
def test_the_whole_column_decides_the_order(cells, last):
    assert times(cells)[-1] == last


def test_a_column_called_month_holds_months():
    assert times(["2/1/2024", "3/1/2024"], name="month") == ["2024-02-01", "2024-03-01"]


def test_a_century_that_does_not_show_is_asked_for():
    cells = [f"15/06/{year}" for year in range(20, 50)]
    with pytest.raises(InputError, match=r"1920 to 1949.*--century=1900 or --century=2000"):
        column(cells)
    assert times(cells, century=1900)[-1] == "1949-06-15"
    with pytest.raises(InputError, match="--century=1900"):
        log_of("\n".join(["date,event", *(f"{cell} 10:00,audit" for cell in cells)]))


def test_two_digit_years_stay_in_one_run():
    assert times([f"15-Jun-{year % 100:02}" for year in range(1940, 2021)])[0] == "1940-06-15"


@pytest.mark.parametrize(
    ("cells", "order", "last"),
    [
        (["02/03/2024", "03/03/2024", "04/03/2024"], "mdy", "2024-04-03"),
        (["01/03/2024 10:00", "01/04/2024 11:00"], "dmy", "2024-04-01T11:00:00"),
        (["02/01/2024", "03/01/2024", "04/01/2024"], "dmy", "2024-01-04"),
        (["17/06/09", "17/06/10", "17/06/11"], "ymd", "2017-06-11"),
    ],
)
def test_an_order_that_does_not_show_is_asked_for(cells, order, last):
    with pytest.raises(InputError, match=f"line 2.*--date_order={order}"):
        column(cells)
    assert times(cells, date_order=order)[-1] == last


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["13/01/2024", "01/14/2024"], "mixes day-first and month-first"),
        (["3 Jan", "4 Jun", "5 Nov", "6 Mar"], "--year.*--time_column=none"),
        (["2010-11", "2011-12", "2012-70", "2013-80", "2014-90"], "line 4"),
        (["12:00", "11:00", "10:00"], "not in order"),
    ],
)
def test_refusals(cells, message):
    with pytest.raises(InputError, match=message):
        column(cells)


@pytest.mark.parametrize("bad", ["2023-02-29", "2024-01-05 25:00", "soon", "", "0000-00-00"])
def test_a_row_without_a_time_is_left_out_with_a_warning(bad):
    series = column(["2024-01-01", bad, "2024-01-03", "2024-01-04"])
    assert series.values.tolist() == [0, 2, 3]
    assert "1 row (line 3) left out" in series.warnings[0]


@pytest.mark.parametrize(
    ("cells", "resolution"),
    [
        (["2020", "2021"], "year"),
        (["2020Q1", "2020Q2"], "quarter"),
        (["2020-01-01", "2020-04-01", "2020-07-01"], "quarter"),
        (["2020-01-01", "2020-02-01", "2020-03-01"], "month"),
        (["2020-01-01", "2020-01-02"], "day"),
        (["2020-01-01 10:00", "2020-01-01 11:00"], "minute"),
    ],
)
def test_resolution(cells, resolution):
    assert column(cells).resolution == resolution


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Date,Time,x\n31/01/2024,9:30 PM,1", "2024-01-31T21:30:00"),
        ("Time,x,Date\n09:30:00+02:00,1,2024-01-31", "2024-01-31T09:30:00+02:00"),
        ("date,hour,x\n2024-01-31,7,1", "2024-01-31T07:00:00"),
        ("year,month,day,hour,x\n2024,1,31,7,1", "2024-01-31T07:00:00"),
        ("Month,Year,x\nJanvier,2024,1", "2024-01"),
        ("Year,Period,x\n2024,M02,1", "2024-02"),
        ("year,quarter,x\n2024,3,1", "2024-07"),
        ("Year,Period,x\n2024,Q02,1", "2024-04"),
        ("date,x\n45322,1", "2024-01-31"),
    ],
)
def test_times_in_several_columns_or_as_day_numbers(text, time):
    assert points(only(text)) == [(time, 1)]


def test_offsets_that_change_order_by_the_instant():
    cells = ["2024-10-27T02:15+01:00", "2024-10-27T02:45+02:00"]
    assert points(column(cells)) == [
        ("2024-10-27T02:45:00+02:00", 1),
        ("2024-10-27T02:15:00+01:00", 0),
    ]


@pytest.mark.parametrize("zone", ["Europe/Paris", "America/Sao_Paulo", "Australia/Lord_Howe"])
def test_a_zone_gives_the_clock_that_zoneinfo_gives(zone):
    epochs = np.sort(np.random.default_rng(0).integers(9e8, 1.8e9, 3000)).tolist()
    clock = zoneinfo.ZoneInfo(zone)
    expected = [datetime.datetime.fromtimestamp(epoch, clock).isoformat() for epoch in epochs]
    assert times(epochs, timezone=zone) == expected


@pytest.mark.parametrize("minutes", [15, 60])
@pytest.mark.parametrize("step", [1, -1])
def test_a_repeated_autumn_hour_is_told_apart_by_the_order_of_rows(minutes, step):
    paris = zoneinfo.ZoneInfo("Europe/Paris")
    moments = [
        datetime.datetime.fromtimestamp(1729980000 + n * minutes * 60, paris) for n in range(20)
    ]
    cells = [f"{moment:%Y-%m-%d %H:%M}" for moment in moments][::step]
    assert times(cells, timezone="Europe/Paris")[::step] == [m.isoformat() for m in moments]
    assert len(column(cells)) == 20


@pytest.mark.parametrize(
    ("row", "zone", "hours"),
    [
        ("2024-03-30 23:00,2024-03-31 07:00", "Europe/Paris", 7),
        ("2024-10-26 23:00,2024-10-27 07:00", "Europe/Paris", 9),
        ("2024-10-27 02:45,2024-10-27 02:15", "Europe/Paris", 0.5),
        ("2024-10-26 23:00+02:00,2024-10-27 07:00+01:00", None, 9),
    ],
)
def test_a_duration_across_a_clock_change_is_the_time_that_passed(row, zone, hours):
    log = log_of(f"start,end,activity\n{row},sleep", timezone=zone)
    assert log.durations.tolist() == [hours * 3600]


def test_an_unknown_zone_gets_a_suggestion():
    with pytest.raises(InputError, match="America/New_York"):
        column(["2024-01-01"], timezone="new york")


@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("America/Sao_Paulo", 1550340000),
        ("America/Havana", 1730584800),
        ("Europe/Paris", 1711836000),
    ],
)
def test_clocks_that_change_at_any_hour(zone, start):
    clock = zoneinfo.ZoneInfo(zone)
    moments = [datetime.datetime.fromtimestamp(start + n * 900, clock) for n in range(60)]
    assert len({moment.utcoffset() for moment in moments}) == 2
    cells = [f"{moment:%Y-%m-%d %H:%M}" for moment in moments]
    assert times(cells, timezone=zone) == [moment.isoformat() for moment in moments]


@pytest.mark.parametrize("cells", [["Jan-03", "Jan-04", "Jan-05"], ["3 Jan", "4 Jan", "5 Jan"]])
def test_days_without_a_year_are_not_taken_for_months(cells):
    assert [time[5:] for time in times(cells)] == ["01-03", "01-04", "01-05"]
