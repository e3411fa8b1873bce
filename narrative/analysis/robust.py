"""Statistics that skip empty slots and resist outliers."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def quantiles(values: np.ndarray, *shares: float) -> list[np.ndarray]:
    """As `np.nanquantile` over the last axis, which is far slower and warns of empty rows."""
    ordered, size = np.sort(values).ravel(), values.shape[-1]
    firsts = np.arange(0, len(ordered), size)
    last, partial = np.full(len(firsts), size - 1), np.isnan(ordered[size - 1 :: size])
    last[partial] -= np.isnan(ordered.reshape(-1, size)[partial, 1:]).sum(1)
    found = []
    for share in shares:
        below = (share * last).astype(int)
        low, high = ordered[firsts + below], ordered[firsts + np.minimum(below + 1, last)]
        found.append((low + (share * last - below) * (high - low)).reshape(values.shape[:-1]))
    return found


def median(values: np.ndarray) -> np.ndarray:
    return quantiles(values, 0.5)[0]


def mean(values: np.ndarray, least: float = 1) -> np.ndarray:
    """Over the last axis; NaN where fewer than `least` values are known."""
    known = ~np.isnan(values)
    count = known.sum(-1)
    total = np.where(known, values, 0).sum(-1)
    return np.where(count >= least, total / np.maximum(count, 1), np.nan)


def windows(values: np.ndarray, before: int, after: int) -> np.ndarray:
    """[values, before + 1 + after]: each value among its neighbours, with NaN beyond the ends."""
    padded = np.pad(values, (before, after), constant_values=np.nan)
    return sliding_window_view(padded, before + 1 + after)


def running_mean(values: np.ndarray, size: int) -> np.ndarray:
    """The mean of the `size` values up to each one. A missing value counts as 0."""
    totals = np.cumsum(np.pad(np.nan_to_num(values), (size, 0)))
    return (totals[size:] - totals[:-size]) / size


def runs(mask: np.ndarray) -> list[range]:
    """The places of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(map(range, edges[::2], edges[1::2]))


def nearest(rows: np.ndarray, among: np.ndarray, count: int, earlier_only: bool) -> np.ndarray:
    """[rows, count]: for each row, the nearest others of the sorted `among`; -1 where they run out.

    Index an array whose last row is NaN with the result: see `padded`.
    """
    place = np.searchsorted(among, rows)
    own = np.append(among, -1)[place] == rows
    first = place - count
    if not earlier_only:
        first = np.clip(place - count // 2, 0, np.maximum(len(among) - own - count, 0))
    places = first[:, None] + np.arange(count)[None]
    places += own[:, None] & (places >= place[:, None])
    return np.append(among, -1)[np.where((places >= 0) & (places < len(among)), places, -1)]


def padded(table: np.ndarray) -> np.ndarray:
    return np.concatenate([table, np.full((1, *table.shape[1:]), np.nan)])
