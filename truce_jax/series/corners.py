"""Line simplification (Ramer, Douglas and Peucker), with distances measured vertically."""

import numpy as np


def simplify(heights: np.ndarray, places: np.ndarray, most: int, least: float) -> list[int]:
    """The inner corners of a line through the series, in order.

    From the two ends, it adds the point furthest above or below the line, up to `most` times,
    while that distance is at least the share `least` of the range.

    >>> simplify(np.array([0, 1, 2, 3, 1, -1.0]), np.arange(6), most=3, least=0.1)
    [3]
    """
    corners = [0, len(heights) - 1]
    for _ in range(most):
        distance = np.abs(heights - np.interp(places, places[corners], heights[corners]))
        if distance.max() <= least * np.ptp(heights):
            break
        corners = sorted([*corners, int(distance.argmax())])
    return corners[1:-1]
