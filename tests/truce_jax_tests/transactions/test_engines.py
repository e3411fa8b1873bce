"""The same report from every engine, with only sums leaving it."""

import duckdb
import narwhals
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import truce_jax
from narrative.errors import InputError
from tests.simulators.transactions import sales
from truce_jax.transactions import opening
from truce_jax.transactions.roles import SAMPLE

ENGINES = {
    "pandas": lambda frame: frame,
    "pandas, indexed": lambda frame: frame.set_index("date").astype({"region": "category"}),
    "polars": pl.from_pandas,
    "polars, lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
    "duckdb": duckdb.from_df,
}
ASKED = [
    {},
    {"aggregate": "mean", "period": "week", "lang": "fr"},
    {"per": "items", "by": "region,plan", "day": "2024-07-04"},
    {"aggregate": "count", "target": 9000},
    {"period": "hour", "target": "items"},
    {"day": "2024-05-01"},
]


@pytest.fixture(scope="module")
def orders():
    frame = pd.DataFrame(sales(0, planted="fewer", depth=2, rows=3000)[0])
    frame["date"] += pd.to_timedelta(frame.index * 7919 % 86400, "s")
    frame = frame.assign(items=1 + frame.index % 40, order_id=frame.index)
    frame.loc[frame.index[::50], "channel"] = None
    frame.loc[frame.index[3::7], "plan"] = frame["plan"].str.upper()
    frame.loc[frame.index[frame.date > "2024-05-09"][0], "sales"] = 90_000
    return frame[frame.date < "2024-09-20 14:00"].reset_index(drop=True)


@pytest.fixture(scope="module")
def csv(orders, tmp_path_factory):
    orders.to_csv(path := tmp_path_factory.mktemp("engines") / "orders [1].csv", index=False)
    return path


def rounded(line):
    if isinstance(line, dict):
        return {key: rounded(one) for key, one in line.items()}
    if isinstance(line, list):
        return list(map(rounded, line))
    return pytest.approx(line) if isinstance(line, float) else line


@pytest.mark.parametrize("asked", ASKED, ids=str)
def test_every_engine_gives_the_report_of_the_file(orders, csv, asked):
    expected = rounded(truce_jax.report(csv, **asked).to_dict())
    for name, make in ENGINES.items():
        assert truce_jax.report(make(orders), **asked).to_dict() == expected, name


def test_only_sums_leave_a_lazy_table(orders, monkeypatch):
    fetched, collect = [], narwhals.LazyFrame.collect

    def counted(frame):
        fetched.append(len(rows := collect(frame)))
        return rows

    monkeypatch.setattr(narwhals.LazyFrame, "collect", counted)
    assert truce_jax.report(duckdb.from_df(orders), by="region").value > 0
    assert fetched[0] == SAMPLE
    assert 0 < max(fetched[1:]) < 600


@pytest.mark.parametrize("kind", ["csv", "parquet"])
def test_a_large_file_goes_through_duckdb(orders, csv, kind, monkeypatch):
    path = csv.with_suffix(f".{kind}")
    if kind == "parquet":
        orders.to_parquet(path, index=False)
    expected = truce_jax.report(path, day="2024-05-01").text
    monkeypatch.setitem(opening.LARGE_BYTES, kind, 0)
    monkeypatch.setattr(opening, "read_table", None)
    assert truce_jax.report(path, day="2024-05-01").text == expected


@pytest.mark.parametrize("fault", ["day first", "decimal comma", "late text", "offsets"])
def test_a_large_file_that_duckdb_could_misread_is_read_by_us(orders, fault, tmp_path, monkeypatch):
    table, path = orders.astype({"sales": object}), tmp_path / "large.csv"
    if fault == "day first":
        table["date"] = table.date.dt.strftime("%d/%m/%Y")
    elif fault == "offsets":
        table["date"] = table.date.dt.strftime("%Y-%m-%d %H:%M:%S-08:00")
    elif fault == "late text":
        table.loc[len(table) - 9, "sales"] = "n/a"
    else:
        table["sales"] = orders.sales.astype(str).str.replace(".", ",")
    table.to_csv(path, index=False)
    expected = truce_jax.report(path)
    monkeypatch.setitem(opening.LARGE_BYTES, "csv", 0)
    assert str(truce_jax.report(path)) == str(expected)


@pytest.mark.parametrize("name", ["pandas", "polars", "duckdb"])
def test_rows_without_a_time_or_a_value_are_counted_in_a_warning(orders, name):
    table = orders.copy()
    table.loc[[5, 9000], "sales"] = [float("nan"), float("inf")]
    table.loc[[7, 8, 9001], "date"] = None
    assert truce_jax.report(ENGINES[name](table)).warnings == (
        "3 rows left out: no time in 'date'.",
        "2 rows left out: no value in 'sales'.",
    )


@pytest.mark.parametrize("name", ["pandas", "polars", "duckdb"])
def test_times_with_a_zone_are_told_on_the_clock_that_is_asked_for(orders, name):
    zoned = orders.assign(date=orders.date.dt.tz_localize("Asia/Tokyo").dt.tz_convert("UTC"))
    told = truce_jax.report(ENGINES[name](zoned), timezone="Asia/Tokyo")
    assert told.text == truce_jax.report(orders).text


def test_secrets_from_an_engine_are_masked(orders):
    table = orders.assign(region=orders.region + "@example.com")
    table = table[~((table.date > "2024-09") & (table.region == "West@example.com"))]
    told = truce_jax.report(duckdb.from_df(table))
    assert told.drivers[0].segment["region"].startswith("email-")
    assert "example.com" not in str(told.to_dict())


def test_a_lazy_table_of_text_is_fetched_if_small_and_else_refused(orders, monkeypatch):
    table = pl.from_pandas(orders.astype({"date": str})).lazy()
    assert truce_jax.report(table).text == truce_jax.report(orders).text
    monkeypatch.setattr(opening, "MOST_FETCHED", 1000)
    with pytest.raises(InputError, match="no column of the type of dates"):
        truce_jax.report(table)
