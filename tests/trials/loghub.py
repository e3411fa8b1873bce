"""Scores on raw logs of Loghub (Zhu et al., ISSRE 2023), which gives each line's true template."""

import argparse
import collections
import gzip
import statistics
from collections.abc import Hashable, Sequence
from pathlib import Path

import narrative
from narrative.reading.text_logs.skeletons import wording_of
from truce_jax.evaluation.tables import markdown_table


def grouping_accuracy(truth: Sequence[Hashable], found: Sequence[Hashable]) -> float:
    """The share of lines whose group holds exactly the lines of their true template."""
    true_sizes, found_sizes = collections.Counter(truth), collections.Counter(found)
    pairs = collections.Counter(zip(truth, found, strict=True))
    return sum(n for (a, b), n in pairs.items() if n == true_sizes[a] == found_sizes[b]) / len(
        truth
    )


def groupings(path: Path) -> dict[str, float]:
    """The accuracy of our templates, and of masking the words with digits in the same messages.

    NAME.templates.txt has a line for each line of NAME.log. A line that is not read is wrong.
    """
    truth = path.with_name(f"{path.name.split('.')[0]}.templates.txt").read_text().splitlines()
    log = narrative.read_log(path)
    messages = log.messages
    assert messages is not None
    rows = {number: row for row, number in enumerate(messages.numbers.tolist())}
    lines = [rows.get(number) for number in range(1, len(truth) + 1)]
    methods = {
        "templates": log.label,
        "digits masked": lambda row: wording_of(messages.message(row)),
    }
    return {
        name: grouping_accuracy(truth, [None if row is None else method(row) for row in lines])
        for name, method in methods.items()
    }


def alerts_on_bgl(path: Path) -> dict[str, tuple[int, int, int]]:
    """For our alerts, and for the rule "any fatal line": the labelled days that have one, all the
    labelled days, and the other days that have one. The labels are cut off before reading."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    lines = [line.split(" ", 1) for line in data.decode().splitlines()]

    def date(line: str) -> str:
        return line.split()[1].replace(".", "-")

    labelled = {date(line) for label, line in lines if label != "-"}
    log = narrative.read_log("\n".join(line for _, line in lines).encode())
    alerted = {
        "alerts": {
            str(story.date) for story in narrative.narrate(log) if story.severity == "alert"
        },
        "any fatal line": {date(line) for _, line in lines if " FATAL " in line},
    }
    return {
        name: (len(days & labelled), len(labelled), len(days - labelled))
        for name, days in alerted.items()
    }


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="a folder that holds raw_logs/")
    folder = parser.parse_args().data / "raw_logs"
    paths = sorted([*folder.glob("*.log"), *folder.glob("*.log.gz")])
    if not paths:
        parser.error(f"{folder} has no logs in it.")
    scores = {path.name.split(".")[0]: groupings(path) for path in paths}
    methods = list(next(iter(scores.values())))
    scores["Mean"] = {m: statistics.mean(row[m] for row in scores.values()) for m in methods}
    rows = [[name, *(f"{row[m]:.3f}" for m in methods)] for name, row in scores.items()]
    print(markdown_table(["Grouping accuracy", *methods], rows))
    for path in (path for path in paths if path.name.startswith("BGL")):
        rows = [
            [name, f"{hits} of {days}", str(others)]
            for name, (hits, days, others) in alerts_on_bgl(path).items()
        ]
        print(markdown_table(["BGL", "Labelled days with an alert", "Other days with one"], rows))
