import datetime
import gzip
import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from narrative.errors import InputError
from narrative.reading import read_log, read_series
from narrative.reading.values import limits
from tests.narrative_tests.reading.helpers import by_name, events, log_of, only, points, series_of

DATES, VALUES = ["2024-01-13", "2024-01-14", "2024-01-15"], [1.5, None, 3]
POINTS = list(zip(DATES, VALUES, strict=True))
RECORDS = [{"date": date, "x": value} for date, value in POINTS]


@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        POINTS,
        [["date", "x"], *POINTS],
        dict(POINTS),
        {"date": DATES, "x": VALUES},
        {"x": dict(POINTS)},
        {"meta": {"count": 3}, "result": {"rows": RECORDS}},
        {
            "lat": 1.5,
            "daily_units": {"time": "iso", "x": "mm"},
            "daily": {"time": DATES, "x": VALUES},
        },
        {"columns": ["x"], "index": DATES, "data": [[value] for value in VALUES]},
        {"date": dict(enumerate(DATES)), "x": dict(enumerate(VALUES))},
        {date: {"x": value} for date, value in POINTS},
        [{"at": {"date": date}, "x": value and str(value)} for date, value in POINTS],
        [{"page": 1, "pages": 1}, RECORDS],
    ],
)
def test_shapes_of_json(document):
    assert points(only(json.dumps(document, indent=1))) == POINTS


def test_json_lines_report_a_cut_last_line_and_refuse_a_broken_one():
    lines = [json.dumps(record) for record in RECORDS]
    series = only("\n".join([*lines, '{"date": "20']))
    assert points(series) == POINTS
    assert "line 4" in series.warnings[0]
    with pytest.raises(InputError, match="line 2 is not valid JSON"):
        only("\n".join([lines[0], "{oops", *lines]))


@pytest.mark.parametrize("count", [1, 3])
def test_prometheus_range_results(count):
    values = [[1700000000 + 60 * n, text] for n, text in enumerate(["1", "NaN", "2.125"][:count])]
    result = [{"metric": {"__name__": "up", "job": job}, "values": values} for job in "ab"]
    found = by_name(
        json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})
    )
    assert list(found) == ['up{job="a"}', 'up{job="b"}']
    assert found['up{job="b"}'][0] == ("2023-11-14T22:13:20+00:00", 1)
    assert [value for _, value in found['up{job="a"}']] == [1, None, 2.125][:count]


def xes(*traces):
    def event(name, phase, minute):
        return (
            f'<event><string key="concept:name" value="{name}">'
            '<string key="concept:name" value="no"/></string>'
            f'<string key="lifecycle:transition" value="{phase}"/>'
            f'<date key="time:timestamp" value="2024-01-13T10:{minute:02}:00+01:00"/></event>\n'
        )

    body = "".join(f"<trace>{''.join(event(*e) for e in trace)}</trace>" for trace in traces)
    defaults = '<global scope="event"><string key="concept:name" value="none"/></global>'
    return f'<?xml version="1.0"?>\n<log>{defaults}{body}</log>'


def test_xes_pairs_starts_and_completes_within_a_trace():
    log = log_of(
        xes(
            [
                ("a &amp; b", "start", 0),
                ("c", "schedule", 1),
                ("c", "complete", 2),
                ("a &amp; b", "complete", 9),
            ],
            [("a &amp; b", "start", 3), ("a &amp; b", "complete", 4)],
        )
    )
    assert [(start[14:16], end and end[14:16], label) for start, end, label in events(log)] == [
        ("00", "09", "a & b"),
        ("02", None, "c"),
        ("03", "04", "a & b"),
    ]
    assert (log.subjects.tolist(), log.subjects_are_cases) == ([0, 0, 1], True)
    assert log.warnings == ("1 row (line 3) left out: neither start nor complete.",)


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def test_npy():
    matrix = np.arange(8, dtype=">f4").reshape(2, 4)
    assert only(saved(matrix[1])).values.tolist() == [4, 5, 6, 7]
    assert [
        s.values.tolist() for s in series_of(saved(np.asfortranarray(matrix)))
    ] == matrix.tolist()
    with pytest.raises(InputError, match="pickled"):
        only(saved(np.array([{}], object)))
    with pytest.raises(InputError, match="damaged"):
        only(saved(matrix)[:-4])


def workbook():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["About this file"])
    for title in ("Data", "More"):
        sheet = book.create_sheet(title)
        for row in (["A title"], [], ["date", title]):
            sheet.append(row)
        for date, value in POINTS:
            sheet.append([datetime.date.fromisoformat(date), value])
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_xlsx():
    series = only(workbook())
    assert (series.name, points(series)) == ("Data", POINTS)
    assert "'More', pass --sheet" in series.warnings[0]
    assert only(workbook(), sheet="more").name == "More"


def test_parquet_keeps_the_zone():
    pandas = pytest.importorskip("pandas")
    pytest.importorskip("pyarrow")
    index = pandas.date_range("2024-03-31 01:00", periods=2, freq="h", tz="Europe/Paris")
    frame = pandas.DataFrame({"x": [1, 2], "event": pandas.Categorical(["a", "b"])}, index)
    expected = [("2024-03-31T01:00:00+01:00", 1), ("2024-03-31T03:00:00+02:00", 2)]
    assert points(only(frame.to_parquet())) == points(only(frame)) == expected
    assert events(log_of(frame.to_parquet()))[1] == (expected[1][0], None, "b")


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    content = workbook()
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(InputError, match=r"pip install 'truce-jax\[xlsx\]'"):
        only(content)


@pytest.mark.parametrize(
    "source",
    [
        VALUES,
        tuple(VALUES),
        ["1,5", "NA", "3"],
        np.array([1.5, np.nan, 3], np.float32),
        np.array([[1.5], [np.inf], [3]]),
        np.ma.masked_equal([1.5, 0, 3], 0),
        io.StringIO("1.5\nNA\n3"),
    ],
)
def test_python_values(source):
    assert points(only(source)) == list(enumerate(VALUES))


def test_pandas():
    pandas = pytest.importorskip("pandas")
    for index in (pandas.to_datetime(DATES), pandas.PeriodIndex(DATES, freq="D"), DATES):
        assert points(only(pandas.Series(VALUES, index, "Float64")[::-1])) == POINTS
    assert points(only(pandas.DataFrame(RECORDS).convert_dtypes(dtype_backend="pyarrow"))) == POINTS
    assert points(only(pandas.Series([1, 2, 3], [2022, 2021, 2020])))[0] == ("2020", 3)
    assert only(pandas.Series([1, 2, 3], [0, 2, 7])).warnings == ()  # as after a filter
    timed = only(pandas.Series([1, 2], pandas.to_timedelta([0, 1], "h")))
    assert (timed.time_column, timed.steps.tolist()) == ("second", [0, 3600])
    frame = pandas.DataFrame({"start": pandas.to_datetime(DATES), "task": ["a", None, "b"]})
    log = read_log(frame.assign(duration=pandas.Timedelta("90min")))
    assert (log.label_names, log.durations.tolist()) == (("a", "b"), [5400, 5400])


def test_polars():
    polars = pytest.importorskip("polars")
    frame = polars.DataFrame(RECORDS).with_columns(polars.col("date").str.to_date())
    assert points(only(frame)) == points(only(frame.lazy())) == POINTS
    assert points(only(frame["x"])) == list(enumerate(VALUES))
    zoned = polars.col("date").cast(polars.Datetime).dt.replace_time_zone("Asia/Tokyo")
    assert only(frame.with_columns(zoned)).time_at(0) == "2024-01-13T00:00:00+09:00"


def test_the_callers_data_is_left_alone():
    values = np.array([1, np.inf])
    ends = np.array(["2024-01-13T09:00"], "datetime64[us]")
    read_series(values)
    read_log({"start": ["2024-01-13 10:00"], "end": ends, "task": ["a"]})
    assert np.isinf(values[1]) and not np.isnat(ends[0])


def test_standard_input_needs_no_heavy_library():
    program = (
        "import sys; from narrative.reading import read_series; s = read_series('-')[0];"
        "print(s.source, s.values, {'pandas', 'openpyxl', 'pyarrow', 'jax'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], input=gzip.compress(b"1\n2\n"), capture_output=True
    )
    assert done.stdout == b"standard input [1. 2.] set()\n"


def test_errors_name_the_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(InputError, match=f"^{path}: cannot be read"):
            read_series(path)


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"[" * 100_000, "nested more than 64"),
        (lambda: b"<log>" + b"<a>" * 100, "nested more than 64"),
        (lambda: b'<!DOCTYPE log [<!ENTITY a "b">]><log>&a;</log>', "entities are not expanded"),
        (lambda: zipped("xl/workbook.xml", '<!DOCTYPE a [<!ENTITY a "b">]>'), "entities"),
        (lambda: gzip.compress(b"1\n" * 500_000) * 100, "300 times its size"),
        (lambda: zipped("xl/workbook.xml", b" " * 40_000_000), "300 times its size"),
        (lambda: gzip.compress(b"1\n2\n")[:-6], "damaged gzip"),
        (lambda: b"x\n" + b"1" * (limits.MAX_LINE_BYTES + 1), "line 2 is over the limit"),
        (lambda: (b"a," * 100_001 + b"\n") * 2, "100,000 columns"),
    ],
)
def test_limits(make, message):
    with pytest.raises(InputError, match=message):
        only(make())


def test_a_file_over_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputError, match="2,000,000,000 bytes"):
        read_series(tmp_path / "big.csv")
