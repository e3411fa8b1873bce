"""Series with their captions, whatever their source."""

import dataclasses
import hashlib
import json
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np


@dataclasses.dataclass(frozen=True, kw_only=True)
class Example:
    """One series, on an axis from 0 to 100, and what was written about it."""

    id: str
    series: np.ndarray  # [T] float32; T may differ between examples
    captions: tuple[str, ...]  # as written: not yet normalised, possibly empty
    label: int | None = None  # the SYNTH class: for filtering and scoring, never for training


class Corpus(NamedTuple):
    train: tuple[Example, ...]
    validation: tuple[Example, ...]
    test: tuple[Example, ...]


def fingerprint(examples: Iterable[Example]) -> str:
    digest = hashlib.sha256()
    for example in examples:
        # Rounded, since the last digits of generated series can differ between machines.
        digest.update(example.series.round(1).astype("<f4").tobytes())
        digest.update(json.dumps(example.captions).encode())
    return digest.hexdigest()
