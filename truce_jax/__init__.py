"""Puts numeric series into words: their stories, comparisons, captions and alt text. It
also checks what others wrote of them, and reports on tables of transactions.

The names are imported on first use, so that each job loads only what it needs.
"""

from typing import TYPE_CHECKING

from narrative.exports import on_first_use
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
    from truce_jax.checking.checker import check as check
    from truce_jax.checking.results import Check as Check
    from truce_jax.checking.results import CheckedSentence as CheckedSentence
    from truce_jax.reports.alt_text import describe_axes as describe_axes
    from truce_jax.reports.caption_plots import plot_program as plot_program
    from truce_jax.transactions.reporter import report as report
    from truce_jax.transactions.results import Report as Report

_EXPORTS = {
    "captioning.ready": "caption",
    "captioning.captioner": "Captioner",
    "captioning.comparison": "compare Comparison",
    "captioning.results": "BestCaptions Caption Description Phase Point Season Sentence",
    "checking.checker": "check",
    "checking.results": "Check CheckedSentence",
    "reports.alt_text": "describe_axes",
    "reports.caption_plots": "plot_program",
    "transactions.reporter": "report",
    "transactions.results": "Report",
}
__all__, __getattr__, __dir__ = on_first_use(__name__, _EXPORTS, explaining_misfits)
