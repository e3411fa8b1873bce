"""Captions for generated series. Each names the pattern and its place, and nothing else."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

_Choice = TypeVar("_Choice")

# In each list the first wording is the commonest, as it is among people's captions.
_VERBS = {
    "increase": ("increases", "rises", "climbs", "goes up", "grows"),
    "decrease": ("decreases", "declines", "falls", "drops", "goes down"),
    "peak": ("peaks", "spikes", "reaches a peak", "hits its highest point"),
    "trough": ("dips", "bottoms out", "reaches a trough", "hits its lowest point"),
}
_NOUNS = {
    "increase": ("increase", "rise", "climb"),
    "decrease": ("decrease", "decline", "drop"),
    "peak": ("peak", "spike"),
    "trough": ("dip", "trough", "valley"),
}
_PLACES = {
    "throughout": ("throughout", "all the way", "the whole time", "over the entire period"),
    "beginning": (
        "at the beginning",
        "in the beginning",
        "at the start",
        "near the start",
        "early on",
    ),
    "middle": ("in the middle", "near the middle", "around the middle", "midway"),
    "end": ("at the end", "near the end", "towards the end", "late in the series"),
}
_SUBJECTS = ("the line", "it", "the value")
# A trend over the whole axis is gentle and even. Every other shape is brief and steep.
_STEADY = (("steadily", "steady"), ("constantly", "constant"))
_SHARP = (("sharply", "sharp"), ("quickly", "quick"))
_FORMS = (
    "{verb} {place}",
    "{subject} {verb} {place}",
    "{verb} {adverb} {place}",
    "{adjective} {noun} {place}",
    "{noun} {place}",
)


def write_caption(pattern: str, place: str, random: np.random.Generator) -> str:
    """One of the many ways of saying that `pattern` happens at `place`."""
    adverb, adjective = _pick(_STEADY if place == "throughout" else _SHARP, random)
    return _pick(_FORMS, random).format(
        subject=_pick(_SUBJECTS, random),
        verb=_pick(_VERBS[pattern], random),
        noun=_pick(_NOUNS[pattern], random),
        place=_pick(_PLACES[place], random),
        adverb=adverb,
        adjective=adjective,
    )


def _pick(choices: Sequence[_Choice], random: np.random.Generator) -> _Choice:
    """Squaring a uniform draw favours the early choices."""
    return choices[int(len(choices) * random.random() ** 2)]
