import json

import pytest

from narrative.examples import SIMULATED_HOUSEHOLD
from tests.narrative_tests.metrics.made_up import office, series
from tests.system import forked
from tests.system.afresh import afresh


def run(*arguments, status=0):
    return forked.run("narrate", *arguments, status=status)


@pytest.fixture
def table(tmp_path):
    values = office()
    values[10, 15] = 2000
    load, calm = series(values.ravel()), office(seed=1).ravel()
    rows = (f"{t},{a},{b}\n" for t, a, b in zip(load.times, load.values, calm, strict=True))
    path = tmp_path / "servers.csv"
    path.write_text("time,*load*,calm\n" + "".join(rows))
    return path


def test_json_and_the_exit_status(table):
    done = run(
        table, "--metric", "--most_unusual=2", "--format=json", "--fail_if_unusual", status=3
    )
    first, second = map(json.loads, done.stdout.splitlines())
    assert (done.stderr, second["unusual"]) == ("", False)
    assert (first["subject"], first["start"]) == ("*load*", "2024-03-14T00:00:00")
    assert first["facts"][0]["evidence"] == [{"time": "2024-03-14T15:00:00", "value": 2000}]
    keys = {"kind", "label", "start", "end", "unusual", "probability", "reason"}
    assert keys <= set(first["facts"][0])


def test_one_column_on_an_ordinary_day_against_a_history(table):
    options = "--column=*load*", "--day=last", f"--history={table}", "--format=markdown"
    done = run(table, "--metric", "--fail_if_unusual", "--lang=fr", *options, status=0)
    assert done.stdout.startswith("## \\*load\\*\u00a0: dimanche 24 mars 2024\n\nLa série")


def test_a_metric_and_a_page_of_a_log_load_no_jax(table):
    for arguments, opening in (
        ((table, "--metric", "--inspect"), '{"name": "*load*", "points": 504'),
        ((table, "--metric", "--incidents"), "*load*: Thursday 14 March 2024 at 3:00 PM"),
        ((SIMULATED_HOUSEHOLD, "--format=html", "--day=2024-03-20"), "<!DOCTYPE html>"),
    ):
        done, imported = afresh("narrate", *arguments)
        assert done.stdout.startswith(opening) and "numpy" in imported and "jax" not in imported


def test_feeds_that_have_stopped_are_one_alert(table):
    options = "--incidents", "--day=last", "--now=2024-03-25T06:00", "--fail_on=alert"
    done = run(table, "--metric", "--format=json", *options, status=3)
    (incident,) = map(json.loads, done.stdout.splitlines())
    assert (incident["severity"], incident["over"]) == ("alert", False)
    assert sorted(incident["subjects"]) == ["*load*", "calm"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--metric", "--overview"], "truce-caption"),
        (["--metric", "--preset=paper"], "--preset does not apply to a metric"),
        (["--metric", "--save_routine=x.json"], "--history"),
        (["--metric", "--format=dot"], "Change --format"),
        (["--metric", "--column=cpu"], "calm"),
        (["--column=calm"], "Add --metric"),
    ],
)
def test_refusals(table, flags, message):
    done = run(table, *flags, status=2)
    assert message in done.stderr and done.stdout == ""
