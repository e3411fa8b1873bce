"""Picking series by name, before their numbers are read."""

import dataclasses

import numpy as np

from narrative.reading.values.table import fold


@dataclasses.dataclass(frozen=True)
class Choice:
    """A series that the table holds, before its numbers are read."""

    name: str
    aliases: tuple[str, ...]
    column: int
    rows: slice | np.ndarray


def pick(choices: list[Choice], wanted: str) -> list[Choice]:
    return (
        [choice for choice in choices if choice.name == wanted]
        or [choice for choice in choices if fold(choice.name) == fold(wanted)]
        or [choice for choice in choices if fold(wanted) in map(fold, choice.aliases)]
    )
