"""Measures how well `truce-narrate --metric` finds anomalies, and how often it cries wolf.

    python -m launch.planted_anomalies [--trials=3] [--seed=0] [--data=FOLDER]

A trial plants one anomaly in a simulated metric. It is a hit if the day ranked first is one that
the anomaly touched; for a lasting shift, the day on which it starts. The baselines rank days by
their mean, or their largest, distance from the median of each hour of the day. Metrics with no
anomaly are then told, to count false alerts. If FOLDER holds anomalies/, with files of the Numenta
Anomaly Benchmark and their windows.json, those are scored too.
"""

import argparse
import collections
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from launch.experiments import numenta
from narrative.reading import Series
from narrative.telling.metrics import narrate_metrics

METRICS = ("daily", "weekly", "counts", "trend", "noise", "bursty", "wandering")
ANOMALIES = (
    *("spike", "drop", "plateau", "odd days", "odd season"),
    *("shift", "gap", "flat line", "noisy hours"),
)
RANKINGS = ("narrated", "mean distance", "largest distance")
FIRST_DAY = np.datetime64("2024-03-04")
HEAVY = ("t3", "t4", "lognormal", "correlated", "proportional")
_UNTOUCHED = ((14, 5), (21, 60), (28, 15), (60, 30), (120, 60), (157, 15))  # days, and their step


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


def rankings(series: Series) -> dict[str, list[np.datetime64]]:
    """The days by each of `RANKINGS`, the most unusual first."""
    assert series.times is not None
    known = ~np.isnan(series.values)
    times, values = series.times[known], series.values[known]
    dates, hours = times.astype("datetime64[D]"), times.astype("datetime64[h]").astype(int) % 24
    medians = {hour: np.median(values[hours == hour]) for hour in set(hours)}
    distance = np.abs(values - [medians[hour] for hour in hours])
    days = list(np.unique(dates))
    stories = narrate_metrics([series], most_unusual=len(days))
    return {
        "narrated": [np.datetime64(story.date) for story in stories],
        "mean distance": sorted(days, key=lambda day: -distance[dates == day].mean()),
        "largest distance": sorted(days, key=lambda day: -distance[dates == day].max()),
    }


def compare(
    cases: Iterable[tuple[str, str]], seed: int
) -> dict[tuple[str, str], collections.Counter[str]]:
    """For each metric and anomaly, the "trials" and each ranking's hits."""
    rng = np.random.default_rng(seed)
    hits: dict[tuple[str, str], collections.Counter[str]] = {}
    for metric, anomaly in cases:
        series = simulate(metric, rng, rng.choice([14, 28, 42]), rng.choice([5, 15, 30, 60]))
        planted = plant(series, anomaly, rng)
        found = [name for name, days in rankings(series).items() if days[0] in planted]
        hits.setdefault((metric, anomaly), collections.Counter()).update(["trials", *found])
    return hits


def false_alarms(metric: str, seed: int, rounds: int = 1) -> collections.Counter[str]:
    """The "days" of untouched metrics, and how many are an "alert" or a "note"."""
    rng, found = np.random.default_rng(seed), collections.Counter[str]()
    make = heavy_tailed if metric in HEAVY else simulate
    for series in (make(metric, rng, *shape) for shape in _UNTOUCHED * rounds):
        stories = narrate_metrics([series])
        found.update(["days"] * len(stories) + [one.severity for one in stories if one.severity])
    return found


def _print_table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (head, ["---"] * len(head), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=3, help="for each metric and anomaly")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    hits = compare([(m, a) for m in METRICS for a in ANOMALIES] * options.trials, options.seed)
    rows = []
    for name in (*ANOMALIES, *METRICS, "all"):
        own = [counts for case, counts in hits.items() if name in (*case, "all")]
        total = sum(own, collections.Counter[str]())
        rows.append([name, *(total[key] for key in ("trials", *RANKINGS))])
    _print_table(["Planted", "Trials", *map(str.capitalize, RANKINGS)], rows)
    alarms = {m: false_alarms(m, options.seed, options.trials) for m in (*HEAVY, *METRICS)}
    _print_table(
        ["Untouched", "Days", "Alerts", "Notes"],
        (
            [name, *(found[key] for key in ("days", "alert", "note"))]
            for name, found in alarms.items()
        ),
    )
    if options.data:
        _print_table(*numenta.table(options.data / "anomalies"))


if __name__ == "__main__":
    main()
