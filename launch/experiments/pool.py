"""Doing runs side by side, each on its own share of the cores."""

import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Sequence
from multiprocessing.process import BaseProcess
from pathlib import Path

from launch.experiments import job
from launch.experiments.plan import PlannedRun

_POLL_SECONDS = 0.2
# Each run is forked from a process that has imported the trainer, which is safe only on Linux.
_CONTEXT = multiprocessing.get_context("forkserver")
_PRELOADED = ["truce_jax.training.loop", "truce_jax.evaluation.analyses", "nltk"]


def do_runs(runs: Sequence[PlannedRun], jobs: int) -> list[PlannedRun]:
    """Returns the runs that failed. When interrupted, it lets the running ones save first."""
    waiting, failed, ended = list(runs), [], 0
    running: dict[int, tuple[PlannedRun, BaseProcess, float]] = {}
    _CONTEXT.set_forkserver_preload(_PRELOADED if sys.platform == "linux" else [])
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        while waiting or running:
            for slot in range(jobs):
                if waiting and slot not in running:
                    run = waiting.pop(0)
                    running[slot] = run, _start(run, _cores(slot, jobs)), time.monotonic()
            time.sleep(_POLL_SECONDS)
            for slot, (run, process, started) in list(running.items()):
                if process.is_alive():
                    continue
                del running[slot]
                ended += 1
                outcome = f"done in {time.monotonic() - started:.0f} s"
                if process.exitcode:
                    failed.append(run)
                    last = _log(run).read_text(errors="replace").strip().splitlines()[-1:]
                    outcome = f"FAILED with status {process.exitcode}; see {_log(run)}\n"
                    outcome += "".join(last)
                print(f"[{ended}/{len(runs)}] {run.name}: {outcome}", file=sys.stderr)
    finally:
        for _, process, _ in running.values():
            process.terminate()
        for _, process, _ in running.values():
            process.join()
    return failed


def _cores(slot: int, jobs: int) -> list[int]:
    """Empty where the system cannot pin a process, as on macOS."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    cores = sorted(os.sched_getaffinity(0))
    return cores[slot % len(cores) :: jobs]


def _log(run: PlannedRun) -> Path:
    return run.workdir.with_suffix(".log")


def _start(run: PlannedRun, cores: list[int]) -> BaseProcess:
    print(f"Starting {run.name}", file=sys.stderr)
    run.workdir.parent.mkdir(parents=True, exist_ok=True)
    process = _CONTEXT.Process(target=job.main, args=(run, cores, _log(run)))
    process.start()
    return process
