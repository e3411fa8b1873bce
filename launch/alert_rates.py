"""Counts the days on which a home raises an alert, as it is and with food or medication removed.

    python -m launch.alert_rates [DATA_FOLDER] [--days=100] [--seed=1]

With a folder that holds homes/casas_hh115.csv.gz, that real home joins two simulated ones.
"""

import argparse
from pathlib import Path

import narrative
from launch.experiments import seeded_logs
from launch.experiments.alerts import REMOVED, Home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("--days", type=int, default=100, help="at most, for each removal")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    logs = {
        "simulated": seeded_logs.home(2 * options.seed).log,
        "simulated, other names": seeded_logs.home(2 * options.seed + 1).log,
    }
    if options.data:
        logs = {"CASAS HH115": narrative.read_log(options.data / "homes/casas_hh115.csv.gz")} | logs
    removals = " | ".join(f"Without {name}" for name in REMOVED)
    print(f"| Home | Domain | Untouched days | {removals} |\n" + "| --- " * 5 + "|")
    for name, log in logs.items():
        for home in (Home(log, "adl"), Home(log, None)):
            rates = [home.without(words, options.days, options.seed) for words in REMOVED.values()]
            cells = [name, home.domain or "none", *map(str, [home.untouched(), *rates])]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
