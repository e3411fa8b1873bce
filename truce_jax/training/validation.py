"""Scores on the validation split, which pick the best checkpoint."""

from collections.abc import Sequence

import numpy as np

from truce_jax.data.corpus import Example
from truce_jax.evaluation.overlap import References
from truce_jax.evaluation.trained import TrainedSystem

METRICS = ("perplexity", "bleu3", "bleu4", "cider", "rouge_l")


def is_better(metric: str, value: float, best: float | None) -> bool:
    """A tie goes to the later model."""
    return best is None or (value <= best if metric == "perplexity" else value >= best)


class Validator:
    """Gives perplexity, and also the overlap metrics when one of them picks the best."""

    def __init__(self, examples: Sequence[Example], metric: str) -> None:
        self._examples = examples
        self._references = None
        if metric != "perplexity":
            self._references = References([example.captions for example in examples])

    def __call__(self, system: TrainedSystem) -> dict[str, float]:
        with np.errstate(over="ignore"):  # The loop reports an infinite perplexity.
            scores = {"perplexity": system.perplexity(self._examples)}
        if self._references is not None:
            captions = system.captions([example.series for example in self._examples])
            scores |= self._references.score(captions)
        return scores
