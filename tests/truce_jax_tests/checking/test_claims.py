"""Claims given as JSON, and the corrections that say what the data shows."""

import json

import numpy as np
import pytest

from narrative.claims import comparisons, courses
from narrative.claims.series import Fall, Highest, Lowest, Rise
from narrative.data.alignment import align
from narrative.data.series import Series
from narrative.errors import InputError
from narrative.reading import read_series
from truce_jax import caption, check, compare
from truce_jax.checking.corrections import CorrectionWriter


def yearly(name, values, **fields):
    times = np.arange("2015", str(2015 + len(values)), dtype="M8[Y]").astype("M8[us]")
    fields |= {"resolution": "year", "written_as_periods": True}
    return Series(name=name, values=np.array(values, float), times=times, **fields)


SALES = yearly("Sales", [100, 101, 100, 99, 180, 100, 60, 100, 120, 150])
TABLE = [yearly("Tea", [1, 2, 4]), yearly("Milk", [9, 8, 7]), yearly("Rum", [3, 4, 5])]
MONTHS = np.arange("2019-01", "2021-01", dtype="M8[M]").astype("M8[us]")
MONTHLY = Series(name="Rain", values=np.arange(24.0), times=MONTHS, resolution="month")


def one(data=SALES, lang="en", **claim):
    (sentence,) = check(data, claims=claim, lang=lang).sentences
    return sentence


@pytest.mark.parametrize(
    ("claim", "wrong"),
    [
        ({"kind": "value", "time": "2016", "value": 101}, {"value": 137}),
        ({"kind": "value", "time": 2016, "value": "101", "series": "sales"}, {"time": 2019}),
        ({"kind": "rise", "start": "2018", "end": "2019", "percent": 82}, {"percent": 60}),
        ({"kind": "rise", "start": "2021", "end": "2024", "factor": 2.5}, {"kind": "fall"}),
        ({"kind": "fall", "start": "2019", "end": "2021", "from": 180, "to": 60}, {"to": 70}),
        ({"kind": "fall", "start": "2019", "end": "2020", "change": 80}, {"change": 50}),
        ({"kind": "level", "start": "2015", "end": "2018", "value": 100}, {"value": 150}),
        (
            {"kind": "level", "start": "2015", "end": "2018", "value": 100},
            {"start": 2021, "end": 2024},
        ),
        ({"kind": "highest", "time": "2019", "value": 180}, {"time": "2024", "value": 150}),
        ({"kind": "lowest", "time": "2018", "start": "2015", "end": "2020"}, {"end": "2021"}),
        ({"kind": "spike", "time": "2019", "value": 180}, {"time": "2023", "value": 120}),
        ({"kind": "dip", "time": "2021", "value": 60}, {"value": 30}),
        ({"kind": "total", "start": "2015", "end": "2017", "value": 301}, {"value": 350}),
        ({"kind": "mean", "start": "2015", "end": "2017", "value": 100.3}, {"end": "2019"}),
        ({"kind": "range", "start": "2015", "end": "2018", "low": 99}, {"end": "2021"}),
        ({"kind": "value", "time": "2016", "value": 5, "denied": True}, {"value": 101}),
    ],
)
def test_each_kind_is_supported_and_contradicted(claim, wrong):
    assert one(**claim).verdict == "supported"
    for lang in ("en", "fr"):
        sentence = one(lang=lang, **claim | wrong)
        assert sentence.verdict == "contradicted" and sentence.correction and sentence.marks


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ({"kind": "value", "time": "2016"}, "figure"),
        ({"kind": "mean", "start": "2015", "end": "2017"}, "figure"),
        ({"kind": "range", "start": "2015", "end": "2017"}, "figure"),
        ({"kind": "rise"}, "when"),
        ({"kind": "highest", "value": 180}, "when"),
        ({"kind": "value", "time": "1990", "value": 1}, "time"),
        ({"kind": "value", "time": "2016", "value": 101, "series": "Costs"}, "series"),
        ({"kind": "miracle"}, "kind"),
        ({"kind": "standing", "time": "2015", "value": 100, "standing": "splendid"}, "kind"),
        ({"kind": "value_count", "count": 10, "tolerance": 1}, "kind"),
        ({"kind": "spike", "time": "2016", "value": 101}, "inexact"),
    ],
)
def test_what_is_lacking_or_unknown_is_unchecked(claim, reason):
    sentence = one(**claim)
    assert (sentence.verdict, sentence.reason) == ("unchecked", reason)


def test_json_may_come_in_a_block_of_markdown():
    claims = '```json\n[{"kind": "value", "time": "2016", "value": 101}]\n```\n'
    assert check(SALES, claims=claims).verdict == "supported"


@pytest.mark.parametrize(
    ("claim", "wrong"),
    [
        ({"kind": "rank", "series": "Rum", "time": 2016, "rank": 2}, {"rank": 1}),
        ({"kind": "rank", "series": "Milk", "start": 2015, "end": 2017, "rank": 1}, {"rank": 3}),
        ({"kind": "above", "series": "Rum", "than": "Tea", "time": 2017}, {"than": "Milk"}),
        (
            {"kind": "below", "series": "Rum", "than": "milk", "start": 2015, "end": 2017},
            {"kind": "above"},
        ),
        ({"kind": "rose_most", "series": "Tea", "start": 2015, "end": 2017}, {"series": "Rum"}),
        ({"kind": "fell_most", "series": "Milk", "start": 2015, "end": 2017}, {"denied": True}),
        (
            {"kind": "rose_most", "series": "Rum", "than": "Milk", "start": 2015, "end": 2017},
            {"than": "Tea"},
        ),
    ],
)
def test_ranks_and_comparisons(claim, wrong):
    assert one(TABLE, **claim).verdict == "supported"
    sentence = one(TABLE, **claim | wrong)
    assert sentence.verdict == "contradicted" and sentence.correction
    alone = next(own for own in TABLE if own.name == claim["series"])
    assert one(alone, **claim).reason == "series"


def test_an_overtaking_needs_its_time_and_another_series():
    table = [yearly("Tea", [1, 2, 6]), TABLE[2]]
    claim = {"kind": "overtake", "series": "Tea", "than": "Rum", "time": 2017}
    assert one(table, **claim).verdict == "supported"
    assert one(table, **claim | {"time": 2016}).verdict == "contradicted"
    for lacking, reason in (({"than": None}, "which"), ({"time": None}, "when")):
        assert one(table, **claim | lacking).reason == reason
    assert one(table, **claim | {"than": "Gin"}).reason == "series"
    with pytest.raises(InputError, match="its own series"):
        one(table, **claim | {"than": "Tea"})


def test_a_table_needs_the_name_of_a_series():
    assert one(TABLE, kind="value", time="2015", value=1).reason == "which"
    assert one(TABLE, kind="value", time="2015", value=1, series="Tea").verdict == "supported"


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        ("[{", "not JSON"),
        ('{"kind": "value", "value": NaN}', "NaN is no finite number"),
        ([{"kind": "miracle"}, 5], 'Claim 2 has no "kind"'),
        ({"kind": "value", "time": "March", "value": 1}, '"time" is "March", which is no time'),
        ({"kind": "value", "time": "2016", "value": True}, '"value" is true, which is no number'),
        ({"kind": "value", "time": "2016", "value": np.nan}, "finite numbers"),
        ({"kind": "value", "time": "2016", "value": 101, "percent": 5}, '"percent" is no field'),
        ({"kind": "value", "time": "2016", "value": 5, "denied": "yes"}, "true or false"),
        ({"kind": "value", "time": "2016", "value": 5, "hedges": {"value": "ish"}}, "no hedge"),
        ({"kind": "mean", "start": "2017", "end": "2015", "value": 1}, '"end" comes before'),
        ({"kind": "rise", "start": "2018", "end": "2019", "percent": -82}, "negative"),
        ({"kind": "fall", "start": "2019", "end": "2021", "factor": 0.33}, "halving is 2"),
    ],
)
def test_malformed_claims_are_refused(claims, message):
    with pytest.raises(InputError, match=message):
        check(SALES, claims=claims)


def test_the_claims_of_a_text_keep_their_verdicts_when_given_back_unless_they_are_loose():
    text = (
        "Rain was about 6 in June 2019. It then rose to 11 in December 2019. "
        "It averaged 13.0 in the first quarter of 2020. It never fell. It peaked in 2019. "
        "It totalled 66 in 2019. It was 5 million in May 2019. It was 2 in March 2019."
    )
    told = check(MONTHLY, text)
    again = check(MONTHLY, claims=json.dumps(told.to_lines()))
    assert {one.verdict for one in told.claims} == {"supported", "contradicted", "unchecked"}
    assert {one.verdict for one in again.claims} == {"supported", "contradicted", "unchecked"}
    for claim, given in zip(told.claims, again.claims, strict=True):
        assert given.verdict in (claim.verdict, "unchecked")
        assert given.verdict == "unchecked" or "loose" not in claim


def test_our_own_claims_hold():
    random, days = np.random.default_rng(0), np.arange(800)
    noise = random.normal(size=len(days))
    shapes = [
        100 + noise.cumsum(),
        100 + days / 40 + 20 * np.sin(days * 2 * np.pi / 7) + noise,
        np.where(days < 300, 50, 90) + noise + 80 * (days == 600),
    ]
    times = np.datetime64("2020-01-01", "us") + days.astype("m8[D]")
    table = [
        Series(name=f"Site {n}", values=values, times=times, resolution="day")
        for n, values in enumerate(shapes)
    ]
    twice = np.repeat(times[:100], 2)  # Points may share a time.
    shared = Series(name="Twice", values=shapes[0][:200], times=twice, resolution="day")
    for told in caption([*table, shared], detail="full"):
        checked = check(told.series, claims=told)
        assert checked.verdict == "supported", checked.text
        assert all(
            sentence.marks or sentence.claims[0].kind in ("cycle", "turns")
            for sentence in checked.sentences
        )
    compared = check(table, claims=compare(table))
    assert "supported" in compared.text and compared.verdict != "contradicted"


def test_a_count_of_spikes_is_ours_or_is_unchecked():
    values = np.random.default_rng(0).normal(size=800) + 50 * (np.arange(800) % 101 == 50)
    (several,) = (claim.to_json() for claim in caption(values).claims if claim.kind == "several")
    assert one(values, **several).verdict == "supported"
    assert one(values, **several | {"count": 2}).verdict == "unchecked"


def test_a_periods_mean_is_not_given_as_a_point():
    sentence = one(MONTHLY, kind="rise", start="2019", end="2020", percent=5)
    assert sentence.correction.startswith("The yearly mean of the series “Rain” rose by 218%")
    assert sentence.evidence == ()


def test_an_hour_that_comes_twice():
    times = ["2024-10-27T02:30+02:00", "2024-10-27T02:30+01:00", "2024-10-27T03:30+01:00"]
    (series,) = read_series({"time": times, "value": [1, 5, 3]}, timezone="Europe/Paris")
    ends = {"start": series.time_at(0), "end": series.time_at(1)}
    assert one(series, kind="rise", **ends).verdict == "supported"


CROWD = {"table": align(TABLE), "start": 0, "end": 2, "of": 3}
RATE = yearly("Rate", [2, 3.5, 0.0001], unit="%")


@pytest.mark.parametrize(
    ("claim", "english", "french"),
    [
        (
            Rise(series=RATE, start=0, end=1, change=1.5, percent=75),
            "rose by 1.5 percentage points, or by 75%, from 2% in 2015 to 3.5% in 2016.",
            "a augmenté de 1,5 point de pourcentage, soit de 75 %, passant de 2 % en 2015 à 3,5 %",
        ),
        (
            Fall(series=RATE, start=0, end=2, percent=99.995),
            "fell by 99.995%",
            "a baissé de 99,995 %",
        ),
        (
            Highest(series=SALES, time=9, start=5),
            "reached 150 in 2024, its highest value between 2020 and 2024.",
            "a atteint 150 en 2024, son plus haut niveau entre 2020 et 2024.",
        ),
        (
            Lowest(series=SALES, time=7, since=6),
            "its lowest value since 2021.",
            "son plus bas niveau depuis 2021.",
        ),
        (
            courses.Steepest(series=SALES, start=6, end=7, from_=60, to=100, within=(5, 9)),
            "had its largest rise between 2020 and 2024, from 60 in 2021 to 100 in 2022.",
            "a connu sa plus forte hausse entre 2020 et 2024, passant de 60 en 2021 à 100 en 2022.",
        ),
        (
            comparisons.Unchanged(series=SALES, start=0, end=5, value=100),
            "was 100 in 2015 and 100 in 2020.",
            "valait 100 en 2015 et 100 en 2020.",
        ),
        (courses.Zeros(series=SALES, count=0, of=10), "was never 0.", "n'a jamais été nulle."),
        (courses.Count(series=SALES, count=10), "has 10 values.", "compte 10 valeurs."),
        (
            courses.Missing(series=SALES, start=0, end=1),
            "has no values between 2015 and 2016.",
            "n'a aucune valeur entre 2015 et 2016.",
        ),
        (
            comparisons.Crowd(**CROWD, rose=2, fell=1, same=0),
            "From 2015 to 2017, 2 of the 3 series rose and 1 of the 3 series fell.",
            "De 2015 à 2017, 2 des 3 séries ont augmenté et 1 des 3 séries a baissé.",
        ),
        (
            comparisons.Reversal(**CROWD, pattern="peak", count=0),
            "none of the 3 series rose and then fell.",
            "aucune des 3 séries n'a augmenté avant de baisser.",
        ),
        (
            comparisons.SharedSpan(table=align(TABLE), start=0, end=2, left_out=0, differ=[]),
            "3 of the 3 series cover the span from 2015 to 2017.",
            "3 des 3 séries couvrent la période de 2015 à 2017.",
        ),
    ],
)
def test_corrections(claim, english, french):
    for lang, expected in (("en", english), ("fr", french)):
        text = CorrectionWriter(lang, {}, table=False).corrected([claim]).text
        assert expected in text.replace("\xa0", " ").replace("\u202f", " ")
