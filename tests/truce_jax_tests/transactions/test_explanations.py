"""Which segment is named, and when none is."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import truce_jax
from tests.simulators.transactions import KINDS, sales
from tests.trials import drivers
from truce_jax.transactions import review


def frame(seed=0, **options):
    return pd.DataFrame(sales(seed, rows=2000, **options)[0])


def last_month(table):
    return table.date >= "2024-09"


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_segment_is_named_and_none_is_blamed_without_one(kind):
    assert drivers.named(kind, 1, range(5), rows=3000) == 1
    assert drivers.named(kind, 2, range(5)) >= 0.8
    assert drivers.blamed(kind, range(100, 106), rows=3000) == 0


def test_robustspots_incidents(shared_data):
    assert drivers.incidents(shared_data / "transactions" / "video")[0] >= 0.6


def test_a_segment_of_three_columns():
    table, segment = sales(1, "daily totals", planted="gone", depth=3)
    told = truce_jax.report(table)
    assert [one.segment for one in told.drivers] == [segment]
    assert "and it now has no rows" in told.text


@pytest.mark.parametrize("stores", [2, 4, 40])
def test_two_months_of_totals_name_a_large_fall_and_not_their_noise(stores):
    def blamed(seed, fall):
        amounts = np.random.default_rng(seed).normal(100, 3, (2, stores))
        amounts[1, 0] -= fall
        names = [f"s{n}" for n in range(stores)] * 2
        table = {"month": np.repeat(["2024-01", "2024-02"], stores), "store": names}
        told = truce_jax.report(table | {"sales": amounts.ravel()})
        return [one.segment["store"] for one in told.drivers]

    assert sum(blamed(seed, 70) == ["s0"] for seed in range(20)) >= 18
    assert not any(blamed(seed, 0) for seed in range(20))


def test_a_share_of_true_values():
    table = frame().assign(won=lambda own: own.sales > 50)
    assert truce_jax.report(table, column="won", aggregate="mean").value == approx(
        table.won[last_month(table)].mean()
    )


def test_the_simplest_of_equal_segments_is_named():
    table = frame().assign(country=lambda own: own.region.map({"East": "X"}).fillna("Y"))
    table = table[~(last_month(table) & (table["product"] == "mug"))].assign(mugs=table["product"])
    assert [len(one.segment) for one in truce_jax.report(table).drivers] == [1]


def test_a_new_segment_and_what_moved_the_other_way():
    table = frame()
    new = table[last_month(table)].iloc[::2].assign(region="Abroad")
    table = pd.concat(
        [table[~(last_month(table) & (table.region == "West") & (table.index % 3 > 0))], new]
    )
    told = truce_jax.report(table)
    assert [one.segment for one in told.drivers] == [{"region": "Abroad"}, {"region": "West"}]
    assert "“Abroad” (region) accounts for more than all of the rise" in told.text
    assert "it had no rows before" in told.text
    assert "The other way, “West” (region) took off" in told.text
    assert sum(one.change for one in told.parts) == approx(told.value - told.previous)


def test_a_broad_change_and_noise_blame_no_one():
    broad, noise = truce_jax.report(frame(growth=0.6)), truce_jax.report(frame(2), day="2024-08-01")
    assert "The fall was broad: it shows in all 3 values of “channel”" in broad.text
    assert "The change is within the noise, and no segment stands out." in noise.text
    assert not broad.drivers and not noise.drivers


def test_the_one_segment_that_escaped_a_broad_fall_is_no_driver():
    table = frame(kind="daily totals")
    table.loc[last_month(table) & (table.region != "East"), "sales"] *= 0.6
    told = truce_jax.report(table)
    assert not told.drivers
    assert "The fall was broad" in told.text


@pytest.mark.parametrize(("day", "way"), [("2024-09-14", "rise"), ("2024-08-14", "fall")])
def test_a_huge_row_is_named_and_its_segment_is_not_blamed(day, way):
    table = frame().assign(order_id=lambda own: [f"A{n}" for n in own.index])
    row = table.index[table.date == day][0]
    table.loc[row, "sales"] = 60_000
    told = truce_jax.report(table)
    assert f"A single row, “A{row}”, accounts for" in told.text
    assert f"of the {way} on August 2024: it had 60,000 on 14" in told.text
    assert not told.drivers


def conversions(mobile_visits, mobile_rate, desktop_rate):
    days = pd.date_range("2024-01-01", "2024-06-30")
    june, jitter = days.month == 6, np.random.default_rng(0).integers(-1, 2, len(days))
    visits = {"mobile": np.where(june, mobile_visits, 1000), "desktop": np.full(len(days), 4000)}
    rates = {
        "mobile": np.where(june, mobile_rate, 0.01),
        "desktop": np.where(june, desktop_rate, 0.05),
    }
    return pd.concat(
        pd.DataFrame(
            {"day": days, "device": name, "visits": own, "orders": own * rates[name] + jitter}
        )
        for name, own in visits.items()
    )


def test_every_segment_improves_and_the_whole_falls():
    told = truce_jax.report(conversions(8000, 0.012, 0.055), column="orders", per="visits")
    assert "The ratio rose for every value of “device”, and yet fell overall" in told.text
    (split,) = (one for one in told.claims if one.kind == "mix_and_rate")
    assert split.rate > 0 > split.mix
    assert split.rate + split.mix == approx(told.value - told.previous)


def test_a_change_of_rates_alone_has_no_mix():
    told = truce_jax.report(conversions(1000, 0.01, 0.03), column="orders", per="visits")
    assert told.drivers[0].segment == {"device": "desktop"}
    assert "and the mix of values for no change" in told.text


def test_columns_past_the_limit_on_segments_are_named(monkeypatch):
    monkeypatch.setattr(review, "MOST_SEGMENTS", 100)
    assert "splitting by “product” too would pass the limit" in truce_jax.report(frame()).text


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(40))
def test_any_small_table_gets_a_true_report_in_both_languages(seed):
    """Every claim is run as it is written, and here once more by the checker."""
    random = np.random.default_rng(seed)
    rows, span = int(random.choice([1, 2, 5, 40, 600])), int(10 ** random.uniform(1, 8.3))
    step = 86400 if span > 10**6 and seed % 2 else 1
    table = {
        "time": np.datetime64("2022-03-05")
        + (random.integers(span, size=rows) // step * step).astype("m8[s]"),
        "shop": random.choice(["a", "<b>", ""], rows),
        "kind": random.choice(["x", "y"], rows),
        "amount": random.choice([0, 1, 1, 1], rows) * random.lognormal(0, 2, rows).round(2)
        - seed % 3 // 2,
        "visits": random.integers(0, 50, rows),
    }
    asked = [{}, {"aggregate": "mean"}, {"aggregate": "count"}, {"per": "visits"}][seed % 4]
    asked |= {"target": 50} if seed % 5 < 2 else {}
    for lang in ("en", "fr"):
        told = truce_jax.report(table, lang=lang, **asked)
        assert truce_jax.check(table, claims=told.to_dict()).verdict == "supported"
        assert truce_jax.check(table, told.text).verdict != "contradicted"
        assert "<b>”" not in told._repr_html_()
        if told.parts:
            assert sum(one.change for one in told.parts) == approx(
                told.value - told.previous, abs=1e-8
            )
