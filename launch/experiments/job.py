"""One run, from training to analyses, in a process of its own. `pool` starts it."""

import gc
import json
import os
import sys
from pathlib import Path

from absl import logging

from launch.experiments import plan
from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.allocator import reuse_freed_memory
from truce_jax.cache import enable_compilation_cache


def main(run: plan.PlannedRun, cores: list[int], log: Path) -> None:
    os.setpgid(0, 0)  # Ctrl-C then reaches it once, from the pool, and not twice.
    with log.open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    if cores:  # Before JAX sizes its thread pools.
        os.sched_setaffinity(0, cores)
    gc.freeze()  # Collecting what was inherited would copy every page of it.
    gc.set_threshold(50_000)
    reuse_freed_memory()
    logging.set_verbosity(logging.ERROR)

    import jax

    from truce_jax.evaluation import analyses, runs
    from truce_jax.training import loop, signals

    enable_compilation_cache()
    if run.quick:  # Compiling is nearly all of a quick run.
        jax.config.update("jax_disable_most_optimizations", True)
    try:
        progress = loop.train(run.config(), run.workdir)
    except signals.Stopped as stopped:
        print(stopped, file=sys.stderr)
        sys.exit(stopped.exit_status)
    except InputError as error:
        sys.exit(f"error: {error}")
    runs.Candidate(run.workdir, "validation").evaluate()
    candidate = runs.Candidate(run.workdir, "test")
    candidate.evaluate()
    analyses.analyse(candidate, 100 if run.quick else analyses.GENERATED_COUNT)
    record = {
        "training_seconds": progress and progress.seconds,
        "cores": len(cores) or os.cpu_count(),
    }
    write_atomically(run.workdir / plan.DONE, json.dumps(record) + "\n")
