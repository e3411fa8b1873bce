"""Tells what was unusual in a metric, period by period. See docs/metrics.md.

The data's path: `periods` and `grid` cut a series up. `events` runs the learned programs, and
`habits` has `narrative` mine their routine. `peers` and `departures` measure values against the
usual ones, for `levels` and `silences`. Then come `selection` and `wording`.
"""

from truce_jax.captioning.metrics.narration import metric_rules, narrate_metrics
from truce_jax.captioning.metrics.story import MetricStory

__all__ = ["MetricStory", "metric_rules", "narrate_metrics"]
