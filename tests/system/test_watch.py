"""`truce-narrate` with several sources and with `--state`, as processes."""

import fcntl
import json
import subprocess
import sys

import numpy as np
import pytest

from tests.narrative_tests.telling.test_watching import CALM, DAY, lines

NARRATE = [sys.executable, "-m", "truce_jax.cli.narrate"]


@pytest.fixture
def folder(tmp_path):
    outage = lines("10:32:00", 900, 5, "ERROR database refused the connection")
    (tmp_path / "app.log").write_text("".join(sorted(CALM + outage)))
    times = np.arange("2024-03-01", "2024-03-09", 5, "M8[m]")
    values = np.random.default_rng(0).normal(30, 1, len(times)).round()
    for start, end in ((f"{DAY}T10:15", f"{DAY}T10:50"), ("2024-03-06T15:00", "2024-03-06T16:00")):
        values[(times >= np.datetime64(start)) & (times < np.datetime64(end))] = 95
    rows = (f"{time},{value:.0f}\n" for time, value in zip(times, values, strict=True))
    (tmp_path / "cpu.csv").write_text("time,cpu\n" + "".join(rows))
    return tmp_path


def started(folder, *arguments):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*NARRATE, *arguments], cwd=folder, **pipes)


def finished(process):
    output, errors = process.communicate()
    assert "Traceback" not in errors, errors
    return process.returncode, output


def test_a_log_and_a_metric_share_one_incident(folder):
    arguments = "app.log", "cpu.csv", "--incidents"
    _, output = finished(started(folder, *arguments, "--format=json"))
    alone, both = (
        one for one in map(json.loads, output.splitlines()) if one["severity"] == "alert"
    )
    assert (alone["subject"], alone["start"]) == ("cpu", "2024-03-06T15:00:00")
    assert (both["sources"], both["subject"], both["over"]) == (["cpu.csv", "app.log"], "cpu", True)
    assert "from 10:15 AM to 10:50 AM, and began in “cpu.csv”; it is over" in both["text"]
    assert "database refused" in both["text"] and len(both["text"].split()) <= 120
    _, page = finished(started(folder, *arguments, "--format=html", "--lang=fr"))
    assert page.count("<figure") >= 3 and "a commencé dans" in page


def test_two_runs_at_once_tell_an_incident_once(folder):
    runs = [started(folder, "app.log", "cpu.csv", "--state=state") for _ in range(2)]
    quiet, told = sorted(map(finished, runs))
    assert quiet == (0, "")
    assert (told[0], told[1].count("database refused")) == (3, 1)


def test_an_older_export_of_metrics_is_no_rotated_log(folder):
    rows = (folder / "cpu.csv").read_text().splitlines(keepends=True)
    (folder / "cpu-2024-03-04.csv").write_text("".join(rows[:1000]))
    _, output = finished(started(folder, "cpu.csv", "--metric", "--state=s", "--now=2024-03-09"))
    assert "“cpu”" in output and "2024-03-04" not in output


def test_a_run_that_is_killed_or_cannot_write_loses_nothing(folder):
    with open(folder / "state.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        (waiting := started(folder, "app.log", "--state=state")).kill()
        finished(waiting)
    assert finished(started(folder, "app.log", "--state=state", "--output=no/such/file"))[0] == 2
    status, output = finished(started(folder, "app.log", "--state=state", "--format=json"))
    assert (status, json.loads(output)["status"]) == (3, "new")


@pytest.mark.parametrize("flag", ["--most_unusual=1", "--overview", "--state=app.log"])
def test_what_would_lose_news_or_data_is_refused(folder, flag):
    assert finished(started(folder, "app.log", "--state=state", flag)) == (2, "")
