"""Plants anomalies in simulated metrics, and compares two rankings of their days.

    python -m launch.planted_anomalies [--trials=3] [--seed=0] [--data=FOLDER]

One ranking is `truce-narrate --metric`'s. The other is by distance from the median of each hour of
the day: a day's mean distance, or its largest. A trial plants one anomaly, and is a hit if the day
ranked first is one that it touched; for a lasting shift, the day on which it starts. With a folder
that holds series/, the two labelled files of the Numenta Anomaly Benchmark are ranked too.
"""

import argparse
import collections
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from narrative.reading import Series, read_series
from truce_jax.captioning.metrics import narrate_metrics

METRICS = ("daily", "weekly", "counts", "trend", "noise", "bursty", "wandering")
ANOMALIES = ("spike", "drop", "plateau", "odd days", "odd season", "shift", "gap", "flat line")
RANKINGS = ("narrated", "mean distance", "largest distance")
FIRST_DAY = np.datetime64("2024-03-04")
NAB_WINDOWS = {
    "nab_nyc_taxi.csv": (
        ("2014-10-30", "2014-11-03"),
        ("2014-11-25", "2014-11-29"),
        ("2014-12-23", "2014-12-27"),
        ("2014-12-29", "2015-01-03"),
        ("2015-01-24", "2015-01-29"),
    ),
    "nab_ec2_cpu.csv": (("2014-04-15", "2014-04-15"),),
}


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
    times = FIRST_DAY.astype("datetime64[us]") + np.arange(count) * np.timedelta64(minutes, "m")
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


def false_alarms(metric: str, seed: int) -> tuple[int, int]:
    """The days of untouched metrics that are told as unusual, and all their days."""
    rng = np.random.default_rng(seed)
    untouched = [simulate(metric, rng, *shape) for shape in ((14, 5), (28, 60), (58, 30))]
    stories = [story for series in untouched for story in narrate_metrics([series])]
    return sum(story.unusual for story in stories), len(stories)


def _print_nab(folder: Path) -> None:
    for name, windows in NAB_WINDOWS.items():
        top = 10 if len(windows) > 1 else 3
        for ranking, days in rankings(read_series(folder / "series" / name)[0]).items():
            dates = [str(day) for day in days[:top]]
            touched = sum(any(a <= date <= b for date in dates) for a, b in windows)
            print(f"{name}, {ranking}: {touched} of {len(windows)} in {' '.join(dates)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=3, help="for each metric and anomaly")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--data", type=Path)
    options = parser.parse_args()
    cases = [(m, a) for m in METRICS for a in ANOMALIES] * options.trials
    hits = compare(cases, options.seed)
    print(f"| | Trials | {' | '.join(name.capitalize() for name in RANKINGS)} |")
    print("| --- " * (2 + len(RANKINGS)) + "|")
    for name in (*ANOMALIES, *METRICS, "all"):
        own = [counts for case, counts in hits.items() if name in (*case, "all")]
        total = sum(own, collections.Counter[str]())
        print(f"| {name} | {' | '.join(str(total[key]) for key in ('trials', *RANKINGS))} |")
    for metric in METRICS:
        print(
            "Untouched {}: {} of {} days unusual".format(
                metric, *false_alarms(metric, options.seed)
            )
        )
    if options.data:
        _print_nab(options.data)


if __name__ == "__main__":
    main()
