"""Scores the reading and telling of servers' logs.

    python -m launch.server_logs [DATA_FOLDER] [--logs=20]

Troubles are planted in made-up logs. With a folder that holds raw_logs/, each Loghub log there is
also grouped and compared with its NAME.templates.txt, and alerts are compared with BGL's labels.
"""

import argparse
import collections
import statistics
from pathlib import Path

import numpy as np

from launch.experiments import server_loghub, server_troubles
from narrative.telling import servers


def print_loghub(folder: Path) -> None:
    paths = sorted([*folder.glob("*.log"), *folder.glob("*.log.gz")])
    scores = {path.name.split(".")[0]: server_loghub.groupings(path) for path in paths}
    methods = list(next(iter(scores.values())))
    scores["Mean"] = {m: statistics.mean(row[m] for row in scores.values()) for m in methods}
    print("| Grouping accuracy |", " | ".join(methods), "|\n" + "| --- " * (len(methods) + 1) + "|")
    for name, row in scores.items():
        print(f"| {name} |", " | ".join(f"{row[method]:.3f}" for method in methods), "|")
    for path in (path for path in paths if path.name.startswith("BGL")):
        print("\n| BGL | Labelled days with an alert | Other days with one |\n| --- | --- | --- |")
        for name, (hits, days, others) in server_loghub.alerts_on_bgl(path).items():
            print(f"| {name} | {hits} of {days} | {others} |")
    print()


def print_planted(logs: int) -> None:
    told: collections.Counter[str] = collections.Counter()
    calm_days: collections.Counter[str | None] = collections.Counter()
    for seed in range(logs):
        random = np.random.default_rng(seed)
        calm = server_troubles.calm_lines(random)
        calm_days.update(story.severity for story in servers.narrate(server_troubles.read(calm)))
        for name, trouble in server_troubles.TROUBLES.items():
            told[name] += server_troubles.is_told(trouble, calm, random)
    print("| Planted | Told |\n| --- | --- |")
    for name, count in told.items():
        print(f"| {name} | {count} of {logs} |")
    alerts, notes, days = calm_days["alert"], calm_days["note"], calm_days.total()
    print(f"| Nothing | {alerts} alerts and {notes} notes in {days} days |")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--logs", type=int, default=20, help="made-up logs for each trouble")
    options = parser.parse_args()
    if options.data:
        if not any((options.data / "raw_logs").glob("*.log*")):
            parser.error(f"{options.data} has no raw_logs folder with logs in it.")
        print_loghub(options.data / "raw_logs")
    if options.logs:
        print_planted(options.logs)


if __name__ == "__main__":
    main()
