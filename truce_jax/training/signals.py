"""SIGTERM and Ctrl-C as a request to stop, which training meets between two steps."""

import signal
import threading
from typing import Any


class Stopped(KeyboardInterrupt):
    """Training saved a checkpoint and stopped, as a signal asked."""

    def __init__(self, signal_number: int | None, step: int) -> None:
        super().__init__(f"Stopped and saved at step {step}. Run the same command to resume.")
        self.exit_status = 128 + (signal_number or signal.SIGTERM)  # None: another host got it.


class StopRequest:
    """True once a signal has come. A second Ctrl-C interrupts at once."""

    def __init__(self) -> None:
        self.signal_number: int | None = None
        self._handlers: dict[int, Any] = {}

    def __bool__(self) -> bool:
        return self.signal_number is not None

    def __enter__(self) -> "StopRequest":
        if threading.current_thread() is threading.main_thread():  # Only it may set handlers.
            for number in (signal.SIGINT, signal.SIGTERM):
                self._handlers[number] = signal.signal(number, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _note(self, number: int, _: object) -> None:
        if number == self.signal_number == signal.SIGINT:
            raise KeyboardInterrupt
        self.signal_number = number
