import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax import Captioner, plot_program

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
