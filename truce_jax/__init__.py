"""Puts numeric series into words: their stories, comparisons, captions and alt text.

The names are imported on first use, so that narrating a log loads no JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from truce_jax.libraries import explaining_misfits

if TYPE_CHECKING:
    from truce_jax.captioning.captioner import Captioner as Captioner
    from truce_jax.captioning.comparison import Comparison as Comparison
    from truce_jax.captioning.comparison import compare as compare
    from truce_jax.captioning.ready import caption as caption
    from truce_jax.captioning.results import BestCaptions as BestCaptions
    from truce_jax.captioning.results import Caption as Caption
    from truce_jax.captioning.results import Description as Description
    from truce_jax.captioning.results import Phase as Phase
    from truce_jax.captioning.results import Point as Point
    from truce_jax.captioning.results import Season as Season
    from truce_jax.captioning.results import Sentence as Sentence
    from truce_jax.reports.alt_text import describe_axes as describe_axes
    from truce_jax.reports.caption_plots import plot_program as plot_program

_EXPORTS = {
    "captioning.ready": "caption",
    "captioning.captioner": "Captioner",
    "captioning.comparison": "compare Comparison",
    "captioning.results": "BestCaptions Caption Description Phase Point Season Sentence",
    "reports.alt_text": "describe_axes",
    "reports.caption_plots": "plot_program",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with explaining_misfits():
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
