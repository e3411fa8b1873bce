"""Scores `truce-narrate --metric` against the labelled windows of the Numenta Anomaly Benchmark."""

import argparse
import collections
import datetime
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

import narrative
from narrative.reading import Series, read_series
from truce_jax.evaluation.tables import markdown_table

Window = tuple[datetime.datetime, datetime.datetime]
COLUMNS = {
    "windows": "Windows",
    "k": "Touched by the top k days",
    "2k": "By the top 2k",
    "baseline k": "Baseline, top k",
    "baseline 2k": "Baseline, top 2k",
    "alerts": "Alert incidents",
    "true": "That touch a window",
    "touched": "Windows that they touch",
}


def score(series: Series, windows: Sequence[Window]) -> collections.Counter[str]:
    """The counts of `COLUMNS` for a file with k windows, and its "seconds", "alerted" or not."""
    assert series.times is not None
    found, k = collections.Counter(windows=len(windows)), len(windows)
    told = [story.date for story in narrative.narrate([series], most_unusual=max(2 * k, 1))]
    for name, days in (("", told), ("baseline ", _by_distance(series))):
        for key, count in (("k", k), ("2k", 2 * k)):
            found[name + key] = sum(
                any(start.date() <= day <= end.date() for day in days[:count])
                for start, end in windows
            )
    incidents = narrative.incidents([series])
    alerts = [(one.start, one.end) for one in incidents if one.severity == "alert"]
    found["alerts"] = len(alerts)
    found["true"] = sum(_touches(alert, windows) for alert in alerts)
    found["touched"] = sum(_touches(window, alerts) for window in windows)
    found["alerted"] = round(sum((end - start).total_seconds() for start, end in alerts))
    found["seconds"] = int(np.ptp(series.times) / np.timedelta64(1, "s"))
    return found


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder that holds anomalies/windows.json")
    folder = parser.parse_args().data / "anomalies"
    scores = {}
    for name, labelled in json.loads((folder / "windows.json").read_text("utf-8")).items():
        read = datetime.datetime.fromisoformat
        windows = [(read(start), read(end)) for start, end in labelled]
        scores[name.split(".")[0]] = score(read_series(folder / name)[0], windows)
    scores["all"] = sum(scores.values(), collections.Counter[str]())
    rows = [
        [name, *(found[key] for key in COLUMNS), f"{found['alerted'] / found['seconds']:.1%}"]
        for name, found in scores.items()
    ]
    print(markdown_table(["File", *COLUMNS.values(), "Time under alert"], rows))


def _touches(one: Window, others: Iterable[Window]) -> bool:
    return any(start <= one[1] and one[0] <= end for start, end in others)


def _by_distance(series: Series) -> list[datetime.date]:
    """The simple rule: the distance from each hour's median, over a point, an hour and six hours.

    Each day's largest is standardised among the days, and the largest of the three ranks it.
    """
    assert series.times is not None
    times, values = series.times, series.values
    hours = times.astype("datetime64[h]").astype(int) % 24
    medians = {hour: np.median(values[hours == hour]) for hour in set(hours)}
    totals = np.cumsum(np.append(0, np.abs(values - [medians[hour] for hour in hours])))
    days, starts = np.unique(times.astype("datetime64[D]"), return_index=True)
    stops, scores = np.arange(1, len(times) + 1), []
    for seconds in (1, 3600, 6 * 3600):
        firsts = times.searchsorted(times - np.timedelta64(seconds, "s"), "right")
        largest = np.maximum.reduceat((totals[stops] - totals[firsts]) / (stops - firsts), starts)
        scores.append((largest - largest.mean()) / largest.std())
    return list(days[np.argsort(-np.max(scores, axis=0))].tolist())
