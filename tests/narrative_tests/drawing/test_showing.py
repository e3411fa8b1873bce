import dataclasses

import numpy as np
import pytest

from narrative.showing import html as showing
from narrative.showing import svg
from narrative.showing.charts import Counts, Curves, Days, Layer, Line, Row, Rows
from narrative.showing.curves import MOST_IN_CROWD
from narrative.showing.events import MOST_ROWS
from narrative.showing.results import Results
from narrative.writing.sentences import Mark, Named, Sentence, Span
from tests.narrative_tests.drawing import made_up
from tests.narrative_tests.drawing.made_up import DAY, HOUR
from tests.narrative_tests.drawing.reading_back import height_of, number, parse, vertices


def drawn(chart, *evidence, lang="en"):
    charts = chart if isinstance(chart, list) else [chart]
    return parse(showing.figures(charts, [Sentence("", evidence)], lang))


def line_of(figure):
    (line,) = (one for one in figure.one("svg").all(".line") if "bridge" not in one.classes)
    return vertices(line)


def lit(shown, sentence):
    return shown.all(f".e{sentence}")


@pytest.mark.parametrize("seed", range(8))
def test_thinning_keeps_every_quoted_point_and_spike_where_the_ticks_put_it(seed):
    rng = np.random.default_rng(seed)
    x = np.cumsum(rng.uniform(0.5, 1.5, 50_000))
    y = 10 ** rng.uniform(-3, 9) * (100 + rng.normal(size=len(x)))
    spikes = 1000 * rng.choice(49, 6, replace=False) + 500
    y[spikes] *= rng.choice([0.6, 1.5], 6)
    quoted = rng.choice(len(x), 5, replace=False)
    chart = Curves(lines=[Line(x, y)], log=bool(seed % 2))
    figure = drawn(chart, *(Mark(x[n], y[n]) for n in quoted))
    corners, marks = line_of(figure), figure.all(".mark")
    assert len(corners) <= 2 * svg.COLUMNS + 10 and len(marks) == len(quoted)

    def expected(n):
        return np.array([(x[n] - x[0]) / (x[-1] - x[0]), height_of(figure, y[n])])

    for n in [*spikes, *quoted]:
        assert abs(corners - expected(n)).max(axis=1).min() < 0.001
    for n, mark in zip(quoted, marks, strict=True):
        assert [mark.place("left"), mark.place("top")] == pytest.approx(expected(n), abs=3e-4)
        assert number(mark.one("span").children[0]) == pytest.approx(y[n])


def test_a_line_breaks_at_missing_values_and_at_long_pauses():
    x = np.array([0, 1, 2, 3, 4, 5, 6, 18, 19, 20.0])
    y = np.array([1, 2, np.nan, 3, np.nan, 4, 5, 6, 7, 8.0])
    outline, bridges = svg.line(x / 20, y / 10)
    assert outline == "M0 100l50 100M150 300l0 0M250 400l50 100M900 600l50 100 50 100"
    assert bridges.count("M") == 3


@pytest.mark.parametrize("values", [[], [np.nan], [3.0], [0.0, 0.0], [-1.7e308, 1.7e308]])
@pytest.mark.parametrize("dated", [False, True])
def test_the_shortest_and_widest_series_are_drawn_if_they_have_a_value(values, dated):
    x = DAY + np.arange(len(values)) * HOUR if dated else np.arange(len(values))
    figure = drawn(Curves(lines=[Line(x, np.array(values))], log=True))
    assert bool(figure.all("svg")) == bool(np.isfinite(values).any())
    assert "logarithmic" not in figure.text


def test_two_sentences_share_the_mark_of_one_point():
    x, y = np.arange(3.0), np.array([1.0, 5.123, 2.0])
    sentences = [Sentence("", (Mark(1.0, 5.123, label),)) for label in ("5.12", "5.1")]
    mark = parse(showing.figures([Curves(lines=[Line(x, y)])], sentences, "en")).one(".mark")
    assert {"e1", "e2"} <= set(mark.classes) and mark.text.startswith("5.12")


def test_each_of_several_charts_has_only_its_own_marks():
    x = np.arange(3.0)
    charts = [Curves(lines=[Line(x, size * x, name)]) for name, size in (("a", 1), ("b", 100))]
    shown = drawn(charts, Mark(1.0, 1.0, "one", "a"), Mark(2.0, 200.0, "two", "b"))
    assert [figure.one(".mark").text[:3] for figure in shown.all("figure")] == ["one", "two"]


def test_a_huge_crowd_is_sampled_and_the_legend_says_so():
    x = np.arange(5.0)
    lines = [Line(x, x + n, f"s{n}", "crowd") for n in range(2000)]
    figure = drawn(Curves(lines=lines), Mark(0.0, 1.0, on="s1"))
    assert len(figure.one("svg").all(".crowd")) == MOST_IN_CROWD + 1
    assert "251 of the 2,000 others" in figure.text and len(lit(figure.one("svg"), 1)) == 1


def test_a_cited_row_is_drawn_however_many_rows_there_are():
    rows = [Row(f"label {n}", np.array([DAY + n * HOUR])) for n in range(20)]
    figure = drawn(
        Rows(start=DAY, end=DAY + 24 * HOUR, rows=rows), Mark(DAY + 18 * HOUR, on="label 18")
    )
    names, mark = figure.one(".names").all("i"), figure.one(".mark")
    assert len(names) == MOST_ROWS and "Labels not drawn: 6." in figure.text
    assert (names[-1].text, mark.text) == ("label 18", "6 PM")
    assert (mark.place("left"), mark.place("top")) == (0.75, names[-1].place("top"))


def test_a_night_is_cut_at_midnight_into_the_rows_of_its_two_days():
    night = Row("Sleep", np.array([DAY + 18 * HOUR]), np.array([DAY + 30 * HOUR]))
    assert drawn(Days(rows=[night])).one(".day").attributes["d"] == "M750 250h250M0 750h250"


def test_a_process_lights_the_path_or_the_wait_that_a_sentence_names():
    shown = parse(showing.body(made_up.process()))
    assert [one.text for one in shown.all(".share")] == [
        "2,366 cases (52%)",
        "552 cases (12%)",
        "1,662 cases (36%)",
    ]
    assert [one.text for one in lit(shown, 1)] == ["Assign", "Take in charge", "Resolve", "Close"]
    assert [one.text for one in lit(shown, 2) if "wait" in one.classes] == ["30 days", "23 days"]


def test_counts_are_stacked_and_a_single_fatal_line_still_shows():
    exhibit = made_up.server()
    figure, (chart,) = parse(showing.body(exhibit)).one("figure"), exhibit.charts()
    fatal, *_, info = (
        one.attributes["d"].split("M")[1:] for one in figure.one("svg").all(".layer")
    )
    assert fatal == ["688 992H698V1000H688z"]
    tops = [int(box.split()[1].split("H")[0]) / 1000 for box in info]
    totals = sum(layer.counts for layer in chart.layers)
    assert tops == pytest.approx([height_of(figure, total) for total in totals], abs=0.001)


@pytest.mark.parametrize("kind", made_up.KINDS)
def test_every_sentence_lights_something_and_labels_stay_text(kind):
    shown = parse(showing.body(kind(name="<u>\u202e&\"'")))
    assert not shown.all("u") and "<u>" in shown.text and "\u202e" not in shown.text
    assert all(lit(shown, n) for n, _ in enumerate(shown.all(".s"), 1)) and shown.all(".s")


def test_a_notebook_shows_the_text_and_the_plot_with_styles_that_stay_inside():
    result = dataclasses.replace(made_up.series(), severity="note", lang="fr")
    shown = parse(result._repr_html_())
    assert (
        shown.one("h3").text == "Zimbabwe remarque" and shown.one("svg") and not shown.all("script")
    )
    listed = parse(Results([result] * 13)._repr_html_())
    assert len(listed.all("svg")) == 10 and listed.text.endswith("de cette liste\u00a0: 3.")
    assert Results()._repr_html_() is None
    assert str(Results([result] * 2)) == f"{result}\n\n{result}"
    rules = (line.strip() for line in shown.one("style").text.splitlines() if "{" in line)
    assert all(rule.startswith((".truce", "@")) for rule in rules)


def test_a_silence_is_drawn_though_nothing_is_counted():
    edges = DAY + np.arange(25) * HOUR
    chart = Counts(edges=edges, layers=[Layer("INFO", np.zeros(24, int))])
    figure = drawn(chart, Span(edges[3], edges[20], "gap"))
    assert figure.one(".lane").text == "3 AM – 8 PM" and figure.one(".names").text == "01"


def test_a_sentence_that_would_light_nothing_takes_no_focus():
    sentences = [Sentence("A.", (Named(("absent",)),)), Sentence("B.", (Named(("Close",)),))]
    shown = parse(showing.body(dataclasses.replace(made_up.process(), body=[sentences])))
    assert [one.text for one in shown.all(".s")] == ["B."]


def test_lines_in_different_units_start_at_100_and_their_marks_keep_their_figures():
    x = np.arange(3.0)
    lines = [Line(x, np.array([np.nan, 4e9, 6e9]), "a"), Line(x, np.array([2.0, 1.0, 3.0]), "b")]
    figure = drawn(Curves(lines=lines, indexed=True), Mark(2.0, 6e9, "6 billion", "a"))
    mark = figure.one(".mark")
    assert mark.place("top") == pytest.approx(height_of(figure, 150), abs=3e-4)
    assert mark.text.startswith("6 billion") and "first value = 100" in figure.one(".heading").text
