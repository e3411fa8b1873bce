"""Where the installed binaries start: Ctrl-C is taken over before anything slow is imported."""

import functools
import gc
import importlib
import os
import signal
import sys
import threading
from typing import NoReturn


def stop_on_interrupt() -> None:
    """Makes Ctrl-C end the process at once, with status 130.

    A KeyboardInterrupt will not do: one raised in a garbage collector's callback is swallowed, and
    one raised while JAX is being imported can crash the interpreter.
    """
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return  # It is taken over already, or ignored as in a background job.
    signal.signal(signal.SIGINT, _stop)
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=[reader], daemon=True).start()


def _watch(signals: int) -> None:
    """Python runs no handler during a long call, such as a compile. This thread need not wait."""
    while number := os.read(signals, 1):
        # Training installs a handler of its own, to save a checkpoint first.
        if number[0] == signal.SIGINT and signal.getsignal(signal.SIGINT) is _stop:
            _stop()


def _stop(*_: object) -> NoReturn:
    try:
        for draft in list(getattr(sys.modules.get("narrative.files"), "drafts", ())):
            draft.unlink(missing_ok=True)
    finally:
        os._exit(128 + signal.SIGINT)


def collect_seldom() -> None:
    """By default, collecting garbage takes a seventh of the time of importing JAX."""
    gc.set_threshold(50_000)


def _run(binary: str) -> None:
    collect_seldom()
    stop_on_interrupt()
    importlib.import_module(f"truce_jax.cli.{binary}").run()


train = functools.partial(_run, "train")
evaluate = functools.partial(_run, "evaluate")
caption = functools.partial(_run, "caption")
check = functools.partial(_run, "check")
report = functools.partial(_run, "report")
narrate = functools.partial(_run, "narrate")
serve = functools.partial(_run, "serve")
