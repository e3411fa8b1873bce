"""Charts from plain arrays, with the evidence of each sentence marked on them.

A result describes itself as an `Exhibit`. `showing` turns that into HTML, for notebooks and pages.
"""

from narrative.showing.charts import (
    Band,
    Chart,
    Counts,
    Curves,
    Days,
    Evidence,
    Exhibit,
    Layer,
    Level,
    Line,
    Mark,
    Named,
    Path,
    Paths,
    Row,
    Rows,
    Sentence,
    Span,
)
from narrative.showing.html import Shown, ShownList

__all__ = [
    "Band",
    "Chart",
    "Counts",
    "Curves",
    "Days",
    "Evidence",
    "Exhibit",
    "Layer",
    "Level",
    "Line",
    "Mark",
    "Named",
    "Path",
    "Paths",
    "Row",
    "Rows",
    "Sentence",
    "Shown",
    "ShownList",
    "Span",
]
