"""The phases, steps, spikes and season of series, on the rows of the user's data."""

from truce_jax.captioning.phases.finding import outlines, table
from truce_jax.captioning.phases.inference import DETAILS, MANY, load
from truce_jax.captioning.phases.results import Outline, PhaseTable, Season, Spike, Stretch, Tile
from truce_jax.model.intervals import PATTERNS, Weights

__all__ = [
    "DETAILS",
    "MANY",
    "PATTERNS",
    "Outline",
    "PhaseTable",
    "Season",
    "Spike",
    "Stretch",
    "Tile",
    "Weights",
    "load",
    "outlines",
    "table",
]
