"""XES, xlsx, Parquet, frames and Prometheus, against what their own makers say."""

import datetime
import io
import json
import zipfile

import numpy as np
import pytest

from narrative.errors import InputError
from tests.narrative_tests.reading.helpers import by_name, events, log_of, only, points, said


def xes(rows, keys=("concept:name", "lifecycle:transition"), head=""):
    """One trace. A row is a time of day and a value for each key, parted by spaces."""
    body = ""
    for time, *values in map(str.split, rows):
        pairs = "".join(
            f'<string key="{k}" value="{v}"/>' for k, v in zip(keys, values, strict=True)
        )
        body += f'<event>{pairs}<date key="time:timestamp" value="2024-01-13T{time}:00"/></event>'
    return f"<log>\n{head}<trace>{body}</trace></log>"


def minutes(log):
    return (log.durations / 60).tolist()


@pytest.mark.parametrize("abort", ["ate_abort", "pi_abort", "ATE_ABORT", "withdraw"])
def test_an_abort_ends_its_activity(abort):
    rows = ["07:00 a schedule", "08:00 a start", f"08:10 a {abort}", f"09:00 b {abort}"]
    rows += ["14:00 a start", "14:02 a suspend", "14:05 a resume", "14:10 a complete"]
    table = "\n".join(
        ["time,activity,status", *(f"2024-01-13 {r.replace(' ', ',')}" for r in rows)]
    )
    assert minutes(log_of(xes(rows))) == minutes(log_of(table)) == [10, 10]


def test_instances_pair_runs_that_overlap():
    rows = ["08:00 a start 1", "08:10 a start 2", "08:15 a complete 2", "09:00 a complete 1"]
    keys = ("concept:name", "lifecycle:transition", "concept:instance")
    assert minutes(log_of(xes(rows, keys))) == [60, 5]


def test_the_model_of_states():
    states = ["Open.NotRunning.Assigned", "Open.Running.InProgress", "Open.Running.Suspended"]
    states += [
        "Open.Running.InProgress",
        "Closed.Cancelled.Error",
        "Open.Running",
        "Closed.Completed",
    ]
    rows = [f"08:0{n} a {state}" for n, state in enumerate(states)]
    assert minutes(log_of(xes(rows, ("concept:name", "lifecycle:state")))) == [3, 1]


@pytest.mark.parametrize(
    ("classifiers", "label"),
    [
        (["org:resource", "'the step' lifecycle:transition"], "b"),
        (["concept:name the step"], "a b"),
        (["org:resource"], "a"),
        (["absent"], "a"),
    ],
)
def test_a_declared_classifier_gives_the_label(classifiers, label):
    head = "".join(f'<classifier name="C{n}" keys="{keys}"/>' for n, keys in enumerate(classifiers))
    keys = ("concept:name", "the step", "org:resource", "lifecycle:transition")
    log = log_of(xes(["08:00 a b Al start", "08:10 a b Al complete"], keys, head))
    assert events(log) == [("2024-01-13T08:00:00", "2024-01-13T08:10:00", label)]


def test_transitions_of_a_model_of_the_logs_own_are_part_of_the_label():
    head = '<classifier name="Activity" keys="concept:name lifecycle:transition"/>'
    log = log_of(xes(["08:00 Accepted Wait", "08:10 Completed Closed"], head=head))
    assert log.label_names == ("Accepted Wait", "Completed Closed")


def workbook(rows, change=lambda book: None):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in rows:
        book.active.append(row)
    change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


DAYS = [datetime.date(2024, 1, day) for day in (13, 14)]


@pytest.mark.parametrize(
    ("form", "value", "unit"),
    [("0.0%", 500, "%"), ("0.0\\%", 5, "%"), ('0" %"', 5, "%"), ("0_%", 5, None)],
)
def test_only_a_bare_percent_sign_scales_a_cell(form, value, unit):
    rows = [["date", "x"], [DAYS[0], 5]]
    series = only(workbook(rows, lambda book: setattr(book.active["B2"], "number_format", form)))
    assert (series.values.tolist(), series.unit) == ([value], unit)


def test_a_hidden_sheet_is_read_only_when_asked_for():
    def hide(book):
        book.copy_worksheet(book.active)["B1"] = "shown"
        book.active.sheet_state, book.active = "hidden", 1

    content = workbook([["date", "hidden"], *([day, 1] for day in DAYS)], hide)
    assert (only(content).name, only(content, sheet="Sheet").name) == ("shown", "hidden")


@pytest.mark.parametrize("saved", ["", "0", "7"])
def test_formulas_without_saved_values_are_named(saved):
    content = io.BytesIO()
    made = zipfile.ZipFile(io.BytesIO(workbook([["date", "x"], *([day, "=3+4"] for day in DAYS)])))
    with zipfile.ZipFile(content, "w") as archive:
        for name in made.namelist():
            part = made.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
            archive.writestr(name, part.replace(b"<v></v>", f"<v>{saved}</v>".encode()))
    if saved == "7":
        assert only(content.getvalue()).values.tolist() == [7, 7]
    else:
        with pytest.raises(InputError, match="such as B2, have no saved values"):
            only(content.getvalue())


def test_day_numbers_in_a_1904_workbook():
    epoch = datetime.datetime(1904, 1, 1)
    rows = [["date", "x"], [(DAYS[0] - epoch.date()).days, 1]]
    assert points(only(workbook(rows, lambda book: setattr(book, "epoch", epoch)))) == [
        ("2024-01-13", 1)
    ]


def ways_to_save(frame):
    """The frame, as Arrow, and as Parquet whose periods pandas has and has not explained."""
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.Table.from_pandas(frame)
    yield from (frame, table, frame.to_parquet())
    if kind := getattr(table.schema.types[-1], "storage_type", None):
        described = {"ARROW:extension:metadata": table.schema.types[-1].__arrow_ext_serialize__()}
        field = arrow.field(table.column_names[-1], kind, metadata=described)
        file = io.BytesIO()
        parquet.write_table(table.set_column(1, field, table.column(1).cast(kind)), file)
        yield file.getvalue()


@pytest.mark.parametrize(
    "frequency", ["M", "Q", "Q-MAR", "Q-JAN", "Y", "Y-JUN", "W", "W-WED", "D", "h", "min"]
)
def test_periods_start_when_pandas_says(frequency):
    pandas = pytest.importorskip("pandas")
    index = pandas.period_range("2024-01-15", periods=5, freq=frequency)
    for source in ways_to_save(pandas.DataFrame({"x": range(5)}, index)):
        assert only(source).times.tolist() == index.start_time.to_pydatetime().tolist()


def test_an_index_of_years_or_of_elapsed_time():
    pandas = pytest.importorskip("pandas")
    for index, times in (
        (pandas.RangeIndex(2020, 2023), ["2020", "2021", "2022"]),
        (pandas.RangeIndex(2020, 2023, name="year"), ["2020", "2021", "2022"]),
        (pandas.to_timedelta([0, 1, 5], "min"), [0, 60, 300]),
    ):
        for source in ways_to_save(pandas.DataFrame({"x": [5, 6, 7]}, index)):
            assert points(only(source)) == list(zip(times, [5, 6, 7], strict=True))


def test_wide_integers_of_polars():
    polars = pytest.importorskip("polars")
    series = only(polars.Series([1, None, 2**100], dtype=polars.Int128))
    np.testing.assert_array_equal(series.values, [1, np.nan, 2.0**100])


def reply(kind, result, **more):
    return json.dumps({"status": "success", "data": {"resultType": kind, "result": result}} | more)


PLAIN = {"metric": {"__name__": "up"}, "values": [[1700000000, "1"]]}
HISTOGRAM = {"metric": {}, "histograms": [[1700000000, {"count": "3", "sum": "1.5"}]]}


def test_prometheus_warnings_and_scalars():
    series = only(reply("matrix", [PLAIN, HISTOGRAM], warnings=["partial response"]))
    assert "partial response" in said(series) and "histograms of 1 series" in said(series)
    scalar = by_name(reply("scalar", [1700000000.5, "42"]))
    assert list(scalar.values()) == [[("2023-11-14T22:13:20.500000+00:00", 42)]]


@pytest.mark.parametrize(
    ("kind", "result", "message"),
    [
        ("matrix", [HISTOGRAM], "histogram_quantile"),
        ("vector", [{"metric": {}, "histogram": HISTOGRAM["histograms"][0]}], "histogram_quantile"),
        ("string", [1700000000, "a"], "a string"),
        ("matrix", [], "empty"),
    ],
)
def test_prometheus_replies_without_numbers(kind, result, message):
    with pytest.raises(InputError, match=message):
        only(reply(kind, result))
