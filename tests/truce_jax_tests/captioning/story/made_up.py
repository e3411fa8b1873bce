"""Seeded series of many kinds, lengths, scales and calendars."""

import numpy as np

from narrative.data.series import Series

CALENDARS = [(None, "row"), ("Y", "year"), ("M", "month"), ("D", "day"), ("h", "minute")]


def made_up(rng):
    count = int(np.exp(rng.uniform(np.log(3), np.log(400))))
    along = np.linspace(0, 1, count)
    parts = [
        rng.normal(size=count).cumsum() / np.sqrt(count),
        np.interp(along, np.linspace(0, 1, 5), rng.normal(size=5)),
        rng.normal(size=4)[np.searchsorted(np.sort(rng.random(3)), along)],
        np.sin(np.arange(count) * 2 * np.pi / rng.choice([7, 12, 24])) * rng.random(),
        rng.normal(size=count) * rng.random() ** 2,
        (rng.random(count) < 2 / count) * rng.normal(size=count) * 10,
    ]
    values = sum((part for part in parts if rng.random() < 0.4), np.zeros(count))
    values = [values, values + 8, np.exp(values), np.round(values * 3 + 4)][rng.integers(4)]
    values = values * 10.0 ** rng.choice([0, 0, 2, 7, -4])
    if rng.random() < 0.3:
        start = rng.integers(count)
        values[start : start + rng.integers(count // 3 + 1)] = np.nan
    step, resolution = CALENDARS[rng.integers(len(CALENDARS))]
    times = None
    if step:
        rows = np.arange(count) if rng.random() < 0.8 else rng.integers(1, 4, count).cumsum()
        times = (np.datetime64("1911-01-01", step) + rows).astype("datetime64[us]")
    unit = [None, None, "%", "$", "kWh", "°C"][rng.integers(6)]
    return Series(name="Sales", values=values, times=times, resolution=resolution, unit=unit)
