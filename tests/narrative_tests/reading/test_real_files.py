import csv
import datetime

import pytest

from narrative.errors import InputError
from narrative.reading import inspect_log, inspect_series, read_log, read_series


def expected(folder):
    with (folder / "expected.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert rows
    return rows


def test_every_series_reads_as_expected(shared_data):
    for row in expected(shared_data / "series"):
        name = row["checked_series"]
        column = None if name.startswith("only column") else name.removeprefix("row ")
        (series,) = read_series(shared_data / "series" / row["file"], column=column)
        found = inspect_series(series)
        assert (found["points"], found["missing"]) == (int(row["points"]), int(row["missing"]))
        for end in ("first", "last"):
            time = row[f"{end}_valid_time"].replace(" ", "T").replace("M", "-")
            assert str(found[end]["time"]) == time, row["file"]
            assert found[end]["value"] == float(row[f"{end}_value"]), row["file"]
        assert series.warnings == ()


@pytest.mark.parametrize("folder", ["events", "adl"])
def test_every_log_reads_as_expected_without_flags(shared_data, folder):
    for row in expected(shared_data / folder):
        if row["events"]:
            found = inspect_log(read_log(shared_data / folder / row["file"]))
            assert (found["events"], found["labels"], found["first"], found["last"]) == (
                int(row["events"]),
                int(row["distinct_labels"]),
                row["first_start"],
                row["last_start"],
            ), row["file"]


@pytest.mark.parametrize(("name", "cases"), [("sepsis.csv", 994), ("helpdesk.xes.gz", 4580)])
def test_cases_are_counted(shared_data, name, cases):
    log = read_log(shared_data / "events" / name)
    assert log.subjects_are_cases
    assert inspect_log(log)["subjects"] == cases


def test_ends_before_starts_are_kept_with_a_warning(shared_data):
    log = read_log(shared_data / "adl" / "OrdonezA_ADLs.txt")
    assert sum(log.end_iso(row) is None for row in range(len(log))) == 3
    assert "3 rows (the first at line 72)" in log.warnings[0]


def test_a_power_sensor_is_a_series_and_not_a_log(shared_data):
    path = shared_data / "events" / "homeassistant_history_washer.csv"
    (series,) = read_series(path)
    assert (len(series), series.time_at(-1)) == (1184, "2025-09-17T19:29:57.199000+00:00")
    for options in ({}, {"label_column": "state"}):
        with pytest.raises(InputError, match=r"truce-caption.*--metric"):
            read_log(path, **options)


def sample(name):
    return pytest.importorskip("matplotlib.cbook").get_sample_data(name, asfileobj=False)


def test_stocks_match_pandas():
    pandas = pytest.importorskip("pandas")
    frame = pandas.read_csv(sample("Stocks.csv"), comment="#", index_col=0)
    found = read_series(sample("Stocks.csv"))
    assert [series.name for series in found] == list(frame.columns)
    for series in found:
        assert [series.time_at(index) for index in range(len(series))] == list(frame.index)
        assert series.values == pytest.approx(frame[series.name].to_numpy(), 1e-12, nan_ok=True)


def test_msft_is_put_in_time_order():
    (close,) = read_series(sample("msft.csv"), column="Close")
    assert (len(close), close.values[0], close.values[-1]) == (65, 26.07, 29.96)
    assert close.times[-1].item() == datetime.datetime(2003, 9, 19)
