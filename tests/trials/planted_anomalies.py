"""Measures how well `truce-narrate --metric` finds anomalies, and how often it cries wolf.

A trial plants one anomaly in a simulated metric. It is a hit if the day ranked first is one that
the anomaly touched; for a lasting shift, the day on which it starts. The baselines rank days by
their mean, or their largest, distance from the median of each hour of the day. Metrics with no
anomaly are then told, to count false alerts.
"""

import argparse
import collections
from collections.abc import Iterable

import numpy as np

import narrative
from narrative.reading import Series
from tests.simulators.metrics import ANOMALIES, HEAVY, METRICS, heavy_tailed, plant, simulate
from truce_jax.evaluation.tables import markdown_table

RANKINGS = ("narrated", "mean distance", "largest distance")
_UNTOUCHED = ((14, 5), (21, 60), (28, 15), (60, 30), (120, 60), (157, 15))  # days, and their step


def rankings(series: Series) -> dict[str, list[np.datetime64]]:
    """The days by each of `RANKINGS`, the most unusual first."""
    assert series.times is not None
    known = ~np.isnan(series.values)
    times, values = series.times[known], series.values[known]
    dates, hours = times.astype("datetime64[D]"), times.astype("datetime64[h]").astype(int) % 24
    medians = {hour: np.median(values[hours == hour]) for hour in set(hours)}
    distance = np.abs(values - [medians[hour] for hour in hours])
    days = list(np.unique(dates))
    stories = narrative.narrate([series], most_unusual=len(days))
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
        stories = narrative.narrate([series])
        found.update(["days"] * len(stories) + [one.severity for one in stories if one.severity])
    return found


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--trials", type=int, default=3, help="for each metric and anomaly")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    hits = compare([(m, a) for m in METRICS for a in ANOMALIES] * options.trials, options.seed)
    rows = []
    for name in (*ANOMALIES, *METRICS, "all"):
        own = [counts for case, counts in hits.items() if name in (*case, "all")]
        total = sum(own, collections.Counter[str]())
        rows.append([name, *(total[key] for key in ("trials", *RANKINGS))])
    print(markdown_table(["Planted", "Trials", *map(str.capitalize, RANKINGS)], rows))
    alarms = {m: false_alarms(m, options.seed, options.trials) for m in (*HEAVY, *METRICS)}
    rows = [[m, *(found[key] for key in ("days", "alert", "note"))] for m, found in alarms.items()]
    print(markdown_table(["Untouched", "Days", "Alerts", "Notes"], rows))
