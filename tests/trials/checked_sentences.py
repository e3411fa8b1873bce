"""Scores the checker on labelled sentences about yearly series.

Each file of the folder has a line of JSON for each sentence, with its `id`, `title`, `years`,
`values`, `sentence` and `label`. The ids that leave 6 when divided by 8 are held out of the
network's training, and those that leave 2 when divided by 6 are set aside when the grammar's
failures are read. docs/checking.md says how far the grammar has seen either.
"""

import argparse
import gzip
import itertools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from narrative.data.series import Series
from truce_jax import check
from truce_jax.evaluation.tables import markdown_table

RATES = {
    "False ones contradicted": (False, "contradicted"),
    "False ones supported": (False, "supported"),
    "Right ones contradicted": (True, "contradicted"),
    "Right ones supported": (True, "supported"),
}


class Row(NamedTuple):
    source: str
    id: int
    series: Series
    sentence: str
    right: bool

    @property
    def held_out(self) -> bool:
        return self.id % 8 == 6

    @property
    def set_aside(self) -> bool:
        return self.id % 6 == 2


System = Callable[[Row], str]


def rows_in(folder: Path) -> list[Row]:
    rows = []
    for path in sorted(Path(folder).glob("*.jsonl.gz")):
        for line in map(json.loads, gzip.decompress(path.read_bytes()).splitlines()):
            series = Series(
                name=line["title"],
                values=np.array(line["values"], float),
                times=np.array([f"{year:04}" for year in line["years"]], "M8[us]"),
                resolution="year",
            )
            source, right = path.name.partition(".")[0], line["label"] == "right"
            rows.append(Row(source, line["id"], series, line["sentence"], right))
    return rows


def by_grammar(row: Row) -> str:
    return check(row.series, row.sentence).verdict


def rates(system: System, rows: Sequence[Row]) -> list[float]:
    """In percent, in the order of `RATES`."""
    verdicts = [(row.right, system(row)) for row in rows]
    return [
        100 * verdicts.count((right, verdict)) / max(sum(row.right == right for row in rows), 1)
        for right, verdict in RATES.values()
    ]


def table(systems: dict[str, System], rows: Sequence[Row]) -> str:
    lines = []
    for source, held_out in itertools.product(sorted({row.source for row in rows}), (False, True)):
        if own := [row for row in rows if (row.source, row.held_out) == (source, held_out)]:
            part = "held out" if held_out else "development"
            lines += [[source, part, name, *_scores(one, own)] for name, one in systems.items()]
    return markdown_table(["Set", "Part", "Reader", "Sentences", *RATES], lines)


def _scores(system: System, rows: Sequence[Row]) -> list[str]:
    right = sum(row.right for row in rows)
    return [
        f"{len(rows) - right} false, {right} right",
        *(f"{x:.1f}%" for x in rates(system, rows)),
    ]


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="of files named SET.jsonl.gz")
    if not (rows := rows_in(parser.parse_args().folder)):
        parser.error("the folder has no sentences")
    sets = {source: list(own) for source, own in itertools.groupby(rows, lambda row: row.source)}
    lines = [
        [source, part, *_scores(by_grammar, some)]
        for source, own in sets.items()
        for part, some in (("all", own), ("set aside", [row for row in own if row.set_aside]))
    ]
    print(markdown_table(["Set", "Part", "Sentences", *RATES], lines))
