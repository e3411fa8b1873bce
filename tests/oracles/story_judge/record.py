"""The series that a text is checked against, and the measures that the checks share."""

import dataclasses
import functools

import numpy as np

from tests.oracles.story_judge.tokens import Figure, Time


class Untrue(Exception):
    """Its text says what the data show instead."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Untrue(reason)


@dataclasses.dataclass
class Record:
    values: np.ndarray  # the known ones
    clock: np.ndarray  # their dates, steps or rows
    axis: tuple[float, float] | None

    def __len__(self) -> int:
        return len(self.values)

    @functools.cached_property
    def elapsed(self) -> np.ndarray:
        """Since the first point: seconds, steps or rows. Rows stand in where all share a time."""
        passed = self.clock - self.clock[0]
        passed = passed / np.timedelta64(1, "s") if passed.dtype.kind == "m" else passed * 1.0
        return passed if passed[-1] else np.arange(len(self), dtype=float)

    @functools.cached_property
    def height(self) -> float:
        return float(np.ptp([self.values.min(), self.values.max(), *(self.axis or ())]))

    @property
    def dust(self) -> float:
        """What floating point may leave of a 0."""
        return 1e-13 * self.height

    def at(self, time: Time) -> np.ndarray:
        found = np.flatnonzero(time.holds(self.clock))
        require(len(found), f"there is no point at {time.text}")
        return found

    def find(self, figure: Figure, time: Time | None = None, *, about: bool = False) -> np.ndarray:
        """The points that a figure, with its time if it has one, may quote."""
        among = np.arange(len(self)) if time is None else self.at(time)
        room = slack(figure, about=about) + (self.dust if about and not figure.value else 0)
        found = among[np.abs(self.values[among] - figure.value) <= room]
        where = f" at {time.text}" if time else ""
        require(len(found), f"no point has the value {figure.text}{where}")
        return found


def slack(figure: Figure, *, about: bool = False) -> float:
    """Half of the last digit. A round figure after "about" may be off by half a percent."""
    size = abs(figure.value)
    rounding = figure.slack
    if figure.slack >= 0.5 and figure.slack < size / 400 and about:
        rounding = size / 200
    # "5" may stand for 5.004, but not for 5.4.
    return min(rounding, size * (0.05 if about else 0.005)) * (1 + 1e-9) + size * 1e-14


def sampled(indices: np.ndarray, most: int) -> list[int]:
    picks = np.linspace(0, len(indices) - 1, min(len(indices), most)).round().astype(int)
    return indices[picks].tolist()
