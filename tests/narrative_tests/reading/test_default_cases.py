"""The made-up tables beside the real data, each of which once got a wrong result by default."""

import numpy as np
import pytest

import narrative
from narrative.errors import InputError
from narrative.reading import read_series


@pytest.fixture
def cases(shared_data):
    folder = shared_data.parent / "cases" / "defaults"
    if not folder.is_dir():
        pytest.skip("The folder of real data has no cases beside it")
    return folder


def last_day(path, **options):
    (story,) = narrative.narrate(read_series(path, **options), day="last")
    return story


@pytest.mark.parametrize(
    ("name", "options"), [("cpu_99", {}), ("tx", {}), ("latency_999", {"missing": "none"})]
)
def test_a_real_peak_is_an_alert(cases, name, options):
    assert last_day(cases / f"{name}.csv", **options).severity == "alert"


@pytest.mark.parametrize(
    ("name", "aggregate", "value"),
    [("orders_overlap", "sum", 2398), ("counter_jitter", "rate", 5.7), ("step_name", "sum", 1905)],
)
def test_the_figure_of_the_last_day(cases, name, aggregate, value):
    figure = last_day(cases / f"{name}.csv").to_dict()["figure"]
    assert (figure["aggregate"], figure["value"]) == (aggregate, pytest.approx(value))


@pytest.mark.parametrize(
    ("name", "flag", "answer", "last"),
    [
        ("latency_999", "missing", "none", ("2024-03-20T23:50:00", 55)),
        ("dots", "decimal", "comma", ("2023-12", 1260)),
        ("yy", "century", 1900, ("1945-06-15", 45)),
        ("uk_jan", "date_order", "dmy", ("2024-01-12", 220)),
    ],
)
def test_a_question_names_the_flag_that_answers_it(cases, name, flag, answer, last):
    with pytest.raises(InputError, match=f"--{flag}={answer}"):
        read_series(cases / f"{name}.csv")
    (series,) = read_series(cases / f"{name}.csv", **{flag: answer})
    assert tuple(series.point(-1).values()) == last


@pytest.mark.parametrize(("name", "last"), [("resumed", 101.4), ("suffix", 3400)])
def test_the_last_rows_are_read(cases, name, last):
    (series,) = read_series(cases / f"{name}.csv")
    assert series.values[-1] == last


def test_a_header_in_a_comment(cases):
    ppb, unc = read_series(cases / "commented_header.txt")
    assert (ppb.name, unc.name, len(ppb), ppb.time_at(-1)) == ("ppb", "unc", 30, "2020-06")
    assert np.flatnonzero(np.isnan(unc.values)).tolist() == [26, 27, 28, 29]
