import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import by_name, only, points, series_of

TWO = {
    "north": [("2020", 1), ("2021", 2), ("2022", 3)],
    "south": [("2020", 4), ("2021", 5), ("2022", 6)],
}


@pytest.mark.parametrize(
    "text",
    [
        "year,north,south\n2020,1,4\n2021,2,5\n2022,3,6",
        "Jahr,north,south\n2022,3,6\n2021,2,5\n2020,1,4",
        "id,year,north,south\n1,2021,2,5\n2,2022,3,6\n3,2020,1,4",
        "year,zone,x\n2020,north,1\n2020,south,4\n2021,north,2\n2021,south,5\n2022,north,3\n2022,south,6",
        "unit,zone,year,x,flag\nt,north,2022,3,p\nt,north,2021,2,\nt,north,2020,1,\n"
        "t,south,2022,6,p\nt,south,2021,5,\nt,south,2020,4,",
        "zone,2020,2021,2022\nnorth,1,2,3\nsouth,4,5,6",
        "Output\n\nzone,code,2022,2021,2020\nnorth,N,3,2,1\nsouth,S,6,5,4\n\nSource: us,,,,",
        ",2020 [YR2020],2021 [YR2021],2022 [YR2022]\nnorth,1,2,3\nsouth,4,5,6",
        "zone,2020,2021,2022,Total\nnorth,1,2,3,6\nsouth,4,5,6,15",
    ],
)
def test_shapes_of_table(text):
    assert by_name(text) == TWO
    assert points(only(text, column=" South")) == TWO["south"]


def test_dates_as_columns_beside_other_numbers():
    text = (
        "Province,Country,Lat,1/22/20,1/23/20,1/24/20\n,Chad,15.4,0,1,3\nYukon,Canada,64.2,2,,5\n"
    )
    assert points(only(text, column="Canada")) == [
        ("2020-01-22", 2),
        ("2020-01-23", None),
        ("2020-01-24", 5),
    ]


def test_years_as_rows_and_months_as_columns():
    months = "Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec"
    rows = [f"{2020 + y}," + ",".join(str(12 * y + m) for m in range(12)) + ",99" for y in (1, 0)]
    series = only("\n".join([f"Year,{months},Annual", *rows]))
    assert series.values.tolist() == list(range(24))
    assert (series.time_at(0), series.time_at(-1)) == ("2020-01", "2021-12")


def test_a_first_row_without_values_is_still_a_series():
    assert by_name("zone,2020,2021,2022\nempty,,,\nnorth,1,2,3")["empty"][0] == ("2020", None)


def test_a_long_table_with_several_values_and_names():
    rows = [f"2024-01-{d},{s},{k},{d},{-d}" for d in (13, 14) for s in (1, 2) for k in "ab"]
    text = "\n".join(["date,store,kind,sold,lost", *rows])
    assert len(series_of(text)) == 8
    assert only(text, column="1, b: lost").values.tolist() == [-13, -14]
    assert len(series_of(text, column="sold")) == len(series_of(text, column="kind=a")) == 4
    assert len(series_of(text, name_column="none", column="sold")[0]) == 8


def test_text_that_does_not_name_series_does_not_split_them():
    rows = [f"2024-01-{day},{'sun' if day % 3 else 'rain'},{day}" for day in range(10, 30)]
    assert len(only("\n".join(["date,weather,x", *rows]))) == 20


def test_sensors_that_never_share_a_time_are_still_parted():
    rows = [f"sensor.{'ab'[n % 2]},{n},2024-01-13T10:{n:02}Z" for n in range(8)]
    assert list(by_name("\n".join(["entity_id,state,last_changed", *rows]))) == [
        "sensor.a",
        "sensor.b",
    ]


def test_repeated_times_keep_their_order_whichever_way_the_file_runs():
    rows = ["2024-01-13,1", "2024-01-14,2", "2024-01-14,3", "2024-01-15,4"]
    for step in (1, -1):
        assert only("\n".join(["date,x", *rows[::step]])).values.tolist() == [1, 2, 3, 4]


def test_numbered_steps_order_the_points():
    assert points(only("step,loss\n20,1\n0,3\n10,2")) == [(0, 3), (10, 2), (20, 1)]


def test_a_measured_time_is_a_value():
    assert list(by_name("size,response time\n5,1500\n3,1800\n9,1200")) == ["size", "response time"]


def test_an_unordered_x_is_a_value_and_a_cycle_of_months_is_not_sorted():
    assert by_name("x,y\n3,1\n1,2\n2,3")["y"] == [(0, 1), (1, 2), (2, 3)]
    assert only("month,y\n11,1\n12,2\n1,3\n11,4").values.tolist() == [1, 2, 3, 4]


def test_decimal_years_beside_row_names():
    assert points(only('"","time","value"\n"1",1949,5\n"2",1949.5,6')) == [(1949, 5), (1949.5, 6)]


def test_large_values_beside_dates_are_not_epoch_times():
    assert only("2020-01-01,1380004385\n2021-01-01,1393409038").values[0] == 1380004385


def test_unnamed_years_and_months():
    series = only("\n".join(f"{1958 + n // 12} {n % 12 + 1:3} {n / 4:6.2f}" for n in range(30)))
    assert series.point(-1) == {"time": "1960-06", "value": 7.25}


@pytest.mark.parametrize("header", ["", "product,Jan,Feb,Mar,Apr\n"])
def test_series_in_rows_without_dates(header):
    assert by_name(header + "a,5,7,6,8\nb,1,2,3,4")["b"] == list(enumerate([1, 2, 3, 4]))


@pytest.mark.parametrize("clocks", [("18.00.00", "09.30.00"), ("1800", "930"), ("180000", "93000")])
def test_times_of_day_without_colons(clocks):
    series = only("Date;Time;x\n13/03/2004;{};1\n13/03/2004;{};2".format(*clocks))
    assert points(series) == [("2004-03-13T09:30:00", 2), ("2004-03-13T18:00:00", 1)]


def test_a_pace_is_not_a_time_of_day():
    found = by_name("date,pace,km\n2024-01-13,5:30,10\n2024-01-14,,0")
    assert found["pace"] == [("2024-01-13", 330), ("2024-01-14", None)]


def test_dates_that_cannot_be_read_are_not_taken_in_file_order():
    text = "Tag;Wert\n3. März 2024;5\n2. März 2024;6"
    with pytest.raises(InputError, match="--time_column=none"):
        only(text)
    assert only(text, time_column="none").values.tolist() == [5, 6]


def test_rival_time_columns_are_named():
    text = "shipped,date,x\n2024-01-20,2024-01-13,1\n2024-01-19,2024-01-14,2"
    assert "'shipped'" in only(text).warnings[0]
    assert only(text, time_column="shipped").values.tolist() == [2, 1]


def test_a_wrong_column_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'north'"):
        only("year,north,south\n2020,1,4", column="nroth")


def test_a_part_keeps_its_row_numbers():
    assert points(only("5\n6\n7\n8").take(slice(2, 4))) == [(2, 7), (3, 8)]
