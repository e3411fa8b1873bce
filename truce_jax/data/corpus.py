"""Series with their captions, whatever their source."""

import dataclasses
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
