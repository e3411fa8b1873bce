"""Pages of real files, read back through their own axes and compared with the files."""

import datetime
import re

import numpy as np
import pytest
from matplotlib import cbook

import narrative
from narrative.examples import SIMULATED_HOUSEHOLD
from narrative.reading import Series, read_series
from tests.narrative_tests.drawing.reading_back import height_of, number, parse, vertices
from truce_jax import Captioner, caption, check, compare
from truce_jax.reports.page import page

FIGURE = re.compile(r"(?<![\w:.,])\d[\d,]*(?:\.\d+)?(?:\xa0[mbtr]+illion)?")


def articles_of(results):
    source = page([result.exhibit() for result in results], title="file", lang="en")
    return parse(source).all("article")


def check_marks(article, series):
    """Each dot is a point of the file and of the line, and its label is in its sentences."""
    known = np.isfinite(series.values)
    times, values = series.times[known], series.values[known]
    figure = article.one("figure")
    year, *_, last_year = (one for one in figure.one(".ticks").all("i") if one.text.isdigit())
    a, b = (np.datetime64(one.text, "us") for one in (year, last_year))
    lefts = year.place("left") + (last_year.place("left") - year.place("left")) * (
        (times - a) / (b - a)
    )
    line = np.concatenate([vertices(one) for one in figure.one("svg").all(".line")])
    for mark in (mark for mark in figure.all(".mark") if mark.all("small")):
        label, place = (
            mark.one("span").children[0],
            np.array([mark.place("left"), mark.place("top")]),
        )
        row = min(
            np.flatnonzero(abs(lefts - place[0]) < 4e-4),
            key=lambda n: abs(values[n] - number(label)),
        )
        assert values[row] == pytest.approx(number(label), rel=0.006)
        assert height_of(figure, values[row]) == pytest.approx(place[1], abs=5e-4)
        assert str(times[row].item().year) in mark.one("small").text
        assert abs(line - place).max(axis=1).min() < 0.001
        citing = [article.one(f".s{name[1:]}") for name in mark.classes if name[0] == "e"]
        assert any(label in sentence.text for sentence in citing)


def unmarked(article):
    """The text's values that the chart lacks. Dates, times, shares and counts of time are not."""
    text = " ".join(one.text for one in article.one(".text").all("p"))
    months = "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
    others = (
        rf"[\d:.,]+(?:%|-fold|\s(?:[AP]M|{months}|minute|hour|day|year|times))|\b(?:19|20)\d\d\b"
    )
    drawn = " ".join(one.text for mark in article.all("b") for one in mark.all("span"))
    quoted = (figure.rstrip(",") for figure in FIGURE.findall(re.sub(others, "", text)))
    return [figure for figure in quoted if figure not in drawn]


@pytest.mark.parametrize("name", ["Stocks.csv", "worldbank_gdp.csv", "fred_dgs10.csv"])
def test_every_quoted_point_has_a_mark_at_the_right_place(shared_data, name):
    stocks = cbook.get_sample_data("Stocks.csv", asfileobj=False)
    table = read_series(stocks if name == "Stocks.csv" else shared_data / "series" / name)
    table = [series for series in table if np.isfinite(series.values).sum() > 20]
    table = table[:: -(1 + len(table) // 30)]
    assert table[0].name in ("^IXIC", "Zimbabwe", "DGS10")
    for article, series in zip(articles_of(Captioner.load().caption(table)), table, strict=True):
        check_marks(article, series)
        assert unmarked(article) == [] and article.all(".mark")


def test_every_figure_and_time_of_the_taxis_five_most_unusual_days_is_on_its_chart(shared_data):
    taxi = read_series(shared_data / "series" / "nab_nyc_taxi.csv")
    articles = articles_of(narrative.narrate(taxi, most_unusual=5))
    assert len(articles) == 5
    for article in articles:
        drawn = " ".join(one.text for one in article.all("b"))
        times = re.findall(r"\d[\d:]* [AP]M", article.one(".text").text)
        assert unmarked(article) == [] and [time for time in times if time not in drawn] == []


def test_each_kind_of_result_shows_in_a_notebook_as_its_text_with_a_chart():
    log, rising = narrative.read_log(SIMULATED_HOUSEHOLD), np.arange(12.0)
    stories = narrative.narrate(log, domain="adl", most_unusual=2)
    single = [caption(rising), compare([rising, 20 - rising]), stories[0], *narrative.overview(log)]
    for result in single:
        shown = parse(result._repr_html_())
        assert shown.one(".text").all("p")[0].text in str(result) and shown.all("svg")
    assert len(parse(stories._repr_html_()).all("figure")) == 2


MONTHS = np.arange("2010-01", "2020-01", dtype="datetime64[M]")
SEASON = np.array([0, -10, -30, -10, 0, 0, 5, 10, 15, 20, 25, 60.0])


def test_a_cycle_is_drawn_as_the_season_that_was_planted_and_its_sentence_lights_it():
    values = 200 + np.arange(120) + np.tile(SEASON, 10)
    (article,) = articles_of([caption(values, times=MONTHS)])
    _, figure = article.all("figure")
    assert figure.one(".heading").text.startswith("A typical year")
    planted = [height_of(figure, value) for value in SEASON - SEASON.mean()]
    assert vertices(figure.one("svg").one(".line"))[:, 1] == pytest.approx(planted, abs=0.01)
    marks = {mark.text: mark for mark in figure.all(".mark")}
    assert {name: round(11 * one.place("left")) for name, one in marks.items()} == {
        "in December": 11,
        "in March": 2,
    }
    assert "in March" in article.one(f".s{marks['in March'].classes[1][1:]}").text
    checked = check({"month": MONTHS, "sales": values}, "Sales follow a yearly cycle.")
    assert "A typical year" in articles_of([checked])[0].text


def test_a_cycle_that_is_not_the_calendars_is_drawn_once():
    (article,) = articles_of([caption(np.sin(np.arange(400) * 2 * np.pi / 25))])
    assert 26 <= len(vertices(article.all("svg")[1].one(".line"))) <= 28


def test_a_series_that_starts_late_fills_its_plot_and_is_dated_as_in_its_text():
    days = np.arange("2000-01-01", "2020-01-01", dtype="datetime64[D]")
    values = np.where(days >= np.datetime64("2012-03-07"), np.arange(len(days)), np.nan)
    (article,) = articles_of([caption(values, times=days)])
    assert vertices(article.one("svg").one(".line"))[[0, -1], 0].tolist() == [0, 1]
    assert "in March 2012" in article.text and article.all("small")[0].text == "Mar\xa02012"


def test_the_header_accounts_for_every_series_as_the_comparison_does():
    rows = {name: np.arange(40.0) * n for n, name in enumerate("ABCDEFGHIJ", 1)}
    rows["Late"], rows["None"] = np.append(np.full(38, np.nan), [1, 2]), np.full(40, np.nan)
    rows = [Series(name=name, values=values) for name, values in rows.items()]
    shown = parse(page([compare(rows), *Captioner.load().caption(rows)], title="", lang="en"))
    assert (
        shown.one("header")
        .one("p")
        .text.startswith("12 series (10 compared, 1 left out of the comparison, 1 with no data)")
    )
    assert shown.all("h3")[0].text == "10 series compared"


def test_the_header_counts_a_servers_incidents_as_its_overview_does(shared_data):
    log = narrative.read_log(shared_data / "raw_logs" / "BGL.log.gz")
    found = [one.severity for one in narrative.incidents(log)]
    days = narrative.narrate(log, most_unusual=2)
    header = parse(page([*narrative.overview(log), *days], title="", lang="en")).one("header")
    assert f"2 days · {len(found)} incidents ({found.count('alert')} alert" in header.text


def test_a_french_chart_names_its_rows_as_the_text_does():
    log = narrative.read_log(SIMULATED_HOUSEHOLD)
    (day,) = narrative.narrate(log, domain="adl", lang="fr", day=datetime.date(2024, 3, 20))
    for result in (day, *narrative.overview(log, domain="adl", lang="fr")):
        shown = parse(result._repr_html_()).one("figure").text
        assert "petit-déjeuner" in shown and not any(one in shown for one in log.label_names)
