import html.parser
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from narrative.errors import InputError
from truce_jax import Captioner, describe_axes, plot_program
from truce_jax.reports.caption_formats import descriptions_as

NAME = '<b>&" *x* $\\'


class Tags(html.parser.HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))

    def of_class(self, name):
        return [attrs for _, attrs in self.found if name in attrs.get("class", "").split()]


@pytest.fixture(scope="module")
def spiked():
    values = np.random.default_rng(0).normal(size=50_001)
    values[25_000], values[40_000:45_000] = 40, np.nan
    return Captioner.load().caption(values, name=NAME)


def test_the_page_keeps_text_as_text_and_fetches_nothing(spiked):
    page = descriptions_as("html", [spiked], title=NAME)
    tags = Tags(page)
    assert not {tag for tag, _ in tags.found} & {"b", "script", "link", "img"}
    assert not re.search(r"https?:|url\(", page) and len(page) < 30_000
    assert [chart["aria-label"] for chart in tags.of_class("chart")] == [spiked.summary]


def test_the_page_keeps_a_spike_marks_it_and_dashes_a_gap(spiked):
    tags = Tags(descriptions_as("html", [spiked], title=""))
    assert "L50.00 0.0L" in tags.of_class("line")[0]["d"]
    assert "left:50.00%;top:0.00%" in [mark["style"] for mark in tags.of_class("mark")]
    assert re.fullmatch(r"M80.00 \S+L90.00 \S+", tags.of_class("gap")[0]["d"])


def test_the_page_takes_series_with_nothing_to_plot():
    descriptions = Captioner.load().caption([[], [1], [1, 2], [4, 4, 4]], lang="fr")
    tags = Tags(descriptions_as("html", descriptions, title=""))
    assert ("html", {"lang": "fr"}) in tags.found and len(tags.of_class("chart")) == 2


def test_markdown_keeps_text_as_text(spiked):
    assert descriptions_as("markdown", [spiked], title="").startswith('## \\<b\\>\\&" \\*x\\*')


def test_the_plot_shows_pattern_locate_and_their_product(spiked, tmp_path):
    figure = plot_program(spiked)
    figure.savefig(tmp_path / "why.png", dpi=20)
    pattern, locate, product = (
        np.array([bar.get_height() for bar in panel.patches]) for panel in figure.axes[1:]
    )
    np.testing.assert_allclose(product, pattern * locate)
    assert locate.sum() == pytest.approx(1) and 4 <= product.argmax() <= 7
    with pytest.raises(InputError, match="no such caption"):
        plot_program(Captioner.load().caption([]))


def test_axes_are_described_as_they_look():
    axes = Figure().subplots()
    days = np.datetime64("2024-03-01") + np.arange(30)
    axes.plot(days, np.arange(30) * 10, label="Sales")
    axes.plot(days, np.linspace(100, 105, 30), label="Costs")
    axes.axhline(50)
    assert describe_axes(axes) == (
        "Sales rose over the whole period, from 0 (1 March 2024) to 290 (30 March). "
        "Costs stayed flat (1 March 2024 – 30 March), between 100 and 105."
    )
    axes.set_xlim(days[10], days[20])
    assert "from 100 (11 March 2024) to 200 (21 March)" in describe_axes(axes)


@pytest.mark.parametrize("frequency", ["D", "B", "MS"])
def test_dates_of_a_pandas_plot(frequency):
    axes = Figure().subplots()
    pd.Series(np.arange(9.0), pd.date_range("2024-03-01", periods=9, freq=frequency)).plot(ax=axes)
    assert re.search(r"from 0 \((1 )?March 2024\)", describe_axes(axes))


def test_charts_that_cannot_be_described():
    axes = Figure().subplots()
    with pytest.raises(InputError, match="no line"):
        describe_axes(axes)
    axes.semilogy([1, 10, 100])
    with pytest.raises(InputError, match="linear"):
        describe_axes(axes)
