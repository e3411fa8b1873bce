import html

import numpy as np
import pytest

from truce_jax import Captioner
from truce_jax.reports.page import page

NAME = '<kbd>&" *x* $\\'


@pytest.fixture(scope="module")
def spiked():
    values = np.random.default_rng(0).normal(size=2001)
    values[1000] = 40
    return Captioner.load().caption(values, name=NAME)


def test_a_page_and_a_notebook_show_each_sentence_as_text_with_the_plot(spiked):
    for shown in (page([spiked], title=NAME, lang="en"), spiked._repr_html_()):
        assert "<kbd>" not in shown and "<svg" in shown
        assert all(sentence.text in html.unescape(shown) for sentence in spiked.sentences)


def test_the_plot_marks_a_quoted_point_with_the_figure_of_the_text(spiked):
    ((first, *_),) = spiked.body
    assert [(mark.x, mark.y, mark.label) for mark in first.marks] == [(1000, 40, "40")]


def test_the_page_takes_series_with_nothing_to_plot():
    descriptions = Captioner.load().caption([[], [1], [1, 2], [4, 4, 4]], lang="fr")
    shown = page(descriptions, title="", lang="fr")
    assert 'lang="fr"' in shown and shown.count("<figure") == 2


def test_markdown_keeps_text_as_text(spiked):
    assert spiked.to_markdown().startswith('## \\<kbd\\>\\&" \\*x\\*')
