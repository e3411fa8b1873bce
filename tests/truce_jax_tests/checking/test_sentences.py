import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from narrative.reading import read_series
from tests.trials import checked_sentences, read_back
from tests.trials.caption_quality import cut_windows, files_in
from truce_jax import check

REVENUE = np.r_[np.linspace(5, 9, 12), np.linspace(9, 6.77, 12), np.linspace(7, 14, 12)].round(2)
TABLES = {
    "sales": {
        "year": range(2010, 2024),
        "Sales": [80, 85, 90, 90, 90, 100, 120, 150, 140, 180, 90, 160, 210, 240],
    },
    "revenue": {
        "month": pd.date_range("2021-01-01", periods=36, freq="MS"),
        "Revenue (million $)": REVENUE,
    },
    "drinks": {
        "year": range(2018, 2023),
        "Tea": [10, 12, 14, 20, 28],
        "Coffee": [30, 29, 27, 26, 25],
        "Cocoa": [5, 5, 6, 6, 7],
    },
    "jobless": {
        "year": range(2010, 2020),
        "Unemployment rate (%)": [4.12, 4.31, 4.46, 4.58, 4.73, 4.91, 4.87, 5.24, 5.68, 6.13],
    },
    "rate": {
        "year": range(1970, 2021),
        "Unemployment rate": (0.05 + 0.03 * np.sin(np.arange(51) / 6.4)).round(3),
    },
}
CASES = dict(
    re.findall(r"\[(\w+)\]\n([^[]+)", Path(__file__).with_name("sentences.txt").read_text("utf-8"))
)


@pytest.mark.parametrize("name", TABLES)
def test_each_sentence_gets_its_verdict(name):
    series, lines = read_series(pd.DataFrame(TABLES[name])), CASES[name].strip().splitlines()
    assert [f"{check(series, line[2:]).verdict[0]} {line[2:]}" for line in lines] == lines


@pytest.mark.parametrize(
    ("figure", "value", "verdict"),
    [
        ("6.77", 6.774, "supported"),
        ("6.77", 6.8, "unchecked"),
        ("6.77", 6.9, "contradicted"),
        ("about 6", 6.4, "supported"),
        ("about 6", 6.9, "unchecked"),
        ("about 6", 8, "contradicted"),
        ("13", 12, "contradicted"),
        ("1,200", 1220, "supported"),
        ("1,200", 1270, "unchecked"),
        ("1,200", 1400, "contradicted"),
        ("nearly 100", 96, "supported"),
        ("nearly 100", 125, "contradicted"),
        ("over 100", 101, "supported"),
        ("over 100", 95, "contradicted"),
    ],
)
def test_a_figure_is_as_exact_as_it_is_written(figure, value, verdict):
    told = check(
        [value / 2, value, value * 2], f"It was {figure} in 2020.", times=[2019, 2020, 2021]
    )
    assert told.verdict == verdict


def test_a_name_with_a_full_stop_does_not_end_its_sentence():
    table = pd.DataFrame({"year": [2019, 2020, 2021], "Korea, Rep.": [1, 2, 9], "Chad": [3, 4, 5]})
    told = check(table, "Korea, Rep. rose the most. Chad was below Korea, Rep. It rose too.")
    assert [one.text[:4] for one in told.sentences] == ["Kore", "Chad", "It r"]
    assert told.sentences[0].verdict == "supported"


def test_a_day_takes_its_month_from_the_next_date():
    orders = pd.Series([5, 6, 9, 9, 9, 4], pd.date_range("2024-03-01", periods=6), name="Orders")
    told = check(orders, "Orders rose from 1 to 3 March. They were flat between 3 and 5 March.")
    assert told.verdict == "supported"


def test_an_empty_series_decides_only_that_it_is_empty():
    told = check([np.nan, np.nan], "The series has no data. It has no data for 3 years and rose.")
    assert [one.verdict for one in told.sentences] == ["supported", "unchecked"]


def test_a_place_is_not_taken_for_one_that_is_spelt_alike():
    options = {"times": [2019, 2020], "name": "Unemployment rate, Australia"}
    assert check([5, 6], "Unemployment in Australia fell.", **options).verdict == "contradicted"
    assert check([5, 6], "Unemployment in Austria fell.", **options).verdict == "unchecked"


def test_our_own_texts_read_back_and_altered_ones_do_not(shared_data):
    paths, random = files_in([shared_data / "series"]), np.random.default_rng(0)
    texts = read_back.told_stories(list(cut_windows(paths, 40, 0)))
    texts += read_back.told_comparisons(paths, 16, random)
    verdicts = [one.verdict for one in read_back.as_written(texts)]
    assert "contradicted" not in verdicts and verdicts.count("supported") >= 0.99 * len(verdicts)
    altered = [
        one for what in read_back.ALTERATIONS for one in read_back.altered(texts, what, random)
    ]
    assert len(altered) > 100
    assert sum(one.verdict == "contradicted" for one in altered) >= 0.95 * len(altered)


def test_the_labelled_sentences_keep_their_published_scores(shared_data):
    rows = checked_sentences.rows_in(shared_data / "sentences")
    published = {"chocolate": (70, 6, 13, 35), "tsver": (88, 0, 6, 50), "vistext": (65, 5, 11, 44)}
    for source, (caught, missed, accused, supported) in published.items():
        own = [one for one in rows if one.source == source]
        found = checked_sentences.rates(checked_sentences.by_grammar, own)
        assert found[0] >= caught and found[1] <= missed and found[2] <= accused, source
        assert found[3] >= supported, source
