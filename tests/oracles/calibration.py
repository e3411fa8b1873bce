"""How far stated chances are from what happens."""

import numpy as np


def calibration_error(chances: np.ndarray, outcomes: np.ndarray, bins: int = 10) -> float:
    """The expected calibration error, over equal bins of predicted chance.

    >>> round(calibration_error(np.array([0.9] * 10), np.array([True] * 8 + [False] * 2)), 3)
    0.1
    """
    index = np.minimum((chances * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(index, chances - outcomes, bins)).sum() / len(chances))
