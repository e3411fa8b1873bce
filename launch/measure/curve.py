"""Prints how truth, what is said and overlap trade against each other as `model.distinction` grows.

It reads finished runs of a config such as `stock_steps`, and trains and writes nothing. A cell has
the mean over the runs, and the worst run in brackets.
"""

import argparse
import dataclasses
import statistics
from collections.abc import Sequence

from launch.experiments.significance import WORST
from narrative.errors import InputError
from truce_jax.data.sources import load_corpus
from truce_jax.evaluation import scoring
from truce_jax.evaluation.tables import COLUMNS, markdown_table
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage.runs import load_run

_DISTINCTIONS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.22, 0.25, 0.3, 0.5, 1.0)
_SHOWN = "true", "true_of_others", "distinct_claims", "cider"


def curve(workdir: str, split: str, distinctions: Sequence[float]) -> list[dict[str, float]]:
    """One run's scores at each distinction."""
    run = load_run(workdir)
    if not run.model.spec.joint:
        raise InputError(f"{workdir}: this run has no programs of two steps. Train stock_steps.")
    examples, points = getattr(load_corpus(run.config.data), split), []
    for distinction in distinctions:
        run.model.spec = dataclasses.replace(run.model.spec, distinction=distinction)
        system = TrainedSystem(run.model, run.vocabulary, quick_compile=True)
        points.append(scoring.score(examples, system.captions([e.series for e in examples])))
    return points


def _cell(key: str, runs: Sequence[dict[str, float]]) -> str:
    values, style = [scores[key] for scores in runs], COLUMNS[key][1]
    return f"{statistics.fmean(values):{style}} ({WORST[key](values):{style}})"


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workdirs", nargs="+", metavar="WORKDIR")
    parser.add_argument("--split", choices=("validation", "test"), default="validation")
    parser.add_argument("--distinctions", type=float, nargs="+", default=_DISTINCTIONS)
    arguments = parser.parse_args()
    curves = [curve(path, arguments.split, arguments.distinctions) for path in arguments.workdirs]
    rows = [
        [f"{distinction:g}", *(_cell(key, runs) for key in _SHOWN)]
        for distinction, *runs in zip(arguments.distinctions, *curves, strict=True)
    ]
    print(markdown_table(["Distinction", *(COLUMNS[key][0] for key in _SHOWN)], rows), end="")
