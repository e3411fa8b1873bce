"""Runs the model over some series, and gathers the claims of each one's story."""

import dataclasses
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.data.series import Series
from truce_jax.captioning import phases
from truce_jax.captioning.story import ending
from truce_jax.captioning.story.noticing import Noticed
from truce_jax.captioning.story.trace import Trace
from truce_jax.series.chart import charts_of
from truce_jax.series.scaling import Axis


def notice(
    series: Sequence[Series],
    latest: Sequence[bool],
    axis: Axis | None,
    model: phases.Weights | None,
    detail: str,
    *,
    many: bool,
) -> Iterator[Noticed]:
    """Only the `latest` window of a series can end in an unfinished period."""
    outlines = phases.outlines(charts_of(series, axis), model, detail, many=many)
    traces = list(map(Trace, series, outlines))
    for own, trace, is_latest in zip(series, traces, latest, strict=True):
        if not (unfinished := is_latest and ending.unfinished(trace)):
            yield Noticed(trace, detail)
            continue
        # Its value would bend the course, so the story is told again without it.
        values = np.where(np.arange(len(own)) == trace.final, np.nan, own.values)
        whole = dataclasses.replace(own, values=values)
        (outline,) = phases.outlines(charts_of([whole], axis), model, detail)
        yield Noticed(Trace(whole, outline, trace.at(trace.final)), detail, unfinished)
