"""The rows of a table that could not be read, and roughly when they were."""

import dataclasses

import numpy as np


@dataclasses.dataclass(frozen=True, eq=False)
class Unread:
    """Its length is the count of rows. No stretch that may hold one can be called calm."""

    # [rows, 2]: the earliest and the latest time of each, in microseconds on the wall clock.
    spans: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros((0, 2), np.int64))

    @classmethod
    def at(cls, times: np.ndarray) -> "Unread":
        return cls(np.repeat(times.view(np.int64)[:, None], 2, axis=1))

    def __len__(self) -> int:
        return len(self.spans)

    def __add__(self, other: "Unread") -> "Unread":
        return Unread(np.concatenate([self.spans, other.spans]))

    def within(self, start: int, end: int) -> np.ndarray:
        """For each row, whether it may lie from `start` up to `end`."""
        return (self.spans[:, 0] < end) & (self.spans[:, 1] >= start)
