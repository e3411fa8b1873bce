"""Runs a binary in a process of its own, forked from one that has imported the slow modules.

Importing them takes most of a short command's time. The tests of what is imported, of start-up and
of an installation start Python afresh instead.
"""

import gc
import multiprocessing
import os
import runpy
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        *("matplotlib.figure", "nltk", "narrative.telling.events"),
        *("truce_jax.captioning.captioner", "truce_jax.training.loop"),
    ]
)


class Process:
    """A running `truce_jax.cli.BINARY`. `devices` sets the number of JAX's CPU devices."""

    def __init__(self, binary, *arguments, stdin="", cwd=".", devices=None):
        self._folder = tempfile.TemporaryDirectory()
        streams = [Path(self._folder.name, name) for name in ("in", "out", "err")]
        streams[0].write_text(stdin, "utf-8")
        for path in streams[1:]:
            os.mkfifo(path)  # A limit on the size of files does not reach a pipe.
        command = [f"truce_jax.cli.{binary}", *map(str, arguments)]
        self._process = _CONTEXT.Process(
            target=_main, args=(command, cwd, devices, dict(os.environ), streams)
        )
        self._process.start()
        self.pid = self._process.pid
        self._outputs = ThreadPoolExecutor(2).map(lambda path: path.read_text("utf-8"), streams[1:])

    def send_signal(self, number):
        os.kill(self.pid, number)

    def wait_until(self, condition):
        while not condition():
            assert self._process.is_alive(), list(self._outputs)
            time.sleep(0.002)

    def finish(self, status=0):
        """Waits for the end, which must have that status and no traceback."""
        self._process.join(600)
        self._process.kill()
        self.stdout, self.stderr = self._outputs
        self._folder.cleanup()
        assert self._process.exitcode == status, self.stderr
        assert "Traceback" not in self.stderr, self.stderr
        return self


def run(binary, *arguments, status=0, **options):
    return Process(binary, *arguments, **options).finish(status)


def _main(command, cwd, devices, environment, streams):
    gc.freeze()  # Collecting what was inherited would copy every page of it.
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY if descriptor else os.O_RDONLY), descriptor)
    sys.stdin = open(0, encoding="utf-8")  # noqa: SIM115
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd)
    if devices:
        sys.modules["jax"].config.update("jax_platforms", "cpu")
        sys.modules["jax"].config.update("jax_num_cpu_devices", devices)
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)
