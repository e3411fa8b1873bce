"""SIGTERM and Ctrl-C as a request to stop, which training meets between two steps."""

import contextlib
import signal
import threading
from collections.abc import Iterator


class Stopped(KeyboardInterrupt):
    """Training saved a checkpoint and stopped, as a signal to this host or another asked."""

    def __init__(self, caught: list[int], step: int) -> None:
        super().__init__(f"Stopped and saved at step {step}. Run the same command to resume.")
        self.exit_status = 128 + (caught[-1] if caught else signal.SIGTERM)


@contextlib.contextmanager
def caught_signals() -> Iterator[list[int]]:
    """The signals that have come so far. A second Ctrl-C interrupts at once."""
    caught: list[int] = []

    def note(number: int, _: object) -> None:
        if number == signal.SIGINT and number in caught:
            raise KeyboardInterrupt
        caught.append(number)

    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # Only it may set handlers.
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, note) or signal.SIG_DFL)
        yield caught
