"""Tables as people keep them: what is picked, and what the other commands make of them."""

import numpy as np
import pandas as pd
import pytest

import truce_jax
from narrative.errors import InputError
from narrative.reading import read_log, read_series

DAYS = pd.date_range("2024-01-01", "2024-03-31").repeat(8)


def table(**columns):
    return pd.DataFrame({"date": DAYS} | {k: np.resize(v, len(DAYS)) for k, v in columns.items()})


def as_file(frame, **options):
    return frame.to_csv(index=False, **options).encode()


@pytest.mark.parametrize(
    ("columns", "column", "aggregate"),
    [
        (
            {"store id": [1, 2], "unit price": [2.5], "qty": [1, 2], "Amount": [2.5, 5]},
            "Amount",
            "sum",
        ),
        ({"zip": [10001, 94105], "budget": [7.5], "stalled": np.arange(50)}, "stalled", "sum"),
        ({"ticket number": np.arange(999), "team": ["a", "b"], "hours": [1.5]}, None, "count"),
        ({"rating": [1.5, 4]}, "rating", "mean"),
    ],
)
def test_the_measure_that_is_picked(columns, column, aggregate):
    settings = truce_jax.report(table(**columns)).claims[0].to_json()["report"]
    assert (settings.get("column"), settings["aggregate"]) == (column, aggregate)


def test_ids_and_measures_are_no_segments_but_codes_are():
    columns = {"sales": [1.5], "customer_id": [1, 2], "quantity": [1, 2], "floor": [1, 2]}
    columns |= {"note": [f"n{n}" for n in range(999)], "country": ["NA"], "team": ["NA", "EU"]}
    assert truce_jax.report(table(**columns)).claims[-1].by == ["floor", "team"]
    assert truce_jax.report(table(**columns), by="Customer_ID").claims[-1].by == ["customer_id"]
    assert truce_jax.report(table(**columns), by="none").claims[-1].by == []


@pytest.mark.parametrize("give", [as_file, lambda frame: frame])
def test_an_orders_total_counts_once_on_however_many_lines(give):
    lines = table(item=["mug", "cap"]).assign(order_id=np.arange(len(DAYS)) // 2)
    lines["Total"] = 10.0 + lines.order_id % 3
    first_only = lines.assign(Total=lines.Total.where(lines.index % 2 == 0))
    for own in (lines, first_only):
        told = truce_jax.report(give(own))
        assert told.value == first_only.Total[first_only.date >= "2024-03"].sum()
        assert (told.claims[-1].rows, told.claims[-1].by) == (len(DAYS) // 2, [])
        assert np.nansum(read_series(as_file(own))[0].values) == first_only.Total.sum()
        with pytest.raises(InputError, match="lines differ in 'item'"):
            truce_jax.report(give(own), by="item")


@pytest.mark.parametrize("give", [as_file, lambda frame: frame])
def test_rows_that_total_the_others_are_left_out(give):
    told = truce_jax.report(
        give(table(region=["a", "b", "c", "Total"], sales=[1, 2, 3, 6, 0, 1, 5, 6]))
    )
    assert told.value == 12 * 31
    assert "totals of the other rows" in told.warnings[0]
    assert truce_jax.report(give(table(plan=["all", "some"], sales=[1, 2]))).value == 12 * 31


def test_amounts_in_several_currencies_are_not_added():
    with pytest.raises(InputError, match="several currencies"):
        truce_jax.report(table(amount=[5.5], currency=["USD", "JPY"]))


def test_a_file_as_it_was_saved_gives_the_same_report():
    clean = table(region=["East", "West", "West"], sales=np.arange(17) * 111.25)
    clean = clean[~((clean.date >= "2024-03") & (clean.region == "East"))]
    typed = clean.assign(region=clean.region.where(clean.index % 5 > 0, clean.region.str.lower()))
    saved = b"Monthly export\r\n\r\n" + as_file(typed, sep=";", decimal=",", date_format="%d.%m.%Y")
    assert truce_jax.report(saved).text == truce_jax.report(as_file(clean)).text
    assert truce_jax.report(saved).drivers[0].segment == {"region": "East"}


def test_the_shared_cases(shared_data):
    cases = shared_data.parent / "cases" / "reports"
    assert "down 27% on March 2024" in truce_jax.report(cases / "no_percent.csv").text
    assert truce_jax.report(cases / "order_lines.csv").claims[-1].rows == 60
    total = read_series(cases / "order_lines.csv")[0]
    assert (total.name, np.isfinite(total.values).sum()) == ("Total", 60)
    with pytest.warns(UserWarning, match="truce-report"):
        days = truce_jax.caption(cases / "tx_per_day.csv")[0].series
    assert (len(days), days.values[-30:].min(), days.values[-30:].max()) == (121, 100, 106)


def test_other_commands_sum_transactions_and_point_to_the_report():
    rows = table(store=["a", "b", "b"], amount=[1.0], discount=[0.1])
    rows = rows[rows.date != "2024-01-02"]
    (amount,) = read_series(rows)
    assert amount.totals().values[:3].tolist() == [8, 0, 8]
    assert "truce-report" in amount.warnings[-1]
    assert [one.values.sum() for one in read_series(rows, name_column="store")] == [240, 480]
    assert not read_series(rows, name_column="none")[0].itemised
    assert "truce-report" in read_log(rows.drop(columns="discount").assign(type="sale")).warnings[0]
    with pytest.raises(InputError, match="truce-report"):
        read_log(rows)


def test_amounts_at_odd_times_of_day_point_to_the_report_and_a_panel_does_not():
    rows = table(amount=[1.0, 7, 3])
    rows["date"] += pd.to_timedelta(np.random.default_rng(0).integers(86400, size=len(rows)), "s")
    assert any("truce-report" in one for one in read_series(rows.sort_values("date"))[0].warnings)
    panel = read_series(table(store=list("abcdefgh"), sales=[1.0, 2, 3]))
    assert (len(panel), panel[0].warnings) == (8, ())
