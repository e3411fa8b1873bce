import dataclasses
import json
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import cbook

from narrative.data.series import Series
from narrative.errors import InputError
from tests.trials import odd_series
from truce_jax.captioning.comparison import compare

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]
TIME = np.linspace(0, 1, 60)


def rising(count, seed=0):
    random = np.random.default_rng(seed)
    return 100 + 40 * TIME * random.uniform(0.7, 1.5, (count, 1)) + random.normal(size=(count, 60))


def with_total(parts):
    return np.vstack([parts, parts.sum(0)])


def shops(**years):
    """Each year's months have the given mean, and its December is 22 times its January."""
    year = np.array([1, 4, 10, 9, 8, 7, 8, 9, 10, 14, 18, 22]) / 10
    months = pd.date_range("2022-01", periods=36, freq="MS")
    return pd.DataFrame({name: np.kron(means, year) for name, means in years.items()}, months)


def facts_of(comparison):
    return {fact.kind: fact for fact in comparison.facts}


def recompute(frame, comparison):
    """Checks every fact against a frame with a column for each series, and returns the kinds."""
    frame = frame.dropna(how="all").dropna(how="all", axis=1)
    facts = json.loads(json.dumps(comparison.to_json(), allow_nan=False))["facts"]
    start, end = facts[0]["start"], facts[0]["end"]
    shared = frame.loc[start:end].dropna(axis=1, subset=[start, end])
    first, last = shared.iloc[0], shared.iloc[-1]
    for fact in facts:
        kind, text = fact["kind"], fact["text"]
        assert all(name in text for name in fact["names"])
        for point in fact["evidence"]:
            assert frame.loc[point["time"], point["name"]] == pytest.approx(point["value"])
        if kind == "crowd":
            counts = [(last > first).sum(), (last < first).sum(), len(last)]
            assert [fact["rose"], fact["fell"], fact["of"]] == counts
            if "median" in fact:
                median = (last / first)[last > first].median()
                assert fact["median"] == pytest.approx(median)
                assert f"{counts[0]} of the {counts[2]} series rose" in text
                assert f"by {median - 1:.0%} at the median" in text
            for name in fact["names"]:
                assert f"{name} {'rose' if last[name] > first[name] else 'fell'}" in text
        elif kind == "turn":
            if fact["pattern"] in ("peak", "low"):
                at = shared.idxmax() if fact["pattern"] == "peak" else shared.idxmin()
                took_part = at.between(fact["start"], fact["end"])
            else:
                move = (shared.loc[fact["end"]] - shared.loc[fact["start"]]).dropna()
                took_part = move < 0 if fact["pattern"] == "fall" else move > 0
            if fact["pattern"] in ("peak", "low"):
                before, after = shared.max() if fact["pattern"] == "peak" else shared.min(), last
            else:
                before, after = shared.loc[fact["start"]], shared.loc[fact["end"]]
            if took_part.sum() > 3:
                assert fact["median"] == pytest.approx((after / before)[took_part].median())
            else:
                assert [p["value"] for p in fact["evidence"]] == list(before[took_part])
            assert (fact["count"], fact["of"]) == (took_part.sum(), len(took_part))
            assert f"{took_part.sum()} of the {len(took_part)}" in text or took_part.all()
        elif kind == "change":
            ratio = last / first
            assert fact["names"] == [ratio.idxmax(), ratio.idxmin()]
            for size in ratio[fact["names"]]:
                forms = (
                    f"factor of {size:.1f}",
                    f"by {abs(size - 1):.0%}",
                    f"by {abs(size - 1):.1%}",
                )
                assert any(form in text for form in forms)
        elif kind == "odd":
            crowd = np.log(shared).ffill().mean(axis=1)
            assert all(shared.corrwith(crowd)[fact["names"]] < shared.corrwith(crowd).median())
            for point in fact["evidence"]:
                assert f"{point['value']:.1f}" in text
        elif kind == "level":
            assert [fact["highest"], fact["lowest"]] == [last.idxmax(), last.idxmin()]
        elif kind == "lead":
            for name, lead in zip(fact["names"], fact["leads"], strict=True):
                assert set(shared.loc[lead["start"] : lead["end"]].idxmax(axis=1)) == {name}
        elif kind == "span":
            assert fact["left_out"] == frame.shape[1] - shared.shape[1]
            for word, row in (
                ("start", pd.Series.first_valid_index),
                ("end", pd.Series.last_valid_index),
            ):
                assert (word in text) == (frame.apply(row).nunique() > 1)
        else:
            assert kind == "units"
    return [fact["kind"] for fact in facts]


def test_countries(shared_data):
    path = shared_data / "series" / "worldbank_gdp.csv"
    frame = pd.read_csv(path, skiprows=4, index_col=0).filter(regex=r"^\d{4}$").T
    frame.index = pd.to_datetime(frame.index).strftime("%Y")
    comparison = compare(path)
    assert recompute(frame, comparison) == ["crowd", "turn", "change", "units", "span"]
    assert "In 2009, 92 of the 185 series fell, by 3.9% at the median." in comparison.summary


def test_currencies(shared_data):
    path = shared_data / "series" / "eurostat_fx.csv"
    long = pd.read_csv(path, na_values=":")
    frame = long.pivot(index="TIME", columns="CURRENCY", values="Value")
    frame.index = frame.index.str.replace("M", "-")
    assert recompute(frame, compare(path)) == ["crowd", "turn", "turn", "change", "units", "span"]


def test_stocks():
    path = cbook.get_sample_data("Stocks.csv", asfileobj=False)
    frame = pd.read_csv(path, comment="#", index_col=0)
    kinds = [kind for kind in recompute(frame, compare(path)) if kind != "odd"]
    assert kinds == ["crowd", "turn", "turn", "change", "level", "span"]


def test_seasonal_series_are_counted_and_ranked_by_whole_years(shared_data):
    text = compare(shared_data.parent / "cases" / "stories" / "compare_seasonal.csv").summary
    assert "South and West fell while North did not change" in text
    assert "South fell the most, by 20% (from an average of 200 in 2022 to 160 in 2024)" in text


def test_the_ranking_follows_the_years_and_not_the_last_month():
    frame = shops(A=[100, 110, 130], B=[100, 105, 110], C=[50, 55, 60], D=[10, 11, 12.5])
    frame.iloc[0, 1] /= 2
    crowd, change = (facts_of(compare(frame))[kind] for kind in ("crowd", "change"))
    assert (change.top, change.bottom, crowd.median) == ("A", "B", pytest.approx(1.225))
    assert [period["start"] for period in change.periods] == ["2022-01-01", "2024-01-01"]
    assert "A rose the most, by 30% (from an average of 100 in 2022 to 130 in 2024)" in change.text


@pytest.mark.parametrize("missing", [4, 27, 35])
def test_a_month_that_one_series_lacks_is_left_out_of_both_years(missing):
    frame = shops(Up=[100, 110, 120], Down=[200, 180, 160])
    frame.iloc[missing, 0] = np.nan
    assert re.findall(r"(\w+ \w+) by (\d+)%", compare(frame).summary) == [
        ("Up rose", "20"),
        ("Down fell", "20"),
    ]


def test_changes_that_read_the_same_are_not_ranked():
    text = compare([100 + 31 * TIME, 200 + 62.1 * TIME], names=["A", "B"]).summary
    assert "B rose by 31% (from 200 to 262.1), and A rose by 31%" in text


@pytest.mark.parametrize("flaw", ["none", "rounded", "three digits", "gaps", "late part"])
def test_a_total_is_known_by_its_values_and_is_no_rival(flaw):
    parts = rising(4) * np.array([[1], [2], [3], [0.5]])
    if flaw == "late part":
        parts[3, :57] = 0
    table = with_total(parts)[[0, 1, 4, 2, 3]]
    if flaw == "rounded":
        table = (table / 10).round()
    elif flaw == "three digits":
        table = np.vectorize(lambda value: float(f"{value:.3g}"))(table * 9)
    elif flaw != "none":
        table[(table == 0) | (np.eye(5, 60, 9) > 0)] = np.nan
    facts = facts_of(compare(table, names=["a", "b", "Zone", "c", "d"]))
    assert facts.pop("sum").text.startswith("Zone is the total of the other 4 series, and rose by")
    assert facts["level"].highest == "c" and not any("Zone" in f.text for f in facts.values())


def test_a_name_or_a_near_miss_makes_no_total():
    parts = rising(3)
    once_off, counts = with_total(parts), np.random.default_rng(0).integers(0, 2, (4, 60))
    once_off[-1, 30] *= 1.1
    twins = [parts[0], parts[0], parts[1] / 1e4, parts[2] / 1e4]
    for table in (once_off, with_total(parts) * [[1], [1], [1], [1.02]], counts, twins):
        assert "sum" not in facts_of(compare(table, names=["a", "b", "c", "Total"]))


def test_a_shared_peak_has_its_size():
    humps = 100 * np.minimum(TIME, 0.8 * (1 - TIME) + 0.2).round(2) + 20
    few, many = ([humps * n for n in range(1, count + 1)] for count in (2, 5))
    assert "point (series 1 at 75 and series 2 at 150)." in compare(few).summary
    assert (
        "(series 3 at 225, for example), and have since fallen by 47% at the median."
        in compare(many).summary
    )


def test_a_change_of_lead_in_both_languages():
    years = [str(year) for year in range(2001, 2013)]
    frame = pd.DataFrame({"Tea": np.arange(12) * 5.0 + 20, "Coffee": 60.0 - np.arange(12)}, years)
    table = {"times": years, "names": list(frame)}
    english, french = (compare(frame.to_numpy().T, lang=lang, **table) for lang in ("en", "fr"))
    assert english.summary == (
        "From 2001 to 2012, Tea rose overall while Coffee fell. Tea rose by a factor of 3.8 (from "
        "20 to 75), and Coffee fell by 18% (from 60 to 49). Coffee was highest from 2001 to 2007, "
        "and Tea has been since 2008. Tea ended higher, at 75, and Coffee ended at 49."
    )
    assert facts_of(french)["lead"].text == (
        "Coffee a été en tête de 2001 à 2007, et Tea l'est depuis 2008."
    )
    assert [fact.evidence for fact in english.facts] == [fact.evidence for fact in french.facts]
    assert "Coffee" in english._repr_html_()


@pytest.mark.parametrize("noise", odd_series.NOISES)
@pytest.mark.parametrize("crowd", ["rise", "peak", "level"])
def test_a_planted_series_is_named_and_no_other(crowd, noise):
    """Tables of one size, since each new size is compiled."""
    random = np.random.default_rng(0)
    for shape in (crowd, "fall", "collapse"):
        errors = random.normal(size=(12, 60)) / 10
        errors = errors.cumsum(1) / 6 if noise == "walk" else errors
        table = 3 + errors + [odd_series.SHAPES[name](TIME) for name in [shape] + [crowd] * 11]
        assert odd_series.called_odd(table) == (() if shape == crowd else ("series 1",))


def test_the_launcher_s_oracle_finds_what_is_planted():
    assert odd_series.rates(np.random.default_rng(2), "rise", "white", tables=2) == (1, 0, 1)


def test_no_series_is_odd_among_seasons_or_two_camps():
    seasons = 20 + np.outer([11, 9, 8, 8, -5], np.cos(TIME * 59 * np.pi / 6))
    seasons += np.random.default_rng(0).normal(size=seasons.shape)
    camps = np.vstack([rising(6), rising(6, seed=1)[:, ::-1]])
    assert odd_series.called_odd(seasons) == odd_series.called_odd(camps) == ()


def test_among_a_few_series_noise_is_no_rise_and_ranks_are_of_all():
    noise = 100 + np.random.default_rng(0).normal(size=60)
    noise[-1] = noise[0] + 1
    text = compare([noise, 50 + 50 * TIME], names=["A", "B"]).summary
    assert "B rose overall while A showed no clear trend. B rose by 100% (from" in text
    text = compare([30 * TIME, 10 * TIME, 5 - 2 * TIME], names=["A", "B", "C"]).summary
    assert "A rose the most (from 0 to 30)" in text


def test_a_series_that_starts_after_another_ends_does_not_stop_the_comparison():
    table = rising(3)
    table[1, :50] = table[2, 25:] = np.nan
    comparison = compare(table, names=["Old", "New", "Gone"])
    assert comparison.summary.startswith("From row 0 to row 24, both series rose")
    assert comparison.summary.endswith("leaves out New.")


def test_pandas_series_keep_their_own_years_however_they_are_gathered():
    tea = pd.Series(np.arange(10.0, 20), range(2001, 2011), name="Tea")
    coffee = pd.Series(np.arange(30.0, 20, -1), range(2004, 2014), name="Coffee")
    long = pd.concat({"Tea": tea, "Coffee": coffee}, names=["drink", "year"]).rename("price")
    groups = long.reset_index("drink").groupby("drink", sort=False).price
    (text,) = {str(compare(t)) for t in ([tea, coffee], {"Tea": tea, "Coffee": coffee}, groups)}
    assert text.startswith("From 2004 to 2010, Tea rose overall while Coffee fell. Tea rose by 46%")
    two = long.reset_index().assign(tax=lambda frame: frame.price / 9)
    assert "level" in facts_of(compare(two, column="tax"))
    assert "level" not in facts_of(compare(two.rename(columns={"price": "duty"})))


def test_a_spike_does_not_make_a_series_odd():
    table = rising(12)
    table[3, 20] = 1e6
    assert "odd" not in facts_of(compare(table))


def test_a_large_table_stays_a_paragraph():
    table = rising(600)
    table[:9] = table[:9, ::-1]
    comparison = compare(table)
    odd = facts_of(comparison)["odd"]
    assert (odd.count, len(odd.names)) == (9, 3)
    assert len(comparison.summary.split()) < 130


def test_shared_turns_are_counted_and_a_common_season_is_not():
    table = rising(30)
    table[:25, 40:] -= 12
    years = [str(year) for year in range(1960, 2020)]
    assert re.fullmatch(
        r"In 2000, 2\d of the 30 series fell, by 8\.\d% at the median\.",
        facts_of(compare(table, times=years))["turn"].text,
    )
    assert "turn" not in facts_of(compare(rising(30) + 8 * np.sin(TIME * 59 * np.pi / 3)))
    humps = compare(rising(8) - 40 * TIME + 90 * np.minimum(TIME, 1 - TIME))
    assert "rose and then fell" in humps.facts[0].text


def test_noise_has_no_direction():
    comparison = compare(np.random.default_rng(0).normal(size=(9, 200)))
    assert "none of the 9 series showed a clear trend" in comparison.summary
    assert "change" not in facts_of(comparison)


@pytest.mark.parametrize(
    "pair",
    [
        (("a", "kg"), ("b", "lb")),
        (("a", "kg"), ("b", None)),
        (("temperature", None), ("humidity", None)),
        (("avg price", None), ("Total number of applicants", None)),
        (("depth_mm", None), ("width_cm", None)),
        (("sales", None), ("employees", None)),
        (("Close", None), ("Volume", None)),
        (("a", "current LCU"), ("b", "current LCU")),
        (("sales_usd", "$"), ("sales_cad", "$")),
        *(
            [(name, None) for name in names.split("|")]
            for names in (
                "sales_usd|sales_jpy",
                "Revenue EUR|Revenue CHF",
                "Sales (KES)|Sales (UGX)",
                "salesUSD|salesTRY",
                "sales_ron|sales_try",
                "Sales €|Sales US$",
                "USD|JPY",
                "temp_c|temp_f",
                "Oslo °C|Reno °F",
                "dist_km|dist_mi",
                "dist_m|dist_mi",
                "latency_ms|latency_s",
                "wait_min|wait_h",
                "used_MiB|used_GiB",
                "kWh used|MWh used",
                "sales_usd_k|sales_usd_m",
                "Sales (thousands)|Sales (millions)",
                "GDP|GDP per capita",
            )
        ),
    ],
)
def test_levels_in_different_units_are_never_compared(pair):
    values = 10 + 90 * TIME, 60 - 20 * TIME
    series = [Series(name=n, unit=u, values=v) for (n, u), v in zip(pair, values, strict=True)]
    assert {"units", "level", "lead"} & set(facts_of(compare(series))) == {"units"}


@pytest.mark.parametrize(
    ("names", "unit"),
    [
        ("east_usd|West USD", None),
        ("indoor_temp_c|outdoor_temp_c", None),
        ("Line A|Line C|Line F", None),
        ("sales_m|sales_f", None),
        ("price_min|price_max", None),
        ("bytes_in|bytes_out", None),
        ("load_1m|load_5m", None),
        ("CHE|BTN|USA", None),
        ("Top|Bottom", None),
        ("USD|EUR", "%"),
        ("core temp|skin", "K"),
    ],
)
def test_labels_that_look_like_units_do_not_part_series(names, unit):
    names = names.split("|")
    values = [10 * number + 90 * TIME for number in range(len(names))]
    assert "level" in facts_of(compare(values, names=names, unit=unit))


def test_two_currencies_in_a_file(shared_data):
    comparison = compare(shared_data.parent / "cases" / "defaults" / "cur.csv")
    assert {"units", "level", "lead"} & set(facts_of(comparison)) == {"units"}


def test_no_percentage_comes_from_a_base_of_zero_or_less():
    comparison = compare([30 * TIME - 5, 10 * TIME, 5 + 20 * TIME])
    assert "%" not in comparison.summary
    assert "series 1 rose the most" in comparison.summary


def test_series_with_times_of_their_own_quote_their_own_points():
    random = np.random.default_rng(0)
    for _ in range(15):
        series = []
        for name in "abcde"[: random.integers(2, 6)]:
            steps = np.sort(random.uniform(0, 50, random.integers(2, 40))).round()
            values = random.normal(size=len(steps)).cumsum().round()
            values[1:][random.random(len(steps) - 1) < 0.2] = np.nan
            series.append(Series(name=name, values=values, steps=steps))
        by_name = {one.name: one for one in series}
        for fact in compare(series, lang="fr").facts:
            for name, point in fact.evidence:
                assert by_name[name].point(point.row) == point.to_json()


def test_the_json_carries_each_sentence_s_claims_and_the_warnings():
    tea = Series(name="Tea", values=20 + 55 * TIME, warnings=("A row was skipped.",))
    line = compare([tea, Series(name="Coffee", values=60 - 15 * TIME)]).to_json()
    assert line["warnings"] == ["A row was skipped."]
    assert [one["text"] for one in line["sentences"]] == [one["text"] for one in line["facts"]]
    span = {"start": 0, "end": 59}
    assert line["sentences"][1]["claims"] == [
        {"kind": "rise", "series": "Tea", **span, "from": 20, "to": 75, "factor": 3.75},
        {"kind": "fall", "series": "Coffee", **span, "from": 60, "to": 45, "percent": 25},
        {"kind": "change_ranks", "by": "ratio"},
    ]


def test_a_falsified_field_makes_each_kind_of_claim_fail():
    crowd = rising(30)
    crowd[:25, 40:] -= 12
    crowd[0], crowd[1, :9] = crowd[0, ::-1].copy(), np.nan
    noise = np.random.default_rng(0).normal(size=(2, 60))
    humps = rising(8) - 40 * TIME + 90 * np.minimum(TIME, 1 - TIME)
    tables = [crowd, noise, humps, [90 * TIME, 60 - 20 * TIME, 9 + 0 * TIME], [noise[0], TIME]]
    told = [*map(compare, tables), compare(noise, unit="LCU"), compare([[1, 2], [None, None, 1]])]
    told.append(compare(with_total(rising(2))))
    claims = {claim.kind: claim for one in reversed(told) for claim in one.claims}
    table, leads = claims["crowd"].table, claims["lead"].leads
    middling = table.series[np.argsort(table.held[:, -1] / table.held[:, 0])[15]]
    in_kilos = compare(humps, unit="kg").claims[0].table
    false = {
        "crowd": {"rose": 5, "fell": 5, "same": 5, "of": 30, "median": 9.0, "end": 1},
        "trendless_crowd": {
            "trendless": 3,
            "of": 3,
            "table": compare([TIME, TIME]).claims[0].table,
        },
        "reversal": {"pattern": "low", "count": 7, "of": 9, "end": 30},
        "turn": {"pattern": "rise", "count": 3, "of": 30, "start": 0, "median": 0.5},
        "sum": {"count": 3, "series": claims["sum"].table.series[0]},
        "odd": {"count": 29, "series": table.series[1:5]},
        "change_ranks": {"top": middling, "bottom": middling},
        "level_ranks": {"highest": table.series[0], "lowest": middling},
        "lead": {"leads": [leads[0]._replace(end=leads[0].end + 9)]},
        "units": {"table": in_kilos},
        "span": {"left_out": 0, "differ": ["end"]},
        "no_shared_span": {"series": table.series},
        "unchanged": {"series": middling, "value": 8},
        "no_trend": {"series": in_kilos.series[0].take(slice(30))},
    }
    for kind, fields in false.items():
        changed = {
            name: dataclasses.replace(claims[kind], **{name: fields[name]}) for name in fields
        }
        assert [(kind, name) for name, claim in changed.items() if claim.holds()] == []


def test_a_series_that_starts_just_too_late_is_not_said_to_have_gaps():
    table = np.repeat(rising(12), 5, axis=1)
    table[4, :2] = np.nan
    assert facts_of(compare(table))["span"].text.startswith("The series start at different times")


def test_a_value_that_is_held_through_a_gap_is_no_corner():
    table = rising(12)
    table[3] = np.r_[200, np.full(40, np.nan), np.linspace(195, 100, 19)]
    assert facts_of(compare(table))["odd"].text.endswith("it fell from 200 to 100.")


def test_what_cannot_be_compared_is_said():
    assert "share no span" in compare([[1, 2, None, None], [None, None, 1, 2]]).summary
    with pytest.raises(InputError, match="needs two series with values, and there is only one"):
        compare([[1, 2, 3], [None, None, None]])
    with pytest.raises(InputError, match="a name for each"):
        compare(rising(3), names=["a"])
    with pytest.raises(InputError, match="2 times for 60 values"):
        compare(rising(3), times=[1, 2])
