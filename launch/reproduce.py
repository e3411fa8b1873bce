"""Trains and evaluates every experiment of the TRUCE paper, and writes the tables and figures.

  launch/reproduce.sh [--output=DIR] [--jobs=N] [--only=NAME,...] [--quick] [--list]

Run it again to go on where it stopped. DIR/results.md covers all the runs that have ended.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

from absl import flags, logging

from launch.experiments import plan, pool
from launch.experiments.report import Report
from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.cli import common
from truce_jax.data.sources import load_corpus
from truce_jax.evaluation.predictions import read_predictions
from truce_jax.evaluation.scoring import Extras

_OUTPUT = flags.DEFINE_string("output", None, "The default is runs/paper, or runs/quick.")
_ONLY = flags.DEFINE_list("only", [], "Runs to do, such as stock,synth_*,*/seed_200.")
_JOBS = flags.DEFINE_integer("jobs", 1, "Runs at a time, which share out the cores.", lower_bound=1)
_QUICK = flags.DEFINE_bool("quick", False, "Try the pipeline with a few tiny runs.")
_LIST = flags.DEFINE_bool("list", False, "List the runs, and stop.")
_TRAIN = flags.DEFINE_bool("train", True, "--notrain only reports on the runs that have ended.")
_EXTRAS = flags.DEFINE_list("extras", [], "More metrics, which need downloads: meteor, bertscore.")
_MODEL = flags.DEFINE_string("bertscore_model", "roberta-large", "Or roberta-base, or a folder.")


def main(argv: list[str]) -> int:
    if len(argv) > 1:
        raise InputError(f"{argv[1]}: only flags are taken, such as --only={argv[1]}.")
    logging.set_verbosity(logging.ERROR)
    output = Path(_OUTPUT.value or f"runs/{'quick' if _QUICK.value else 'paper'}").expanduser()
    runs = plan.all_runs(output, quick=_QUICK.value)
    chosen = plan.select(runs, _ONLY.value)
    if _LIST.value:
        common.emit("\n".join(f"{r.name}\t{'done' if r.is_done() else 'to do'}" for r in chosen))
        return 0

    extras = Extras(_EXTRAS.value, bertscore_model=_MODEL.value)  # Fails now, and not hours later.
    waiting = [run for run in chosen if _TRAIN.value and not run.is_done()]
    for data in {run.config().data.to_json(): run.config().data for run in waiting}.values():
        load_corpus(data)  # Downloads once, and not in several jobs at a time.
    failed = pool.do_runs(waiting, _JOBS.value)
    if _EXTRAS.value:
        _add_extras([run for run in chosen if run.is_done()], extras)
    common.emit(Report(runs, output).write())
    print(f"Wrote {output / 'results.md'}", file=sys.stderr)
    if failed:
        print(f"error: these runs failed: {', '.join(run.name for run in failed)}", file=sys.stderr)
    return 1 if failed else 0


def _add_extras(runs: Sequence[plan.PlannedRun], extras: Extras) -> None:
    for run in runs:
        corpus = load_corpus(run.config().data)
        for split in ("validation", "test"):
            examples, folder = getattr(corpus, split), Path("eval", split)
            rows = read_predictions(run.workdir / folder / "predictions.jsonl", examples)
            metrics = run.read(str(folder / "metrics.json"))
            metrics |= extras.score(examples, [row.captions[0] for row in rows])
            write_atomically(run.workdir / folder / "metrics.json", json.dumps(metrics, indent=2))


if __name__ == "__main__":
    common.run_binary(main)
