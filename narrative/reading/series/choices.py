"""Picking series by name, before their numbers are read."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from narrative.errors import InputError
from narrative.reading.values.table import fold, offer, quoted


@dataclasses.dataclass(frozen=True)
class Choice:
    """A series that the table holds, before its numbers are read."""

    name: str
    aliases: tuple[str, ...]
    column: int
    rows: slice | np.ndarray


def pick(choices: list[Choice], wanted: str | None, others: Sequence[str] = ()) -> list[Choice]:
    """Those that --column asks for. A refusal offers their names, or else the `others`."""
    if wanted is None or (picked := matching(choices, wanted)):
        return choices if wanted is None else picked
    names = [choice.name for choice in choices] or others
    raise InputError(f"--column: no series is named {quoted(wanted)}. {offer(wanted, names)}")


def matching(choices: list[Choice], wanted: str) -> list[Choice]:
    return (
        [choice for choice in choices if choice.name == wanted]
        or [choice for choice in choices if fold(choice.name) == fold(wanted)]
        or [choice for choice in choices if fold(wanted) in map(fold, choice.aliases)]
    )
