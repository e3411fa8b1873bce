"""Doing runs side by side, each on its own share of the cores."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from launch.experiments.plan import PlannedRun

_ROOT = Path(__file__).resolve().parents[2]
_POLL_SECONDS = 0.2


def do_runs(runs: Sequence[PlannedRun], output: Path, jobs: int) -> list[PlannedRun]:
    """Returns the runs that failed. When interrupted, it lets the running ones save first."""
    waiting, failed, ended = list(runs), [], 0
    running: dict[int, tuple[PlannedRun, subprocess.Popen[bytes], float]] = {}
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        while waiting or running:
            for slot in range(jobs):
                if waiting and slot not in running:
                    run = waiting.pop(0)
                    running[slot] = run, _start(run, output, _cores(slot, jobs)), time.monotonic()
            time.sleep(_POLL_SECONDS)
            for slot, (run, process, started) in list(running.items()):
                if process.poll() is None:
                    continue
                del running[slot]
                ended += 1
                outcome = f"done in {time.monotonic() - started:.0f} s"
                if process.returncode:
                    failed.append(run)
                    last = _log(run).read_text(errors="replace").strip().splitlines()[-1:]
                    outcome = f"FAILED with status {process.returncode}; see {_log(run)}\n"
                    outcome += "".join(last)
                print(f"[{ended}/{len(runs)}] {run.name}: {outcome}", file=sys.stderr)
    finally:
        for _, process, _ in running.values():
            process.terminate()
        for _, process, _ in running.values():
            process.wait()
    return failed


def _cores(slot: int, jobs: int) -> list[int]:
    """Empty where the system cannot pin a process, as on macOS."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    cores = sorted(os.sched_getaffinity(0))
    return cores[slot % len(cores) :: jobs]


def _log(run: PlannedRun) -> Path:
    return run.workdir.with_suffix(".log")


def _start(run: PlannedRun, output: Path, cores: list[int]) -> subprocess.Popen[bytes]:
    print(f"Starting {run.name}", file=sys.stderr)
    command = [sys.executable, "-m", "launch.experiments.job", f"--output={output}"]
    command += [f"--run={run.name}", f"--quick={run.quick}", f"--cores={','.join(map(str, cores))}"]
    environment = dict(os.environ)
    # The working folder stays, since TRUCE_DATA_DIR may be relative to it.
    paths = [str(_ROOT), *filter(None, [environment.get("PYTHONPATH")])]
    environment["PYTHONPATH"] = os.pathsep.join(paths)
    if run.quick:  # Compiling is nearly all of a quick run.
        environment["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"
    run.workdir.parent.mkdir(parents=True, exist_ok=True)
    with _log(run).open("ab") as log:
        # In its own process group, Ctrl-C reaches it once, from `do_runs`, and not twice.
        return subprocess.Popen(command, stdout=log, stderr=log, env=environment, process_group=0)
