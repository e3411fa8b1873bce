"""Series that were once told wrongly, each with what a reader would say of it."""

import re

import numpy as np
import pytest

from truce_jax import caption, check, compare


@pytest.fixture
def cases(shared_data):
    return shared_data.parent / "cases" / "stories"


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("two_year_quarters", "rose 21%, from an average of 151 in 2023 to 182 in 2024", "fold"),
        ("about_year_full", "rose 54%.* 87 in 2019 to 134 in 2022", "108%"),
        (
            "about_year_partial",
            "rose 57%.* January to September 2019 .* same months of 2024",
            "111%",
        ),
        (
            "held_near_wave",
            "two waves between 0 and 140.*A wave peaked at 140 .* and another",
            "held near",
        ),
        ("cliff_undated", "25 until 2005, fell sharply to 2 in 2007", "sharply to a low"),
        (
            "cliff_seasonal",
            "(2[89]|30) October 2023, (then )?fell (8[7-9]|9[0-3])%.*? on [5-7] November 2023",
            "fell[^,]*January",
        ),
        ("early_trivia", r"(held|stayed) .* until .*rose.* 8,200", r"fell|\d{3}-fold"),
        ("growth_as_noise", "rose 61%, from an average of 62 in 2021 to 100 in 2022", "around 65"),
        ("briefly_outage", "to 5 from 1 April 2025 to 8 April", "briefly"),
        (
            "third_spike",
            "11 February 2023.* 9 September 2023.* 27 January 2024. Otherwise",
            "several",
        ),
        ("lowest_at_beginning", "fell.* in 2005 to", "rose"),
    ],
)
def test_a_case_is_told_as_a_reader_would(cases, name, right, wrong):
    (story,), (french,) = (caption(cases / f"{name}.csv", lang=lang) for lang in ("en", "fr"))
    assert re.search(right, story.summary) and not re.search(wrong, story.summary), story.summary
    assert {check(one.series, one.summary).verdict for one in (story, french)} == {"supported"}


def test_each_wave_of_an_epidemic_is_dated(shared_data):
    (story,) = caption(shared_data / "stories/us_covid_daily.csv")
    for peak in ("(December 2020|January 2021)", "(August|September) 2021", "January 2022"):
        assert re.search(peak, story.summary), story.summary


def test_a_take_off_is_dated_where_growth_begins(cases):
    assert re.search("until [23][0-9] March", caption(cases / "early_trivia.csv")[0].summary)


def test_an_epidemic_s_first_waves_are_not_held_near_a_level(shared_data):
    (story,) = caption(shared_data / "stories" / "us_covid_daily.csv")
    assert "held near" not in story.summary and "January 2022" in story.summary


def test_a_shop_s_years_are_set_against_each_other(cases):
    path = cases / "compare_seasonal.csv"
    for text in (caption(path, column="South").summary, compare(path).summary):
        assert re.search("South fell.* 20%.* 200 in 2022 to 160 in 2024", text)


def test_a_series_that_starts_at_its_highest_is_not_called_lowest_there(cases):
    (story,) = caption(cases / "lowest_at_beginning.csv", top=10)
    captions = [one.text for one in story.captions]
    assert np.argmax(story.series.values) == 0
    assert "is highest at the beginning" in captions
    assert "is lowest at the beginning" not in captions
