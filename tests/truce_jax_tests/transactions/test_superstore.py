"""Every figure of the reports on Superstore, against pandas."""

import pandas as pd
import pytest
from pytest import approx

import truce_jax

RULES = {"week": "W", "month": "M", "quarter": "Q", "year": "Y", "day": "D"}


@pytest.fixture(scope="module")
def path(shared_data):
    return shared_data / "transactions" / "superstore.csv.gz"


@pytest.fixture(scope="module")
def orders(path):
    frame = pd.read_csv(path, sep=";", decimal=",", encoding="cp1252")
    return frame.assign(**{"Order Date": pd.to_datetime(frame["Order Date"], dayfirst=True)})


def test_the_report_that_was_wanted(path):
    told = truce_jax.report(path, unit="$")
    assert told.sentences[0].text == (
        "“Sales” totalled $83,829 in December 2020, down 29% on November 2020 ($118,448) and 14% "
        "on December 2019 ($96,999)."
    )
    assert "“East” (Region) for 74%" in told.text
    assert "caus" not in told.text
    by = told.claims[-1].by
    assert {"Region", "Category", "State"} <= {*by}
    assert not {"Order ID", "Customer ID", "Postal Code", "Quantity", "Product Name"} & {*by}


@pytest.mark.parametrize(
    "asked",
    [
        {"column": "Sales"},
        {"column": "Profit"},
        {"column": "Profit", "per": "Sales"},
        {"column": "Discount", "aggregate": "mean"},
        {"aggregate": "count"},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("period", "day"),
    [
        ("month", "2020-12-15"),
        ("month", "2020-03-01"),
        ("month", "2018-11-30"),
        ("month", "2017-03-18"),
        ("quarter", "2019-10-02"),
        ("year", "2019-01-01"),
        ("week", "2019-10-02"),
        ("day", "2020-11-17"),
    ],
)
def test_every_figure_agrees_with_pandas(orders, asked, period, day):
    def figure(rows):
        if "column" not in asked:
            return len(rows)
        own = rows[asked["column"]]
        return own.sum() / rows[asked["per"]].sum() if "per" in asked else own.agg(how)

    def weight(rows):
        return rows["Sales"].sum() if "per" in asked else len(rows)

    def within(first, last=None):
        return orders[orders["Order Date"].between(first.start_time, (last or first).end_time)]

    def inside(rows, segment):
        return rows[(rows[list(segment)] == pd.Series(segment)).all(axis=1)]

    def part(segment):
        if how == "sum" and "per" not in asked:
            return figure(inside(now, segment)) - figure(inside(before, segment))
        centre = (figure(now) + figure(before)) / 2
        own = [(inside(rows, segment), rows) for rows in (now, before)]
        above = [len(a) and (figure(a) - centre) * weight(a) / weight(b) for a, b in own]
        return above[0] - above[1]

    how = "mean" if asked.get("aggregate") == "mean" else "sum"
    told = truce_jax.report(orders, period=period, day=day, **asked)
    this = pd.Period(day, RULES[period])
    earlier = this - {"week": 52, "month": 12, "quarter": 4, "year": 1, "day": 366}[period]
    now, before = within(this), within(this - 1)
    assert (told.value, told.previous) == approx((figure(now), figure(before)))
    held = earlier.year >= 2017 and period != "year"
    assert told.year_before == (approx(figure(within(earlier))) if held else None)
    change = figure(now) - figure(before)
    assert sum(one.change for one in told.parts) == approx(change)
    for one in [*told.drivers, *told.parts]:
        assert one.segment is None or one.change == approx(part(one.segment))
    for claim in (one.to_json() for one in told.claims):
        kind = claim["kind"]
        if kind == "against":
            pair = {"previous": (now, before), "year_before": (now, within(earlier))}
            end = pd.Period(this.end_time, "D")
            year_ago = (
                pd.Period(this.end_time + pd.Timedelta("1s") - pd.DateOffset(years=1), "D") - 1
            )
            pair["year_to_date"] = [within(one.asfreq("Y"), one) for one in (end, year_ago)]
            own, other = pair[claim["against"]]
            assert claim["to"] == approx(figure(own))
            assert "from" not in claim or claim["from"] == approx(figure(other))
            if "percent" in claim:
                assert claim["percent"] == approx(100 * (figure(own) / figure(other) - 1))
        elif kind == "segment_change":
            for key, rows in (("to", now), ("from", before)):
                own = inside(rows, claim["segment"])
                assert claim.get(key) == (approx(figure(own)) if len(own) else None)
            assert claim["percent"] == approx(100 * part(claim["segment"]) / change)
        elif kind == "single_row":
            rows = pd.concat([now, before]).set_index("Order ID").loc[[claim["label"]]]
            assert claim["value"] in rows[asked["column"]].tolist()
        elif kind == "mix_and_rate":
            assert claim["mix"] + claim["rate"] == approx(change)
            groups = [dict(list(rows.groupby(claim["column"]))) for rows in (now, before)]
            rate = 0
            for name in groups[0].keys() & groups[1].keys():
                a, b = (one[name] for one in groups)
                share = (weight(a) / weight(now) + weight(b) / weight(before)) / 2
                rate += share * (figure(a) - figure(b))
            assert claim["rate"] == approx(rate)
        elif kind == "course":
            for point in told.claims[[c.to_json() for c in told.claims].index(claim)].evidence():
                assert point.value == approx(figure(within(pd.Period(point.time, RULES[period]))))
        elif kind == "picked":
            assert claim["rows"] == len(orders)


def test_a_file_and_a_frame_give_the_same_report(path, orders):
    assert truce_jax.report(path).text == truce_jax.report(orders).text


def test_the_largest_sale_is_named_as_one_row(path):
    told = truce_jax.report(path, day="2017-03-18")
    assert "A single row, “CA-2017-145317”, accounts for" in told.text
    assert "22,638 on 18 March 2017" in told.text
