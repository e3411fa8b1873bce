"""All the scores of one system's captions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from narrative.errors import InputError
from truce_jax.data.corpus import Example
from truce_jax.data.text import normalise
from truce_jax.evaluation.bertscore import PAPER_MODEL, BertScore
from truce_jax.evaluation.checks import Axis
from truce_jax.evaluation.classes import class_accuracy
from truce_jax.evaluation.judge import TRUCE_AXIS, Panel, Verdicts
from truce_jax.evaluation.overlap import References

FORMAT = 1  # of metrics.json and analyses.json
EXTRAS = ("meteor", "bertscore")


class Extras:
    """The metrics that need a download, loaded once for any number of systems."""

    def __init__(self, names: Sequence[str] = (), *, bertscore_model: str = PAPER_MODEL) -> None:
        if unknown := sorted(set(names) - set(EXTRAS)):
            raise InputError(f"--extras has {unknown[0]!r}; the extras are {', '.join(EXTRAS)}.")
        self._metrics: dict[str, Callable[[str, Sequence[str]], float]] = {}
        self._notes = {}
        if "meteor" in names:
            from truce_jax.evaluation.meteor import Meteor  # nltk is slow to import.

            self._metrics["meteor"] = Meteor()
        if "bertscore" in names:
            self._metrics["bertscore"] = scorer = BertScore(bertscore_model)
            self._notes["bertscore_model"] = scorer.name

    def score(self, examples: Sequence[Example], captions: Sequence[str]) -> dict[str, Any]:
        pairs = [
            (normalise(caption), references)
            for example, caption in zip(examples, captions, strict=True)
            if (references := list(filter(None, map(normalise, example.captions))))
        ]
        scores = {
            name: float(np.mean([metric(*pair) for pair in pairs]))
            for name, metric in self._metrics.items()
        }
        return scores | self._notes


def score(
    examples: Sequence[Example],
    captions: Sequence[str],
    *,
    axis: Axis = TRUCE_AXIS,
    extras: Extras | None = None,
) -> dict[str, Any]:
    """The judge's scores, and those against references and classes if the examples have them."""
    verdicts = Verdicts(Panel([example.series for example in examples], axis=axis), captions)
    metrics: dict[str, Any] = {
        "format": FORMAT,
        "series": len(examples),
        **verdicts.summary(),
        "distinct_captions": len(set(map(normalise, captions))),
    }
    if (accuracy := class_accuracy(examples, captions)) is not None:
        metrics["class_accuracy"] = accuracy
    if any(normalise(text) for example in examples for text in example.captions):
        metrics |= References([example.captions for example in examples]).score(captions)
        metrics |= extras.score(examples, captions) if extras else {}
    return metrics | {"intervals": verdicts.intervals()}


def calibration(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """How the judge finds the reference captions: "all", and by the first pattern they claim.

    `true` and `true_of_others` are shares of the understood captions.
    """
    captions = [text for example in examples for text in example.captions]
    owners = [index for index, example in enumerate(examples) for _ in example.captions]
    verdicts = Verdicts(Panel([example.series for example in examples]), captions, owners)
    groups: dict[str, list[int]] = {"all": []}
    for row, claims in enumerate(verdicts.claims):
        for name in ("all", claims[0].pattern) if claims else ():
            groups.setdefault(name, []).append(row)
    return {
        name: {
            "captions": len(rows),
            "share": len(rows) / len(captions),
            "true": float(verdicts.true[rows].mean()) if rows else 0.0,
            "true_of_others": float(verdicts.true_of_others[rows].mean()) if rows else 0.0,
        }
        for name, rows in sorted(groups.items(), key=lambda item: -len(item[1]))
    }
