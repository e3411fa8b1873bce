import doctest
import json
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pandas as pd
import polars as pl
import pytest

import truce_jax
from narrative.errors import InputError
from truce_jax import Captioner, caption

VALUES = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]
DAYS = pd.date_range("2024-03-01", periods=6)
SHOPS = pd.DataFrame(
    {"shop": ["North"] * 6 + ["South"] * 6, "day": [*DAYS, *DAYS], "sales": VALUES + VALUES[::-1]}
)


def test_the_example_in_the_manual():
    path = Path(__file__).parents[3] / "docs/captions.md"
    flags = doctest.NORMALIZE_WHITESPACE
    found = doctest.testfile(str(path), module_relative=False, optionflags=flags, encoding="utf-8")
    assert found.attempted > 5 and not found.failed


def test_every_form_of_one_series_gives_one_story():
    forms = [tuple(VALUES), range(1, 7), np.array(VALUES), jnp.array(VALUES), pl.Series(VALUES)]
    forms += [pd.Series(VALUES), jnp.array(VALUES, jnp.bfloat16)]
    assert {str(caption(form)) for form in forms} == {caption(VALUES).summary}


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_column_of_a_frame_keeps_its_name_and_dates(frame):
    table = frame({"day": DAYS.to_numpy(), "Sales": VALUES, "Costs": VALUES[::-1]})
    assert str(caption(table, column="Costs")).startswith("Costs fell steadily by 83%, from 6 on 1")
    assert [story.name for story in caption(table)] == ["Sales", "Costs"]


def test_inside_a_groupby():
    by_column = SHOPS.set_index("day").groupby("shop")["sales"].apply(truce_jax.caption)
    by_frame = SHOPS.groupby("shop").apply(truce_jax.caption, column="sales")
    assert str(by_column["South"]).startswith("South fell")
    for stories in (by_column, by_frame):
        assert "from 1 on 1 March 2024 to 6 on 6 March" in str(stories["North"])
    assert "from 6 at index 6" in str(SHOPS.groupby("shop")["sales"].apply(caption)["South"])


def test_a_jax_array_has_a_series_in_each_row_as_a_numpy_array_does():
    table = np.arange(12.0).reshape(4, 3) ** 2
    expected = [story.to_json() for story in caption(table)]
    assert len(expected) == 4
    for same in (jnp.array(table), list(jnp.array(table))):
        assert [story.to_json() for story in caption(same)] == expected


@pytest.mark.parametrize(
    ("window", "starts"),
    [
        ("week", ["2023-12-20", "2023-12-25", "2024-01-01", "2024-01-08"]),
        ("month", ["2023-12-20", "2024-01-01", "2024-02-01", "2024-03-01"]),
        ("quarter", ["2023-12-20", "2024-01-01", "2024-04-01"]),
        ("year", ["2023-12-20", "2024-01-01"]),
    ],
)
def test_windows_follow_the_calendar(window, starts):
    series = pd.Series(np.arange(110.0), pd.date_range("2023-12-20", periods=110))
    stories = caption(series, window=window)
    assert [story.to_json()["start"] for story in stories[:4]] == starts
    assert sum(len(story.series) for story in stories) == 110


def test_a_day_is_on_the_local_clock_even_when_the_clocks_change():
    hours = pd.date_range("2024-03-30", periods=71, freq="h", tz="Europe/Paris")
    stories = caption(pd.Series(np.arange(71.0), hours), window="day")
    assert [len(story.series) for story in stories] == [24, 23, 24]


def test_json_has_the_phases_the_season_and_the_sentences():
    values = np.repeat([10, 50], 60) + np.tile([0, 3, 6, 3, 0, -3, -6, -3], 15)
    line = json.loads(json.dumps(caption(values).to_json(), allow_nan=False))
    first, second = line["phases"]
    assert line["season"] == {"points": 8}
    assert (first["start"], first["step"]) == ({"time": 0, "value": 10}, None)
    assert (second["start"]["time"], second["end"]["time"], second["step"]) == (60, 119, "up")
    assert set(second) == {"pattern", "start", "end", "step", "probability"}
    assert {"time": 119, "value": 47} in line["sentences"][-1]["evidence"]


def test_phases_of_many_series_are_those_of_each():
    table = np.array([np.arange(30.0), np.abs(np.arange(30.0) - 12)])
    found = Captioner.load().phases(table)
    assert [[(phase.pattern, phase.first) for phase in own] for own in found] == [
        [("rise", 0)],
        [("fall", 0), ("rise", 12)],
    ]
    table[1, 4] = np.inf
    with pytest.raises(InputError, match=r"values\[1, 4\]"):
        Captioner.load().phases(table)


def test_the_reader_s_doubts_become_warnings():
    table = pd.DataFrame({"rain": [4.0, 5, 6, -999, 8, 9, 10, 11, 12, 13]})
    with pytest.warns(UserWarning, match="-999"):
        assert "999" not in caption(table, column="rain").summary
    assert "-999" in str(caption(table, column="rain", missing="none"))


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        (VALUES, {"detail": "long"}, "brief, normal, full"),
        (VALUES, {"window": "fortnight"}, "day, week"),
        (VALUES, {"window": "day"}, "no dates"),
        (pd.Series(VALUES, DAYS), {"window": "day"}, "a longer window"),
        (VALUES, {"column": "a"}, "only a frame"),
        (SHOPS, {"column": "sales"}, "holds 2 series"),
    ],
)
def test_bad_arguments(values, options, message):
    with pytest.raises(InputError, match=message):
        caption(values, **options)


@pytest.mark.parametrize("shape", [(20,), (1, 20)])
def test_a_result_keeps_its_values_when_the_caller_reuses_the_array(shape):
    values = np.arange(20.0).reshape(shape)
    told = caption(values)
    told = told[0] if len(shape) == 2 else told
    values[:] = values[..., ::-1].copy()
    assert (told.captions[0].pattern, told.phases[0].end.value) == ("increase", 19)
    assert all(claim.holds() for claim in told.claims)
