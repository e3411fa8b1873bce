"""The checker's verdicts, what it finds, and the writer's claims, against a plain oracle."""

import collections

import numpy as np
import pandas as pd
import pytest

from narrative.data.series import Series
from tests.oracles.claims import KINDS, holds
from tests.truce_jax_tests.captioning.story.made_up import made_up
from truce_jax import caption, check

YEARS = [str(year) for year in range(2000, 2012)]
WORDS = {
    "value": ("It was {value} in {time}.", "Elle était de {value} en {time}."),
    "rise": (
        "It rose by {change} from {start} to {end}.",
        "Elle a augmenté de {change} entre {start} et {end}.",
    ),
    "fall": (
        "It fell from {from} in {start} to {to} in {end}.",
        "Elle a baissé, passant de {from} en {start} à {to} en {end}.",
    ),
    "highest": ("It was highest in {time}.", "Elle a atteint son maximum en {time}."),
    "lowest": (
        "Its lowest value was {value}, in {time}.",
        "Son minimum a été de {value}, en {time}.",
    ),
    "total": (
        "It totalled {value} from {start} to {end}.",
        "Elle a totalisé {value} de {start} à {end}.",
    ),
    "mean": (
        "It averaged {value} between {start} and {end}.",
        "Sa moyenne a été de {value} entre {start} et {end}.",
    ),
    "unchanged": (
        "It was the same in {end} as in {start}.",
        "Elle est inchangée entre {start} et {end}.",
    ),
    "range": (
        "It was at least {low} from {start} to {end}.",
        "Elle était au moins de {low} de {start} à {end}.",
    ),
}


def drawn(rng):
    """A series with few distinct values, and claims of which about half are true."""
    table = pd.Series(rng.choice([121.0, 241, 363, 487, 607], len(YEARS)), YEARS)
    start, time = YEARS[rng.integers(9)], rng.choice(YEARS)
    end = str(int(start) + 1)
    own, off = table[start:end], rng.choice([1, 2])
    span = {"start": start, "end": end}
    claims = {
        "value": {"time": time, "value": table[time] * off},
        "rise": span | {"change": max(abs(table[end] - table[start]), 1)},
        "fall": span | {"from": table[start], "to": table[end]},
        "highest": {"time": time},
        "lowest": {"time": time, "value": table[time]},
        "total": span | {"value": own.sum() * off},
        "mean": span | {"value": own.mean() * off},
        "unchanged": span,
        "range": span | {"low": own.min() * off},
    }
    times = np.array(YEARS, "M8[us]")
    series = Series(
        name="Sales",
        values=table.to_numpy(),
        times=times,
        resolution="year",
        written_as_periods=True,
    )
    return table, series, [{"kind": kind} | fields for kind, fields in claims.items()]


@pytest.mark.parametrize("form", ["en", "fr", "json"])
def test_verdicts_and_what_is_found_agree_with_the_oracle(form):
    rng, seen = np.random.default_rng(0), collections.defaultdict(set)
    for _ in range(40):
        table, series, claims = drawn(rng)
        for claim in claims:
            if form == "json":
                told = check(series, claims=[claim])
            else:
                slots = {
                    key: f"{one:g}" if isinstance(one, float) else one for key, one in claim.items()
                }
                told = check(series, WORDS[claim["kind"]][form == "fr"].format(**slots), lang=form)
            right = holds(claim, table)
            assert told.verdict == ("supported" if right else "contradicted"), (claim, told.text)
            assert holds(told.claims[0].found, table)
            seen[claim["kind"]].add(right)
    assert all(both == {True, False} for both in seen.values())


def test_a_correction_is_itself_supported():
    rng = np.random.default_rng(1)
    for _ in range(15):
        _, series, claims = drawn(rng)
        for lang in ("en", "fr"):
            for one in check(series, claims=claims, lang=lang).sentences:
                if one.correction:
                    assert check(series, one.correction).verdict == "supported", one.correction


def test_the_claims_of_stories_agree_with_the_oracle():
    rng, seen = np.random.default_rng(3), set()
    for story in caption([made_up(rng) for _ in range(60)], top=1):
        series = story.series
        table = pd.Series(series.values, list(map(series.time_at, range(len(series)))))
        for claim in (one.to_json() for one in story.claims if one.kind in KINDS):
            assert holds(claim, table), claim
            seen.add(claim["kind"])
    assert seen >= {"value", "rise", "fall", "highest", "lowest", "level", "range", "jump", "spike"}
