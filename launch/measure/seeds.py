"""Trains a config with each of several seeds, and prints every seed's scores and the worst.

The default seeds played no part in choosing any setting. While you tune, use lower seeds and
`--split=validation`. All runs share one process, and none is kept.
"""

import argparse
import statistics
import sys
import tempfile

from ml_collections import ConfigDict

from truce_jax.allocator import reuse_freed_memory
from truce_jax.cache import enable_compilation_cache
from truce_jax.evaluation import analyses, runs
from truce_jax.evaluation.tables import COLUMNS, markdown_table
from truce_jax.storage import configs
from truce_jax.training.loop import train

_METRICS = ("true", "distinct_claims", "bleu4", "cider")
_STYLES = {COLUMNS[key][0]: COLUMNS[key][1] for key in _METRICS}


def scores_of(config: ConfigDict, split: str) -> dict[str, float]:
    """By their headings. A higher score is always better."""
    with tempfile.TemporaryDirectory() as workdir:
        train(config, workdir)
        candidate = runs.Candidate(workdir, split)
        metrics, found = candidate.evaluate(), analyses.of_classes(candidate)
    scores = {COLUMNS[key][0]: metrics[key] for key in _METRICS}
    for length, generated in found.get("generated", {}).items():
        scores[f"Class, {length} points"] = generated["class_accuracy"]
    if unseen := found.get("composition"):
        scores |= {"Unseen: program": unseen["program"], "Unseen: its caption": unseen["caption"]}
    return scores


def table(by_seed: dict[int, dict[str, float]]) -> str:
    headings = list(next(iter(by_seed.values())))
    rows: dict[object, dict[str, float]] = {**by_seed}  # type: ignore[dict-item]
    for name, summary in (("Mean", statistics.fmean), ("Worst", min)):
        rows[name] = {key: summary([s[key] for s in by_seed.values()]) for key in headings}
    cells = [
        [name, *(format(row[key], _STYLES.get(key, ".1%")) for key in headings)]
        for name, row in rows.items()
    ]
    return markdown_table(["Seed", *headings], cells)


def _seeds(text: str) -> range:
    first, _, last = text.partition("-")
    if not (seeds := range(int(first), int(last or first) + 1)):
        raise ValueError(text)
    return seeds


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config's name or file")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--seeds", type=_seeds, default="120-129", metavar="FIRST-LAST")
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    arguments = parser.parse_intermixed_args()
    reuse_freed_memory()
    enable_compilation_cache()
    settings = dict(setting.partition("=")[::2] for setting in arguments.settings)
    by_seed = {}
    for seed in arguments.seeds:
        config = configs.load_config(arguments.config, settings | {"seed": str(seed)})
        by_seed[seed] = scores_of(config, arguments.split)
        print(f"Seed {seed}: {by_seed[seed]}", file=sys.stderr)
    print(table(by_seed), end="")
