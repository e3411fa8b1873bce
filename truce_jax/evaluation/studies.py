"""Blind studies for people to rate: which items there are, and which rater gets which.

correctness  whether a caption is true of its plot (TRUCE, §5.2)
coverage     whether a set of sampled captions covers a reference (TRUCE, §6.2)
narratives   six qualities of a text, each from 0 to 5 (Vaudry and Lapalme, §6.1)
"""

import dataclasses
import hashlib
import random
from collections.abc import Sequence
from pathlib import Path

from narrative.errors import InputError
from truce_jax.data.text import normalise
from truce_jax.evaluation.predictions import read_json_lines, read_predictions, text_field

# For each study, a sheet's columns with their questions.
QUESTIONS = {
    "correctness": {"true": "Is the caption true of the plot?"},
    "coverage": {"covered": "Does any of the listed captions say what the first one says?"},
    "narratives": {
        "overall": "How much of the text is as a report of this kind should be?",
        "style": "How much of the text has a style that suits such a report?",
        "grammaticality": "How many of the sentences are grammatical?",
        "flow": "How many of the sentences follow on well from the one before?",
        "vocabulary": "How many of the words are well chosen?",
        "understandability": "How much of the text is perfectly understandable?",
    },
}
PAPER_RATERS = {"correctness": 3, "coverage": 3, "narratives": 2}
_TEXTS_A_SHEET = 5


@dataclasses.dataclass(frozen=True, kw_only=True)
class Item:
    """What a rater sees."""

    text: str
    series: tuple[float | None, ...] = ()
    samples: tuple[str, ...] = ()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Study:
    kind: str
    items: dict[str, Item]  # by a code that tells nothing of the item's system
    systems: dict[str, list[str]]  # the codes of each system's outputs; systems can share one
    sheets: list[list[str]]  # the codes on each rater's sheet


def design(kind: str, files: Sequence[Path], *, raters: int | None = None, seed: int = 0) -> Study:
    """A study of one file a system. Each item is rated by `raters` people."""
    raters = PAPER_RATERS[kind] if raters is None else raters
    if raters < 1:
        raise InputError(f"--raters must be at least 1, not {raters}.")
    outputs = {str(path): _READERS[kind](path) for path in files}
    distinct = list(dict.fromkeys(item for items in outputs.values() for item in items))
    if not distinct:
        raise InputError(f"{files[0]}: there is no text to rate.")
    rng = random.Random(seed)
    # The prefix shows when a sheet of one study is returned to another.
    prefix = hashlib.sha256(repr((distinct, raters, seed)).encode()).hexdigest()[:4]
    numbers = rng.sample(range(1, len(distinct) + 1), len(distinct))
    codes = {item: f"s{prefix}_{number}" for item, number in zip(distinct, numbers, strict=True)}
    if kind == "narratives":
        sheets = _deal(list(codes.values()), raters, rng)
    else:
        sheets = [rng.sample(list(codes.values()), len(codes)) for _ in range(raters)]
    return Study(
        kind=kind,
        items={code: item for item, code in codes.items()},
        systems={name: [codes[item] for item in items] for name, items in outputs.items()},
        sheets=sheets,
    )


def _deal(codes: list[str], raters: int, rng: random.Random) -> list[list[str]]:
    """Short sheets, dealt in turn so that neighbouring days go to different raters."""
    count = max(raters, -(-len(codes) * raters // _TEXTS_A_SHEET))
    slots = [code for code in codes for _ in range(raters)]
    hands = [slots[start::count] for start in range(count)]
    return [rng.sample(hand, len(hand)) for hand in hands]


def _read_captions(path: Path) -> list[Item]:
    return [
        Item(
            text=normalise(row.captions[0]),  # Capitals and full stops could give a system away.
            series=tuple(None if value != value else value for value in row.series.tolist()),
        )
        for row in read_predictions(path)
    ]


def _read_samples(path: Path) -> list[Item]:
    items = []
    for place, record in read_json_lines(path):
        references, samples = (_texts(place, record, key) for key in ("references", "samples"))
        shown = tuple(sorted(set(samples)))
        items += [Item(text=text, samples=shown) for text in references]
    return items


def _texts(place: str, record: dict[str, object], key: str) -> list[str]:
    texts = record.get(key)
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InputError(
            f'{place}: "{key}" must be a list of captions. `truce-eval analyse` writes such files '
            "in DIR/eval/SPLIT/samples/."
        )
    return list(filter(None, map(normalise, texts)))


def _read_narratives(path: Path) -> list[Item]:
    texts = [text_field(place, record, "text") for place, record in read_json_lines(path)]
    return [Item(text=text) for text in texts if text.strip()]


_READERS = {
    "correctness": _read_captions,
    "coverage": _read_samples,
    "narratives": _read_narratives,
}
