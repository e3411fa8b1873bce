"""Scores `truce-narrate --metric --incidents` on the faults injected into Nezha's online shop.

Only faults of CPU and network count, since the others show in logs alone. One is found if an alert
starts between two minutes before it and four after. It is led if that alert's subject is a metric
of its service. The quiet hours are the seven that start a quarter of an hour after the last fault.
"""

import argparse
import collections
import datetime
import json
import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import narrative
from narrative.mining import companions
from narrative.reading import read_series
from narrative.showing.results import Incident
from truce_jax.evaluation.tables import markdown_table

MINUTE = datetime.timedelta(minutes=1)
COLUMNS = {
    "faults": "Faults",
    "found": "Found",
    "led": "Led by their service",
    "alerts": "Alerts",
    "quiet": "In seven quiet hours",
    "words": "Most words",
}


class Fault(NamedTuple):
    time: datetime.datetime
    service: str
    kind: str


def faults_in(path: Path) -> list[Fault]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    read = datetime.datetime.fromisoformat
    return [Fault(read(row["time"]), row["service"], row["kind"]) for row in rows]


def score(incidents: Sequence[Incident], faults: Sequence[Fault]) -> collections.Counter[str]:
    """The counts of `COLUMNS`. Of several alerts near a fault, the first must name its service."""
    alerts = [
        (one.start, one.subject or "") for one in incidents if one.severity == "alert" and one.start
    ]
    found = collections.Counter(alerts=len(alerts))
    for fault in (one for one in faults if one.kind.startswith(("cpu", "network"))):
        near = [name for start, name in alerts if -2 * MINUTE <= start - fault.time <= 4 * MINUTE]
        found["faults"] += 1
        found["found"] += bool(near)
        found["led"] += bool(near) and near[0].startswith(f"{fault.service}: ")
    calm = max(one.time for one in faults) + 15 * MINUTE
    found["quiet"] = sum(calm <= start < calm + 7 * 60 * MINUTE for start, _ in alerts)
    found["words"] = max((len(one.text.split()) for one in incidents), default=0)
    return found


def without_rules() -> AbstractContextManager[object]:
    """No two metrics then have enough incidents in common."""
    return mock.patch.object(companions, "_FEWEST", math.inf)


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder that holds incidents/shop_faults.jsonl")
    folder = parser.parse_args().data / "incidents"
    series = read_series(folder / "shop_metrics.csv.gz")
    faults = faults_in(folder / "shop_faults.jsonl")
    scores = {"With the mined rules": score(narrative.incidents(series), faults)}
    with without_rules():
        scores["Without them"] = score(narrative.incidents(series), faults)
    rows = [[name, *(found[key] for key in COLUMNS)] for name, found in scores.items()]
    print(markdown_table(["", *COLUMNS.values()], rows))
