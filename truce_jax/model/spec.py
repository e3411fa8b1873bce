"""A model's shape: the `model` section of a config, checked."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

from narrative.errors import InputError
from truce_jax.model.views import MODULE_TYPES

PROGRAM_KINDS = ("truce", "truce_d")
ENCODER_KINDS = ("fc", "lstm", "conv", "fft")


@dataclasses.dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """The defaults are the paper's model for STOCK."""

    kind: str = "truce"
    # A module's name ties it to the keywords of that name; one without keywords is left free.
    patterns: tuple[str, ...] = ("increase", "decrease", "peak", "dip", "flat", "free")
    module_types: tuple[str, ...] = ("slope",) * 6  # one for each pattern: see views.py
    locates: tuple[str, ...] = ("beginning", "middle", "end", "throughout", "free_1", "free_2")
    pattern_channels: tuple[int, ...] = (8,)  # of the hidden convolutions
    pattern_width: int = 3
    gaussians: int = 6  # K
    sigma: float = 0.1
    sharpness: float = 8.0  # λ
    shared_combine: bool = True  # False gives each program its own weight and bias
    popularity: bool = False  # adds a learned bias for each program to the prior
    mirrored_patterns: bool = False
    points: int = 0  # every series is resampled to this many points; 0 reads it as it is
    spread_locates: int = 0  # how many locate modules start spread along the axis
    min_support: float = 0.002  # a program behind a smaller share of captions is never spoken
    specificity: float = 0.0  # α: speaks the argmax of log p(z|x) − α log p(z)
    consensus: float = 0.0  # β: adds β log of the caption's expected overlap with people's
    joint: str = ""  # a word such as "then", which adds programs of two steps: see steps.py
    distinction: float = 0.0  # with a joint, the weight of what sets a series apart from others

    module_embedding: int = 18
    word_embedding: int = 128
    hidden_size: int = 128
    inference_size: int = 64  # in each direction; 0 for no inference network
    split_decoder: bool = False  # a `SplitDecoder` in place of the paper's
    emphasis: float = 1.0  # above 1, it writes the words that set a module apart from the others
    quote: bool = False  # a program says the training caption that it explains most often
    max_words: int = 16  # of a generated caption

    encoder_size: int = 128  # the width of a baseline's encoder
    encoder_views: bool = False  # it reads the views of the `module_types`, besides the values
    series_length: int = 12  # what the fixed-length baselines read

    def __post_init__(self) -> None:
        if self.kind not in PROGRAM_KINDS + ENCODER_KINDS:
            known = ", ".join(PROGRAM_KINDS + ENCODER_KINDS)
            raise InputError(f"model.kind is {self.kind!r}; the trained kinds are {known}.")
        if len(self.module_types) != len(self.patterns):
            raise InputError(
                f"model.module_types has {len(self.module_types)} entries: give one for each of "
                f"the {len(self.patterns)} in model.patterns."
            )
        if unknown := sorted(set(self.module_types) - set(MODULE_TYPES)):
            raise InputError(
                f"model.module_types has {unknown[0]!r}; the types are {', '.join(MODULE_TYPES)}."
                " If a file of yours adds it, give that as --extension=FILE."
            )
        if not self.patterns or not self.locates:
            raise InputError("model.patterns and model.locates each need at least one module.")
        if not 0 <= self.spread_locates <= len(self.locates):
            raise InputError(f"model.spread_locates must be from 0 to {len(self.locates)}.")
        for name in ("consensus", "split_decoder", "quote", "joint"):
            if getattr(self, name) and self.kind != "truce":
                raise InputError(
                    f"model.{name} needs one caption for each program: set it to 0 for {self.kind}."
                )
        self._check_steps()
        if self.points < 0 or self.points == 1:
            raise InputError("model.points must be at least 2, or 0 to leave series as they are.")
        for name in _POSITIVE:
            if not getattr(self, name) > 0:
                raise InputError(f"model.{name} must be above 0, not {getattr(self, name)}.")

    def _check_steps(self) -> None:
        if not 0 <= self.distinction < math.inf or (self.distinction and not self.joint):
            raise InputError("model.distinction must be 0, or a number above 0 with a model.joint.")
        if not self.joint:
            return
        if not (self.joint.isalpha() and self.joint == self.joint.lower()):
            raise InputError(f"model.joint is {self.joint!r}: give one word, in lower case.")
        if self.spread_locates < 2:
            raise InputError("model.joint needs places in order: give 2 or more spread_locates.")
        for name in ("inference_size", "specificity", "consensus"):
            if getattr(self, name):
                raise InputError(f"model.{name} is for programs of one step: set it to 0.")

    @classmethod
    def from_config(cls, section: Mapping[str, Any]) -> "ModelSpec":
        """Reads `config.model`, whose tuples are lists after a trip through JSON."""
        values: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in section.items()
        }
        return cls(**values)

    @property
    def program_count(self) -> int:
        """Z: those of one step."""
        return len(self.patterns) * len(self.locates)


_POSITIVE = (
    *("pattern_width", "gaussians", "sigma", "module_embedding", "word_embedding"),
    *("hidden_size", "max_words", "encoder_size", "series_length", "emphasis"),
)
