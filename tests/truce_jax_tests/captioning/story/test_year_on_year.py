"""One claim of the change on last year serves stories and metrics. pandas checks its figures."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

import narrative
from narrative.reading import read_series
from truce_jax import caption


def sales(frequency, last):
    times = pd.date_range("2021-01-01", last, freq=frequency)
    values = np.linspace(100, 300, len(times)) + np.random.default_rng(0).normal(0, 2, len(times))
    return pd.Series(values.round(1), times, name="price")


def yearly(result):
    return [claim for claim in result.claims if claim.kind == "year_on_year"]


@pytest.mark.parametrize(
    ("frequency", "last", "own", "earlier"),
    [
        ("D", "2023-06-17", "2023-05", "2022-05"),  # June is unfinished.
        ("MS", "2023-06-01", "2023-06", "2022-06"),
        ("ME", "2023-06-30", "2023-06", "2022-06"),
        ("QS", "2023-07-01", "2023-07", "2022-07"),
    ],
)
def test_a_full_story_has_the_last_whole_period(frequency, last, own, earlier):
    prices = sales(frequency, last)
    (claim,) = yearly(caption(prices, detail="full"))
    assert (claim.value, claim.before) == pytest.approx(
        (prices[own].mean(), prices[earlier].mean())
    )
    assert not dataclasses.replace(claim, start=claim.earlier.end).holds()


def test_its_words():
    prices = pd.Series(np.arange(100.0, 124), pd.date_range("2022-01", periods=24, freq="MS"))
    english, french = (
        caption(prices, detail="full", lang=one).sentences[-1] for one in ("en", "fr")
    )
    assert (
        english.text == "In December 2023, its mean was 123, 11% above that of a year before (111)."
    )
    assert french.text.startswith("En décembre 2023, sa moyenne a été de 123, soit 11")
    assert not yearly(caption(prices[:12], detail="full")) + yearly(caption(prices))


def test_a_metric_has_the_same_claim():
    prices = sales("D", "2023-06-17")
    (month,) = narrative.narrate(read_series(prices), period="month", day="2023-05-10")
    (claim,) = yearly(month)
    assert claim.before == pytest.approx(prices["2022-05"].mean()) and "a year before" in month.text
