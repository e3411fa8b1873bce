"""The correctness judge: reads captions into claims, and checks the claims against the series.

It uses nothing of any model, and no model trains on it.
"""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt

from truce_jax.evaluation.checks import Axis, Plot, holds
from truce_jax.evaluation.claims import Assertion, read_claims

TRUCE_AXIS = (0.0, 100.0)


def judge(caption: str, series: npt.ArrayLike, *, axis: Axis = TRUCE_AXIS) -> bool | None:
    """Whether all that the caption claims is true of the series; None if it is not understood.

    `axis` is the range of the plot that a reader would see; None stands for the series' own range.

    >>> judge("rises at the end", [5, 6, 5, 5, 4, 5, 6, 5, 5, 20, 35, 50])
    True
    """
    claims = read_claims(caption)
    if not claims:
        return None
    plot = Plot.of(series, axis)
    return all(holds(claim, plot) for claim in claims)


class Panel:
    """A set of series that remembers its verdicts, for judging many captions of the same set."""

    def __init__(self, series: Sequence[npt.ArrayLike], *, axis: Axis = TRUCE_AXIS) -> None:
        self.plots = [Plot.of(values, axis) for values in series]
        self._verdicts: dict[Assertion, np.ndarray] = {}

    def true_of(self, caption: str) -> np.ndarray:
        """[series] whether the caption is true of each. One not understood is true of none."""
        claims = read_claims(caption)
        verdicts = np.full(len(self.plots), bool(claims))
        for claim in claims:
            if claim not in self._verdicts:
                self._verdicts[claim] = np.array([holds(claim, plot) for plot in self.plots])
            verdicts &= self._verdicts[claim]
        return verdicts


class Verdicts:
    """What the judge finds of each series' caption, or of captions of the series at `owners`."""

    def __init__(
        self, panel: Panel, captions: Sequence[str], owners: Sequence[int] | None = None
    ) -> None:
        count, rows = len(panel.plots), {text: panel.true_of(text) for text in set(captions)}
        pairs = zip(captions, range(count) if owners is None else owners, strict=True)
        self.claims = [read_claims(text) for text in captions]
        self.true = np.array([rows[text][index] for text, index in pairs])
        totals = np.array([rows[text].sum() for text in captions])
        self.true_of_others = (totals - self.true) / max(1, count - 1)  # as a share of them

    def summary(self, rows: np.ndarray | None = None) -> dict[str, float]:
        """The four figures of correctness, over all captions or those at the indices `rows`."""
        rows = np.arange(len(self.claims)) if rows is None else rows
        claims = [self.claims[row] for row in rows]
        return {
            "understood": float(np.mean([bool(found) for found in claims])),
            "true": float(self.true[rows].mean()),
            "true_of_others": float(self.true_of_others[rows].mean()),
            "distinct_claims": len({claim.canonical for found in set(claims) for claim in found}),
        }

    def intervals(self, *, resamples: int = 1000, seed: int = 0) -> dict[str, tuple[float, float]]:
        """95% percentile bootstrap intervals of `summary`, resampling the series."""
        count = len(self.claims)
        draws = np.random.default_rng(seed).integers(count, size=(resamples, count))
        summaries = [self.summary(rows) for rows in draws]
        bounds = {
            name: np.percentile([summary[name] for summary in summaries], [2.5, 97.5])
            for name in summaries[0]
        }
        return {name: (float(low), float(high)) for name, (low, high) in bounds.items()}
