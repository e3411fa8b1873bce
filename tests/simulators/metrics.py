"""Made-up metrics, and anomalies to plant in them."""

from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from narrative.data.series import Series

METRICS = ("daily", "weekly", "counts", "trend", "noise", "bursty", "wandering")
ANOMALIES = (
    *("spike", "drop", "plateau", "odd days", "odd season"),
    *("shift", "gap", "flat line", "noisy hours"),
)
FIRST_DAY = np.datetime64("2024-03-04")
HEAVY = ("t3", "t4", "lognormal", "correlated", "proportional")


def simulate(metric: str, rng: np.random.Generator, days: int, minutes: int) -> Series:
    """A metric around 100, with noise of a few units."""
    count = days * 1440 // minutes
    time = np.arange(count) * minutes / 1440
    cycle = np.sin(2 * np.pi * (time - rng.uniform(0.25, 0.45)))
    cycle += 0.4 * np.sin(4 * np.pi * (time - rng.random()))
    noise = 3 * rng.standard_normal(count)
    slow = lfilter([0.15], [1, -np.exp(-minutes / 240)], noise) * np.sqrt(minutes / 15)
    if metric == "counts":
        values = rng.poisson(100 + 55 * cycle).astype(float)
    else:
        values = (
            100
            + {
                "daily": 35 * cycle + noise + slow,
                "weekly": np.where(time % 7 < 5, 35 * cycle, 12 * cycle - 30) + noise + slow,
                "trend": 25 * cycle + 60 * time / days + noise,
                "noise": noise,
                "bursty": 2 * rng.standard_t(4, count),
                "wandering": np.cumsum(noise) * np.sqrt(minutes / 200) + noise / 2,
            }[metric]
        )
    return _series(values, minutes)


def heavy_tailed(noise: str, rng: np.random.Generator, days: int, minutes: int) -> Series:
    """A daily and weekly cycle with no anomaly, whose noise has the tails that `noise` names."""
    count = days * 1440 // minutes
    time = np.arange(count) * minutes / 1440
    cycle = 100 + 35 * np.sin(2 * np.pi * (time - 0.3)) * np.where(time % 7 < 5, 1, 0.6)
    draws = rng.standard_t(4 if noise in ("t4", "proportional") else 3, count)
    kinds = {
        "lognormal": 3 * rng.lognormal(0, 0.8, count),
        "correlated": lfilter([2], [1, -0.7], draws),
        "proportional": cycle * np.expm1(0.05 * draws),
    }
    return _series(cycle + kinds.get(noise, 2 * draws), minutes)


def _series(values: np.ndarray, minutes: int) -> Series:
    times = FIRST_DAY.astype("datetime64[us]") + np.arange(len(values)) * np.timedelta64(
        minutes, "m"
    )
    return Series(name="load", values=values.round(2), times=times, resolution="minute")


def plant(series: Series, anomaly: str, rng: np.random.Generator) -> set[np.datetime64]:
    """Changes `series` in place, and gives the days on which to find the change."""
    assert series.times is not None
    values, dates = series.values, series.times.astype("datetime64[D]")
    per_day = int((dates == dates[0]).sum())
    day = int(rng.integers(5, len(values) // per_day - 3))
    at = day * per_day + int(rng.uniform(0.1, 0.7) * per_day)
    hours = int(rng.uniform(3, 7) / 24 * per_day)
    # Sizes are in the metric's own noise, from barely visible to plain.
    size = np.diff(values, 2).std() / np.sqrt(6) * rng.uniform(1, 2.5)
    sign = rng.choice([-1, 1])
    if anomaly in ("spike", "drop"):
        values[at] += 7 * size * (1 if anomaly == "spike" else -1)
    elif anomaly == "plateau":
        values[at : at + hours] += sign * 4 * size
    elif anomaly == "odd days":
        values[day * per_day : (day + 2) * per_day] += sign * 3 * size
        return {dates[at], dates[at + per_day]}
    elif anomaly == "odd season":  # The worst day is to be found among many odd ones.
        for other in rng.choice(len(values) // per_day, len(values) // per_day // 5, replace=False):
            values[other * per_day + at % per_day :][:hours] += sign * size * rng.uniform(1, 4)
        values[at : at + hours] += sign * 9 * size
    elif anomaly == "noisy hours":
        values[at : at + hours] += 4 * size * rng.standard_normal(hours)
    elif anomaly == "shift":
        values[at:] += sign * 4 * size
    elif anomaly == "gap":
        values[at : at + hours] = np.nan
    else:
        values[at : at + hours] = values[at]
    return {dates[at]}


def write_metric(path: Path, days: int, minutes: int) -> None:
    """Daily and weekly cycles, with one lasting shift and a few odd afternoons."""
    rng, count = np.random.default_rng(0), days * 1440 // minutes
    time = np.arange(count) * minutes / 1440
    values = 100 + 35 * np.sin(2 * np.pi * time) * np.where(time % 7 < 5, 1, 0.6)
    values += 2 * rng.standard_t(4, count) + 30 * (time > 0.6 * days) + 40 * (time % 50 > 49.7)
    times = np.datetime64("2022-01-03", "s") + np.arange(count) * np.timedelta64(minutes, "m")
    with path.open("w") as file:
        file.write("time,load\n")
        file.writelines(f"{t},{v:.2f}\n" for t, v in zip(times.astype(str), values, strict=True))
