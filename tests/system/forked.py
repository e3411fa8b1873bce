"""Runs a binary in a process of its own, forked from one that has imported the slow libraries.

Importing them takes most of a short command's time. No module of this project is imported ahead.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["flax.nnx", "optax", "ml_collections", "nltk", "scipy.stats", "matplotlib.figure"]
)


def run(binary, *arguments, cwd=None):
    """As `subprocess.run` of `truce_jax.cli.BINARY`, with its output captured as text."""
    command = [f"truce_jax.cli.{binary}", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        process = _CONTEXT.Process(target=_main, args=(command, cwd, dict(os.environ), outputs))
        process.start()
        process.join()
        texts = (path.read_text(encoding="utf-8") for path in outputs)
        return subprocess.CompletedProcess(command, process.exitcode, *texts)


def _main(command, cwd, environment, outputs):
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd or ".")
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)
