"""Line simplification (Ramer, Douglas and Peucker), with distances measured vertically."""

import numpy as np


def simplify(
    heights: np.ndarray, places: np.ndarray, most: int, least: float, *, sharp: bool = False
) -> list[int]:
    """The inner corners of a line through the series, in order.

    From the two ends, it adds the point furthest above or below the line, up to `most` times,
    while that distance is at least the share `least` of the range. With `sharp`, the distance
    counts up to double where a point also lies off the line between its two neighbours.

    >>> simplify(np.array([0, 1, 2, 3, 1, -1.0]), np.arange(6), most=3, least=0.1)
    [3]
    """
    corners, enough = [0, len(heights) - 1], least * np.ptp(heights)
    bends = np.concatenate([[0], np.abs(np.diff(heights, 2)) / 2, [0]]) if sharp else None
    for _ in range(most):
        distance = np.abs(heights - np.interp(places, places[corners], heights[corners]))
        if bends is not None:
            distance += np.minimum(distance, bends)
        if distance[furthest := int(distance.argmax())] <= enough:
            break
        corners = sorted([*corners, furthest])
    return corners[1:-1]
