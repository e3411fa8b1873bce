"""Files as agencies and programs write them, and the promise that nothing is left out unsaid."""

import re

import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import by_name, log_of, only, points, said, series_of


@pytest.mark.parametrize("years", [1, 20])
def test_a_weather_office_file(years):
    rows = [
        f"   {2000 + n // 12}  {n % 12 + 1:2}    {n % 9}.5     ---    40.0"
        for n in range(years * 12)
    ]
    rows[3] = rows[3].replace(".5 ", ".5*")
    rows[-2:] = [f"   {1999 + years}  {m}    8.2    12.0*   50.7#  Provisional" for m in (11, 12)]
    head = ["Station", "Location 450900E, 63 metres amsl", "Estimated data is marked with a *."]
    head += ["   yyyy  mm   tmax    rain     sun", "              degC      mm   hours"]
    found = series_of("\n".join([*head, *rows, "Site closed"]))
    assert [(s.name, s.unit, len(s), s.values[-1]) for s in found] == [
        ("tmax", "degC", years * 12, 8.2),
        ("rain", "mm", years * 12, 12),
        ("sun", "hours", years * 12, 50.7),
    ]
    assert points(found[0])[3] == ("2000-04", 3.5)


def test_marks_and_notes_in_a_delimited_file():
    series = only("year,x\n2020,1.5*\n2021,2 [p]\n2022*,3†,Provisional\n2023,4,Provisional")
    assert points(series) == [("2020", 1.5), ("2021", 2), ("2022", 3), ("2023", 4)]
    assert "'Provisional'" in said(series)


A = "date,x\n2024-01-13,1\n2024-01-14,2\n"


@pytest.mark.parametrize(
    "text",
    [
        A + "\ndate,y\n2024-01-15,3\n2024-01-16,4\n",
        A + "date,y\n2024-01-15,3\n2024-01-16,4\n",
        "Paris\n" + A + "Lyon\ndate,x\n2024-01-14,3\n2024-01-15,4\n",
        A + "\ndate,x\n2024-01-13,3\n2024-01-14,4\n",
        A + "Source: us\n\n# Rain\nday,note,y\n,,mm\n2024-01-15,a,3\n2024-01-16,b,4\n",
        "# One\nNth day,Users\n0000,1\n0001,2\n\n# Two\nPage,Views\nHome,3\nAbout,4\n",
        "Sales\nzone,2020,2021\na,1,2\nb,1,2\n\nCosts\nzone,2020,2021\na,3,4\nb,3,4\n",
        "a,b\n5,1\n6,2\nc,d\n5,3\n6,4\n",
        "x\n1\n2\n\ny\n3\n4\n",
        "year;x\n2020;1\n2021;2\n\nyear;y\n2020;3\n2021;4\n",
    ],
)
def test_several_tables_are_listed_and_each_can_be_picked(text):
    with pytest.raises(InputError, match="holds 2 tables") as refusal:
        series_of(text)
    lines = map(int, re.findall(r"--header_line=(\d+)", str(refusal.value)))
    found = [series_of(text, header_line=line)[-1].values.tolist() for line in lines]
    assert found == [[1, 2], [3, 4]]


@pytest.mark.parametrize("text", [A + "\n{}", "{}\n" + A])
def test_the_only_table_with_times_is_read(text):
    series = only(text.format("page,views\nHome,30\nAbout,40\n"))
    assert series.values.tolist() == [1, 2]
    assert "for 'page', 'views'" in said(series)


@pytest.mark.parametrize("name", ["date", "day"])
def test_tables_side_by_side_keep_their_own_times(name):
    assert by_name(f"date,x,,{name},y\n2024-01-13,1,,2023-05-20,3\n2024-01-14,2,,,\n") == {
        "x": [("2024-01-13", 1), ("2024-01-14", 2)],
        "y": [("2023-05-20", 3)],
    }


@pytest.mark.parametrize("header", ["", "# date,x\n"])
def test_a_first_table_without_a_plain_header_is_not_mixed_with_the_second(header):
    text = (
        header + "".join(f"2023-05-{day},9\n" for day in range(20, 25)) + "\n" + A.replace("x", "y")
    )
    line = int(bool(header))
    with pytest.raises(InputError, match=f"--header_line={line} for"):
        only(text)
    assert only(text, header_line=line).values.tolist() == [9] * 5


def test_settings_and_stray_prose_are_not_tables():
    rows = [f"2024-01-{day},{day}" for day in range(10, 30)]
    rows[5:5] = rows[12:12] = ["sensor offline, restarting"]
    settings = ["Time zone,UTC", "From,2024-01-10", "To,2024-01-29", "date,x"]
    assert only("\n".join(settings + rows)).values.tolist() == list(range(10, 30))


def test_the_range_of_a_query_is_not_the_time():
    header = ",result,table,_start,_stop,_time,_value,_field\n"
    row = ",,{},2024-05-01T00:00:00Z,2024-05-02T00:00:00Z,2024-05-01T0{}:00:00Z,{},{}\n"
    blocks = [
        "#default,mean,,,,,,\n" + header + "".join(row.format(n, h, n + h, name) for h in (1, 2, 3))
        for n, name in enumerate(["temp", "humidity"])
    ]
    found = by_name("\n".join(blocks))
    assert list(found) == ["temp", "humidity"]
    assert found["humidity"][-1] == ("2024-05-01T03:00:00+00:00", 4)
    log = log_of(blocks[0], label_column="_field")
    assert (log.columns["time"], log.end_iso(0)) == ("_time", None)


@pytest.mark.parametrize(
    ("name", "cells", "values", "unit"),
    [
        ("Time", ["00:31:10", "01:02:03"], [1870, 3723], "s"),
        ("Moving Time", ["31:10", "1:02:03"], [1870, 3723], "s"),
        ("Avg Pace", ["6:39", "10:00"], [399, 600], "s"),
        ("Sleep duration", ["7h 30m", "8h"], [27000, 28800], "s"),
        ("duration (h)", ["7:30", "8:00"], [27000, 28800], "s"),
        ("duration", ["7:30", "8:00"], [7.5, 8], None),
    ],
)
def test_durations_as_values(name, cells, values, unit):
    series = only("Date,{}\n2024-05-01 07:11,{}\n2024-05-02 07:12,{}".format(name, *cells))
    assert (series.values.tolist(), series.unit) == (values, unit)


def test_a_last_column_without_a_name():
    rows = [
        f'{level},1/13/2024 9:0{n}:00 AM,Disk,{7000 + n % 2},None,"The disk, {level}.\nSee help."'
        for n, level in enumerate(["Information", "Error"] * 3)
    ]
    text = "\n".join(["Level,Date and Time,Source,Event ID,Task Category", *rows])
    assert (len(log_of(text)), log_of(text).start_iso(-1)) == (6, "2024-01-13T09:05:00")
    assert log_of(text, label_column="Event ID").label_names == ("7000", "7001")


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("time,activity", "{t},{n}", {}),
        ("time,activity_id,location", "{t},{n},hall", {}),
        ("time,Activity code,weight", "{t},{n},{n}.5", {}),
        ("time,event_id,room", "{t},{n},hall {n}", {}),
        ("start,end,id", "{t},{t},{n}", {}),
        ("time,code", "{t},{n}", {"label_column": "code"}),
    ],
)
def test_activities_given_as_numbers(header, row, options):
    rows = [row.format(t=f"2024-01-13 10:{n:02}", n=n % 30 + 1) for n in range(60)]
    assert log_of("\n".join([header, *rows]), **options).label_names == tuple(
        map(str, range(1, 31))
    )


def test_every_column_is_used_or_named_and_the_advice_works():
    header = "date,week,sunrise,note,store id,sales,empty"
    text = "\n".join(
        [header, *(f"2024-01-{d},2,7:{d},fine {d},{d * 7},{d}.5," for d in (13, 14, 15))]
    )
    series = only(text)
    assert all(f"'{name}'" in said(series) for name in header.split(",")[1:] if name != "sales")
    firsts = [only(text, column=name).values[0] for name in ("week", "sunrise", "store id")]
    assert firsts == pytest.approx([2, 7 + 13 / 60, 91])
    assert "'sales'" in said(log_of(text, label_column="note"))
    assert "'Total'" in said(series_of("zone,2020,2021,2022,Total\na,1,2,3,6")[0])


def test_points_that_share_a_date_are_pointed_out():
    text = "year,half,x\n2020,1,5\n2020,2,6\n2021,1,7\n2021,2,8"
    assert "several points for 2020" in said(series_of(text)[0])
    assert len(series_of(text, name_column="half")) == 2


def test_names_lose_their_colour_codes_and_direction_overrides():
    text = "date,series,\x1b[1mx\u202e,y\n2024-01-13,\u2067\x1b]8;;u\x07a,1,2\n2024-01-13,b,3,4"
    assert list(by_name(text)) == ["a: x", "a: y", "b: x", "b: y"]


def test_names_and_units_in_comments():
    head = "#YY  MM DD hh mm WSPD  WVHT\n#yr  mo dy hr mn m/s     m\n"
    heights = ["99.00", " 1.20", " 1.30", "99.00"]
    rows = [f"2020 01 13 0{n} 10  5.5 {height}" for n, height in enumerate(heights)]
    _, waves = series_of(head + "\n".join(rows), missing="codes")
    assert (waves.name, waves.unit) == ("WVHT", "m")
    assert points(waves)[:2] == [("2020-01-13T00:10:00", None), ("2020-01-13T01:10:00", 1.2)]


@pytest.mark.parametrize(
    "header",
    ["#  year month  decimal   co2", "# year month decimal co2", "% year month decimal co2"],
)
def test_a_header_that_is_a_comment(header):
    rows = [f" 2018   {m:2}  {2018 + m / 12 - 0.04:.3f}  {400 + m}.5" for m in range(1, 9)]
    series = only("\n".join(["# Monthly means", header, *rows]))
    assert (series.name, points(series)[-1]) == ("co2", ("2018-08", 408.5))


def test_units_that_a_column_states():
    long = "year,series,unit,x\n2020,a,kg,1\n2021,a,kg,2\n2020,b,t,3\n2021,b,kg,4"
    with pytest.raises(InputError, match=r"different units.*add 'unit' to --name_column"):
        series_of(long)
    assert [one.unit for one in series_of(long, name_column="series+unit")] == ["kg", "t", "kg"]
    assert (
        only("Country,Indicator Name,2020,2021\nChad,GDP (current US$),1,2").unit == "current US$"
    )
