import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from narrative.errors import InputError
from truce_jax import Captioner, describe_axes, plot_program

NAME = '<b>&" *x* $\\'


@pytest.fixture(scope="module")
def spiked():
    values = np.random.default_rng(0).normal(size=50_001)
    values[25_000], values[40_000:45_000] = 40, np.nan
    return Captioner.load().caption(values, name=NAME)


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
        "Sales rose steadily from 0 on 1 March 2024 to 290 on 30 March, ending at its highest "
        "value. Costs stayed flat, between 100 and 105, from 1 March 2024 to 30 March. It ended "
        "at 105 on 30 March, its highest value."
    )
    axes.set_xlim(days[10], days[20])
    assert "from 100 on 11 March 2024 to 200 on 21 March" in describe_axes(axes)


@pytest.mark.parametrize("frequency", ["D", "B", "MS"])
def test_dates_of_a_pandas_plot(frequency):
    axes = Figure().subplots()
    pd.Series(np.arange(9.0), pd.date_range("2024-03-01", periods=9, freq=frequency)).plot(ax=axes)
    assert re.search(r"from 0 (on 1|in) March 2024", describe_axes(axes))


def test_charts_that_cannot_be_described():
    axes = Figure().subplots()
    with pytest.raises(InputError, match="no line"):
        describe_axes(axes)
    axes.semilogy([1, 10, 100])
    with pytest.raises(InputError, match="linear"):
        describe_axes(axes)
