"""One paragraph about a whole table of series."""

from truce_jax.captioning.comparison.comparing import compare
from truce_jax.captioning.comparison.results import Comparison, Fact

__all__ = ["Comparison", "Fact", "compare"]
