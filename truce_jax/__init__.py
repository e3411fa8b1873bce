"""Truth-conditional captions for numeric series.

The names are imported on first use, so that narrating a log loads no JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from truce_jax.libraries import explaining_misfits

if TYPE_CHECKING:
    from truce_jax.captioning.captioner import Captioner
    from truce_jax.captioning.comparison import Comparison, compare
    from truce_jax.captioning.ready import caption
    from truce_jax.captioning.results import (
        BestCaptions,
        Caption,
        Description,
        Phase,
        Point,
        Season,
        Sentence,
    )
    from truce_jax.reports.caption_plots import describe_axes, plot_program

__all__ = [
    "BestCaptions",
    "Caption",
    "Captioner",
    "Comparison",
    "Description",
    "Phase",
    "Point",
    "Season",
    "Sentence",
    "caption",
    "compare",
    "describe_axes",
    "plot_program",
]

_MODULES = {
    **dict.fromkeys(("Comparison", "compare"), "captioning.comparison"),
    "caption": "captioning.ready",
    "Captioner": "captioning.captioner",
    **dict.fromkeys(
        ("BestCaptions", "Caption", "Description", "Phase", "Point", "Season", "Sentence"),
        "captioning.results",
    ),
    **dict.fromkeys(("describe_axes", "plot_program"), "reports.caption_plots"),
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with explaining_misfits():
        return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
