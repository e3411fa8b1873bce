"""Whether a report's first driver is a planted segment, or the one blamed in RobustSpot."""

import argparse
import itertools
import json
from pathlib import Path

import numpy as np
import polars

import truce_jax
from tests.simulators.transactions import CHANGES, COLUMNS, KINDS, sales
from truce_jax.evaluation.tables import markdown_table

_GROWTHS = (1.0, 1.0, 0.75, 0.75, 1.3, 1.3)  # Each serves once for the rows and once for amounts.


def first_driver(table, **options):
    table = polars.DataFrame(table) if isinstance(table, dict) else table  # for speed
    drivers = truce_jax.report(table, **options).drivers
    return drivers[0].segment if drivers else None


def largest_excess(table, **_):
    """The simplest rule: the value of one column that departs most from the growth of the whole."""
    months = table["date"].astype("M8[M]")
    now, before = (table["sales"] * (months == months.max() - back) for back in (0, 1))
    excess = now - before * now.sum() / before.sum()
    segments = [{column: value} for column, values in COLUMNS.items() for value in values]
    sizes = [abs(excess[table[c] == v].sum()) for one in segments for c, v in one.items()]
    return segments[int(np.argmax(sizes))] if max(sizes) > 0.03 * before.sum() else None


def named(kind, depth, seeds, rows=6000, find=first_driver):
    changes = itertools.cycle(CHANGES)
    made = (sales(seed, kind, planted=next(changes), depth=depth, rows=rows) for seed in seeds)
    return float(np.mean([find(table) == segment for table, segment in made]))


def blamed(kind, seeds, rows=6000, find=first_driver):
    """Two thirds of these tables have a broad change."""
    made = (sales(seed, kind, growth=_GROWTHS[seed % 6], rows=rows)[0] for seed in seeds)
    return float(np.mean([find(table) is not None for table in made]))


def incidents(folder):
    """F1, the right answers and all answers."""
    blame = json.loads((folder / "blamed.json").read_text("utf-8"))
    found = {
        k: first_driver(folder / f"{k}.csv.gz", column="stalled", per="viewers") for k in blame
    }
    right = sum(found[key] in blame[key] for key in blame)
    answers = sum(one is not None for one in found.values())
    return 2 * right / (answers + sum(map(len, blame.values()))), right, answers


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("video", type=Path, nargs="?", help="The folder of RobustSpot's incidents.")
    parser.add_argument("--tables", type=int, default=100, help="For each cell; thrice with none.")
    parser.add_argument("--rows", type=int, default=20_000, help="In a month.")
    parser.add_argument("--seed", type=int, default=1000)
    given = parser.parse_args()
    seeds, more = (range(given.seed, given.seed + n * given.tables) for n in (1, 3))

    def row(name, kind, find):
        shares = [named(kind, depth, seeds, given.rows, find) for depth in (1, 2, 3)]
        return [name, *(f"{one:.1%}" for one in (*shares, blamed(kind, more, given.rows, find)))]

    if given.video:
        print(
            "RobustSpot: F1 {:.3f}, with {} right of {} answers\n".format(*incidents(given.video))
        )
    rows = [row(kind, kind, first_driver) for kind in KINDS]
    rows.append(row("plain, by the largest excess", "plain", largest_excess))
    print(markdown_table(["Table", "One column", "Two", "Three", "None planted, one blamed"], rows))
