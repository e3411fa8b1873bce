"""A trained model, applied to anyone's series."""

import functools
import os
from typing import Any

import numpy as np

from narrative.realization import get_language
from truce_jax.captioning import bulk, bundle, choosing, inputs, summary
from truce_jax.captioning.chart import FEWEST_POINTS, Chart, assess_charts, windows
from truce_jax.captioning.repertoire import Repertoire
from truce_jax.captioning.results import BestCaptions, Caption, Description
from truce_jax.claims import Claim
from truce_jax.series import scaling

_CHARTS_AT_ONCE = 1024


class Captioner:
    """Says what is true of series.

    >>> captioner = Captioner.load()
    >>> captioner.caption([3, 4, 4, 5, 9, 14, 8, 5, 4, 4, 3]).captions[0].text
    'peaks in the middle'
    """

    def __init__(self, repertoire: Repertoire) -> None:
        self.repertoire = repertoire

    @classmethod
    def load(cls, workdir: str | os.PathLike[str] | None = None) -> "Captioner":
        """The bundled model, or the one that `truce-train` left in `workdir`."""
        if workdir is None:
            return cls(_bundled())
        from truce_jax.captioning import trained  # Flax and Orbax take seconds to import.

        return cls(trained.load_repertoire(workdir))

    @property
    def programs(self) -> tuple[Claim, ...]:
        """The (pattern, locate) of each program that may be spoken."""
        return tuple(program.claim for program in self.repertoire.programs)

    def caption(
        self,
        values: Any,
        *,
        times: Any = None,
        name: str | None = None,
        axis: scaling.Axis | None = None,
        top: int = 3,
        window: int | None = None,
        lang: str = "en",
    ) -> Any:
        """A `Description` of one series, or a list of them for several series or for windows.

        Args:
            values: A list, an array with a series in each row, a pandas or Polars object, or
                anything else that `narrative.reading.read_series` takes or gives. NaN is a gap.
            times: A time for each value, if they are not evenly spaced.
            name: What the summary calls the series.
            axis: The chart's range, against which a small move is flat. By default each series
                or window fills its own chart, so that units change nothing.
            top: The most captions for each series.
            window: Describes each stretch of this many points on its own.
            lang: "en" or "fr".
        """
        axis, top = scaling.checked_axis(axis), inputs.checked_count("top", top, 1)
        get_language(lang)
        found, single = inputs.as_series(values, times, name)
        if window is not None:
            size = inputs.checked_count("window", window, FEWEST_POINTS)
            found, single = [part for series in found for part in windows(series, size)], False
        descriptions = []
        for start in range(0, len(found), _CHARTS_AT_ONCE):
            charts = [Chart(series, axis) for series in found[start : start + _CHARTS_AT_ONCE]]
            assessed = assess_charts(self.repertoire, charts)
            for chart, truth, salience in zip(charts, *assessed, strict=True):
                descriptions.append(self._describe(chart, truth, salience, top, lang))
        return descriptions[0] if single else descriptions

    def best(
        self, values: Any, *, axis: scaling.Axis | None = None, lang: str = "en"
    ) -> BestCaptions:
        """The first caption of each row of `values` [series, points], checked as in `caption`.

        It builds no evidence and no summary, and so is hundreds of times faster.
        """
        texts = [program.text(lang) for program in self.repertoire.programs]
        rows, axis = inputs.as_rows(values), scaling.checked_axis(axis)
        chosen, truth = bulk.first_programs(self.repertoire, rows, axis)
        return BestCaptions(np.array([*texts, ""], object)[chosen], chosen, truth)

    def truths(self, values: Any, *, axis: scaling.Axis | None = None) -> np.ndarray:
        """The calibrated truth of each of `programs` in each row of `values`: [series, programs].

        These are the model's beliefs: no check is run. A row with under three values gets zeros.
        """
        return bulk.truths(self.repertoire, inputs.as_rows(values), scaling.checked_axis(axis))

    def _describe(
        self, chart: Chart, truth: np.ndarray, salience: np.ndarray, top: int, lang: str
    ) -> Description:
        programs = self.repertoire.programs
        captions = tuple(
            Caption(
                text=programs[index].text(lang),
                pattern=programs[index].claim.pattern,
                locate=programs[index].claim.locate,
                truth=float(truth[index]),
                evidence=tuple(
                    chart.point(i)
                    for i in programs[index].claim.evidence(chart.profile, chart.values)
                ),
            )
            for index in choosing.choose(programs, salience, top, chart.shows)
        )
        # The summary opens with the first and last values, and may word them as these programs do.
        comparisons = [
            program.claim
            for program, rank in zip(programs, salience, strict=True)
            if program.claim.record.placeless and rank > -np.inf
        ]
        overall = next((claim.pattern for claim in comparisons if chart.shows(claim)), None)
        return Description(
            name=chart.series.name,
            summary=summary.summarise(chart, captions, overall, lang),
            captions=captions,
            series=chart.series,
            axis=chart.axis,
            lang=lang,
        )


_bundled = functools.cache(bundle.read_repertoire)
