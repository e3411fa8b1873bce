import dataclasses
import gzip
import json

import numpy as np
import pytest

from narrative.data.series import Series
from narrative.errors import InputError
from truce_jax.data import described
from truce_jax.data.facts import facts_in

# It rises to row 11, falls to row 14, and is flat from there.
SHAPE = np.interp(np.arange(21), [0, 11, 14, 20], [1500, 2500, 1800, 1800])
YEARLY = Series(
    name="sales",
    values=SHAPE,
    times=np.arange("2000", "2021", dtype="datetime64[Y]").astype("datetime64[us]"),
    resolution="year",
)
DAILY = Series(
    name="cases",
    values=np.arange(400.0),
    times=(np.datetime64("2020-01-01") + np.arange(400)).astype("datetime64[us]"),
    resolution="day",
)
HOURLY = dataclasses.replace(DAILY, times=DAILY.times[0] + np.arange(400).astype("timedelta64[h]"))
STEPPED = Series(name="loss", values=SHAPE, steps=100.0 * np.arange(21), time_column="batch")


def read(tmp_path, records):
    path = tmp_path / "mine.jsonl.gz"
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))
    return described.read(path)


@pytest.mark.parametrize(
    ("text", "rows", "moves"),
    [
        (
            "It rose from 2006 to 2011, then fell until 2014.",
            [6, 11, 14],
            [(6, 11, 1), (11, 14, -1)],
        ),
        ("It grew from 1,600 in 2001 to 2,500 in 2011", [1, 11], [(1, 11, 1)]),
        ("It was flat between 2015 and 2019.", [15, 19], [(15, 19, 0)]),
        ("Between 2012 and 2014, sales dropped.", [12, 14], [(12, 14, -1)]),
        ("A rise in 2008-09 and stable since 2016", [8, 9, 16], [(8, 9, 1), (16, 20, 0)]),
        (
            "Hausse de 2006 à 2011, puis a baissé jusqu’en 2014.",
            [6, 11, 14],
            [(6, 11, 1), (11, 14, -1)],
        ),
        ("It peaked in 2011.", [11], []),
        ("It fell from 2006 to 2011.", [6, 11], []),
        ("It was flat from 2001 to 2011.", [1, 11], []),
        ("It did not rise much from 2006 to 2011.", [6, 11], []),
        ("It rose from 1990 to 2011.", [11], []),
        ("It rose until 2011.", [11], []),
        ("In the 2000s it may have reached 2000, or $2010, or 2,015, or 2016 units.", [], []),
        ("Dans les années 2010, il monte.", [], []),
        ("It rose to 2005 in 2006.", [6], []),
        ("It rose from 2000 to 2011.", [0, 11], [(0, 11, 1)]),
    ],
)
def test_years_and_moves(text, rows, moves):
    assert facts_in(text, YEARLY) == (tuple((row, row) for row in rows), tuple(moves), text)


@pytest.mark.parametrize(
    ("series", "text", "moments"),
    [
        (DAILY, "in March 2020", [(60, 90)]),
        (DAILY, "on 2020-03-02, 3rd March 2020 and March 4, 2020", [(61, 61), (62, 62), (63, 63)]),
        (DAILY, "le 1er février 2020, puis en août", [(31, 31), (213, 243)]),
        (DAILY, "in Q2 2020, and in 2021", [(91, 181), (366, 399)]),
        (DAILY, "in January, or on 30 February 2020, it may rise", []),
        (HOURLY, "on 2 January at 9:00, le 3 janvier à 10 h 30", [(33, 33), (58, 58)]),
        (HOURLY, "at 2020-01-01 05:00, and on 2 January at 9:00 pm", [(5, 5), (24, 47)]),
        (STEPPED, "at step 1,100 and batch 300", [(3, 3), (11, 11)]),
        (STEPPED, "from step 200 to 1.1k", [(2, 2), (11, 11)]),
        (STEPPED, "rose at row 3 to 20, and in 2000, and at step 9000", [(3, 3)]),
    ],
)
def test_dates_steps_and_rows(series, text, moments):
    assert list(facts_in(text, series).moments) == moments


def test_each_kind_of_clock_is_read_and_put_in_order(tmp_path):
    yearly, monthly, plain = read(
        tmp_path,
        [
            {"years": [2003, 2002, 2001], "values": [9, 5, 1], "descriptions": ["top in 2003"]},
            {"times": ["2020-01", "2020-02", "2020-03"], "values": [1, 2, 4]},
            {"series": [3, None, 1, 2], "caption": "low at row 2"},
        ],
    )
    assert yearly.series.values.tolist() == [1, 5, 9] and yearly.series.resolution == "year"
    assert monthly.descriptions == [] and monthly.series.resolution == "month"
    assert yearly.descriptions[0].moments == plain.descriptions[0].moments == ((2, 2),)


def test_a_quarter_is_held_out_and_kin_stay_together(tmp_path):
    records = [
        {"title": f"Indicator {n}, {country}", "values": [n, k, 1]}
        for n in range(200)
        for k, country in enumerate(("FRA", "PER"))
    ]
    records += [{"title": f"Copy {n}", "values": [n, 0, 1]} for n in range(200)]
    sides = [one.held_out for one in read(tmp_path, records)]
    assert sides[:400:2] == sides[1:400:2] == sides[400:]
    assert 35 <= sum(sides[400:]) <= 65
    assert [one.held_out for one in read(tmp_path, records[::-1])] == sides[::-1]


def test_a_given_split_wins(tmp_path):
    splits = ["train", "test", "validation", "train"]
    records = [{"title": "One", "values": [1, 2, 3], "split": split} for split in splits]
    assert [one.held_out for one in read(tmp_path, records)] == [False, True, True, False]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"values": [1, 2, 3], "years": [2000, 2001]}, "give a list of 3 years"),
        ({"values": [1, 2, 3], "times": ["soon", "later", "never"]}, ".*time"),
        ({"values": [1, 2, 3], "times": ["1/2/20", "1/3/20", "1/4/20"]}, "[^-]*Write times as"),
        ({"values": [1, None, 3]}, "the series has 2 values"),
        ({"values": [1, 2, 3], "descriptions": [4]}, "the captions"),
    ],
)
def test_a_bad_row_is_refused_with_its_place(tmp_path, record, message):
    with pytest.raises(InputError, match=f"mine.jsonl.gz, line 2: {message}"):
        read(tmp_path, [{"values": [1, 2, 3]}, record])
