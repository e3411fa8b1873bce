"""Statistics that skip empty slots and resist outliers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def quantile(values: np.ndarray, share: float = 0.5, axis: int = 0) -> np.ndarray:
    """As `np.nanquantile`, which is far slower on small arrays and warns of empty ones."""
    ordered = np.sort(values, axis=axis)
    last = np.maximum((~np.isnan(ordered)).sum(axis, keepdims=True) - 1, 0)
    place = share * last
    below = place.astype(int)
    low = np.take_along_axis(ordered, below, axis)
    high = np.take_along_axis(ordered, np.minimum(below + 1, last), axis)
    return (low + (place - below) * (high - low)).squeeze(axis)


def mean(values: np.ndarray, axis: int = -1, least: float = 1) -> np.ndarray:
    """NaN where fewer than `least` values are known."""
    known = ~np.isnan(values)
    count = known.sum(axis)
    total = np.where(known, values, 0).sum(axis)
    return np.where(count >= least, total / np.maximum(count, 1), np.nan)


def running_median(values: np.ndarray, size: int) -> np.ndarray:
    """The median of each `size` values in a row; NaN where most of them are missing."""
    windows = sliding_window_view(values, size, axis=-1)
    return np.where(np.isnan(windows).sum(-1) > size / 2, np.nan, quantile(windows, axis=-1))


def running_mean(values: np.ndarray, size: int) -> np.ndarray:
    return mean(sliding_window_view(values, size, axis=-1), least=size / 2)


def runs(mask: np.ndarray) -> list[tuple[int, int]]:
    """The first place and the stop of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
