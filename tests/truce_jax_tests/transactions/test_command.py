"""`truce-report` as a user runs it, and its page."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import truce_jax
from tests.narrative_tests.drawing.reading_back import parse
from tests.simulators.transactions import sales
from truce_jax.reports.page import page

MARKUP = "<img src=x> *a* {b}\x1b[31m"


@pytest.fixture(scope="module")
def orders():
    table = pd.DataFrame(sales(0, rows=1500)[0]).replace("West", MARKUP)
    return table[~((table.date >= "2024-09") & (table.region == MARKUP))]


def run(command, *arguments, status=0, stdin=""):
    line = [sys.executable, "-X", "importtime", "-m", f"truce_jax.cli.{command}", *arguments]
    done = subprocess.run(line, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr[-500:]
    assert "Traceback" not in done.stderr
    return done


def test_json_from_a_pipe_is_checked_by_truce_check(orders, tmp_path):
    done = run("report", "-", "--format=json", stdin=orders.to_csv(index=False))
    assert not {"jax", "narwhals", "duckdb", "pandas"} & {*done.stderr.split()}
    line = json.loads(done.stdout)
    keys = {"start", "end", "text", "value", "previous", "year_before", "drivers", "warnings"}
    assert keys <= line.keys()
    assert (line["start"], line["year_before"]) == ("2024-09-01T00:00:00", None)
    assert all(one["claims"] for one in line["sentences"])
    (claims := tmp_path / "report.json").write_text(done.stdout)
    checked = run("check", "-", f"--claims={claims}", stdin=orders.to_csv(index=False))
    assert "Contradicted: 0. Unchecked: 0." in checked.stdout
    run("check", "-", f"--claims={claims}", stdin=orders[:-5].to_csv(index=False), status=3)


def test_a_file_without_dates_is_refused_by_name(tmp_path):
    (path := tmp_path / "plain.csv").write_text("shop,sales\na,1\nb,2\n")
    assert "plain.csv: has no column of dates" in run("report", str(path), status=2).stderr


@pytest.mark.parametrize("until", ["2024-09-30", "2024-09-18"])
def test_the_page_has_the_trend_and_a_waterfall_that_links_to_the_segments(orders, until):
    told = truce_jax.report(orders[orders.date <= until])
    shown = parse(page([told], title="orders.csv", lang="en"))
    assert len(shown.all(".body")[0].all("figure")) == 2
    first, *parts, last = shown.one(".falls").all("li")
    assert f"{told.previous:,.0f}" in first.text and f"{told.value:,.0f}" in last.text
    assert len(parts) == len(told.parts) == 4
    links = [one.one("a") for one in parts]
    targets = {f"#{one.attributes['id']}": one.text for one in shown.all("h4")}
    assert {one.attributes["href"]: one.text for one in links} == targets
    assert "<img src=x>" in links[0].text and not shown.all("img")


def test_a_segments_name_stays_text(orders):
    told = truce_jax.report(orders)
    assert "\\<img src=x\\> \\*a\\* {b}" in told.to_markdown()
    assert "\x1b" not in str(told)
