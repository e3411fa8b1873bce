"""Counts how often an overview tells a planted lasting change, and claims one where none is.

A planted change counts only if the text tells it, with the right labels and measure. The logs are
those of tests/simulators/seeded_logs.py. Seeds under 1000 were used while developing the test.
"""

import argparse
from collections.abc import Callable

import narrative
from tests.simulators import seeded_logs
from tests.simulators.seeded_logs import Seeded
from truce_jax.evaluation.tables import markdown_table

MOST_CHANGES = (
    5  # A text tells no more, says docs/overviews.md. Its facts hold all that were found.
)
_CHANGES = ("change", "stopped", "activity_ends")
Maker = Callable[[int, str | None], Seeded]


def told(make: Maker, change: str | None, seeds: range, domain: str | None) -> int:
    """How many of the logs' overviews tell the planted change or, with none, tell any."""
    count = 0
    for seeded in (make(seed, change) for seed in seeds):
        (text,) = narrative.overview(seeded.log, domain=domain)
        facts = text.to_dict()["facts"]
        changes = [(tuple(f["labels"]), f.get("measure")) for f in facts if f["kind"] in _CHANGES]
        count += seeded.planted in changes[:MOST_CHANGES] if change else bool(changes)
    return count


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--logs", type=int, default=100, help="for each change; thrice for none")
    parser.add_argument("--seed", type=int, default=1000, help="of the first log")
    options = parser.parse_args()
    rows: list[tuple[str, Maker, str | None, str | None]] = [
        *(("home", seeded_logs.home, one, "adl") for one in (*seeded_logs.HOME_CHANGES, None)),
        ("home, no domain", seeded_logs.home, "one more trip a night", None),
        ("home, no domain", seeded_logs.home, None, None),
        *(("process", seeded_logs.process, one, None) for one in (*seeded_logs.CASE_CHANGES, None)),
    ]
    table = []
    for name, make, change, domain in rows:
        seeds = range(options.seed, options.seed + options.logs * (1 if change else 3))
        count, what = told(make, change, seeds, domain), change or "nothing (any change told)"
        table.append([name, what, f"{count} of {len(seeds)} ({count / len(seeds):.0%})"])
    print(markdown_table(["Log", "Planted", "Overviews that tell it"], table))
