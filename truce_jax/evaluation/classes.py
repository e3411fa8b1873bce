"""Scores against SYNTH's classes: whether a caption names the direction and the place."""

from collections.abc import Sequence

import numpy as np

from truce_jax.data.corpus import Example
from truce_jax.data.generator import CLASSES
from truce_jax.evaluation.claims import read_claims

# People write "dips" of a fall that stays down as well as of a trough.
_PATTERNS = {
    "increase": {"rise"},
    "decrease": {"fall", "dip"},
    "peak": {"peak"},
    "trough": {"trough", "dip"},
}


def names_class(caption: str, label: int) -> bool:
    """Whether the caption makes one claim, which has the class's direction and place."""
    claims, (pattern, place) = read_claims(caption), CLASSES[label]
    return (
        len(claims) == 1
        and claims[0].pattern in _PATTERNS[pattern]
        and claims[0].canonical[1] == place
    )


def class_accuracy(examples: Sequence[Example], captions: Sequence[str]) -> float | None:
    """The share of captions that name their series' class; None unless every series has one."""
    labels = [example.label for example in examples if example.label is not None]
    if len(labels) < len(examples):
        return None
    return float(np.mean(list(map(names_class, captions, labels))))
