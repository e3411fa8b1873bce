"""One paragraph about a whole table of series."""

from truce_jax.captioning.comparison.comparing import Comparison, compare

__all__ = ["Comparison", "compare"]
