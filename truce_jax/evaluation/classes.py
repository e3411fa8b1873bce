"""Scores against SYNTH's classes: direction and place, transfer, and composition (§5.3)."""

import collections
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from truce_jax.data.corpus import Example
from truce_jax.data.generator import CLASSES
from truce_jax.evaluation.claims import read_claims

if TYPE_CHECKING:
    from truce_jax.evaluation.trained import TrainedSystem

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


def composition(
    system: "TrainedSystem", training: Sequence[Example], unseen: Sequence[Example]
) -> dict[str, Any]:
    """How often the unmasked argmax program of an `unseen` series is made of the right modules.

    A pattern module stands for the commonest direction, and a locate module for the commonest
    place, among the `training` series whose argmax program uses it. One that none uses stands for
    nothing. `caption` is the stricter test, that the program's own words name the class.
    """
    spec = system.model.spec
    locates = len(spec.locates)
    seen = system.prior_programs([example.series for example in training])
    taught = [CLASSES[label] for label in _labels(training)]
    patterns = _commonest(seen // locates, [known.pattern for known in taught])
    places = _commonest(seen % locates, [known.place for known in taught])

    chosen = system.prior_programs([example.series for example in unseen]).tolist()
    labels = _labels(unseen)
    meant = [(patterns.get(z // locates), places.get(z % locates)) for z in chosen]
    words = system.program_captions()
    return {
        "series": len(unseen),
        "program": float(np.mean([m == CLASSES[k] for m, k in zip(meant, labels, strict=True)])),
        "caption": class_accuracy(unseen, [words[z] for z in chosen]),
        "modules": {spec.patterns[index]: name for index, name in sorted(patterns.items())}
        | {spec.locates[index]: name for index, name in sorted(places.items())},
    }


def _labels(examples: Sequence[Example]) -> list[int]:
    return [example.label for example in examples if example.label is not None]


def _commonest(modules: np.ndarray, names: list[str]) -> dict[int, str]:
    votes: dict[int, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for module, name in zip(modules.tolist(), names, strict=True):
        votes[module][name] += 1
    return {module: counts.most_common(1)[0][0] for module, counts in votes.items()}
