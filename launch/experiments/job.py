"""One run, from training to analyses, in a process of its own. launch/reproduce.py starts it."""

import json
import os
import sys
from pathlib import Path

from absl import flags, logging

from narrative.files import write_atomically
from truce_jax.allocator import reuse_freed_memory
from truce_jax.cli import common

_OUTPUT = flags.DEFINE_string("output", None, "The folder of all runs.", required=True)
_RUN = flags.DEFINE_string("run", None, "Such as stock/seed_0.", required=True)
_QUICK = flags.DEFINE_bool("quick", False, "The small version of the run.")
_CORES = flags.DEFINE_list("cores", [], "The CPU cores to keep to.")


def main(_: list[str]) -> int:
    if _CORES.value:  # Before JAX sizes its thread pools.
        os.sched_setaffinity(0, map(int, _CORES.value))
    reuse_freed_memory()
    logging.set_verbosity(logging.ERROR)

    from launch.experiments import plan
    from truce_jax.evaluation import analyses, runs
    from truce_jax.training import loop, signals

    (run,) = plan.select(plan.all_runs(Path(_OUTPUT.value), quick=_QUICK.value), [_RUN.value])
    try:
        progress = loop.train(run.config(), run.workdir)
    except signals.Stopped as stopped:
        print(stopped, file=sys.stderr)
        return stopped.exit_status
    runs.evaluate(runs.open_run(run.workdir, "validation"))
    candidate = runs.open_run(run.workdir, "test")
    runs.evaluate(candidate)
    analyses.analyse(candidate, 100 if run.quick else analyses.GENERATED_COUNT)
    record = {
        "training_seconds": progress and progress.seconds,
        "cores": len(_CORES.value) or os.cpu_count(),
    }
    write_atomically(run.workdir / plan.DONE, json.dumps(record) + "\n")
    return 0


if __name__ == "__main__":
    common.run_binary(main)
