"""Metrics as JSON Lines, with a copy for TensorBoard."""

import contextlib
import json
import time
from collections.abc import Mapping
from pathlib import Path

from tensorboardX.proto.event_pb2 import Event
from tensorboardX.proto.summary_pb2 import Summary
from tensorboardX.record_writer import RecordWriter

from narrative.files import write_atomically
from truce_jax.storage.workdir import WorkDirectory


class MetricLog:
    """Opening it drops the lines after `step`: a resumed run is about to write them again.

    It writes TensorBoard's records itself, since a `SummaryWriter` would meet a full disk on
    another thread, where the error cannot be reported.
    """

    def __init__(self, directory: WorkDirectory, step: int) -> None:
        self._path = directory.metrics_path
        kept = [line for line in _read(self._path) if line["step"] <= step]
        write_atomically(self._path, "".join(json.dumps(line) + "\n" for line in kept))

        folder = directory.tensorboard_path.absolute()
        folder.mkdir(exist_ok=True)
        for stale in folder.glob("events.out.tfevents.*"):
            stale.unlink()
        self._events = RecordWriter(str(folder / f"events.out.tfevents.{int(time.time())}.truce"))
        self._write_event(Event(file_version="brain.Event:2"))
        for line in kept:
            self._write_scalars(line)

    def write(self, line: Mapping[str, float]) -> None:
        """Adds a line: its `step`, and metrics with names such as "train/loss"."""
        try:
            with self._path.open("a") as file:
                file.write(json.dumps(line) + "\n")
            self._write_scalars(line)
        except OSError as error:  # A failed write names no file.
            raise OSError(error.errno, error.strerror, str(self._path)) from error

    def close(self) -> None:
        with contextlib.suppress(OSError):  # It could only repeat a failure of `write`.
            self._events.close()

    def _write_scalars(self, line: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=v) for tag, v in line.items() if "/" in tag]
        self._write_event(Event(step=line["step"], summary=Summary(value=values)))

    def _write_event(self, event: Event) -> None:
        event.wall_time = time.time()
        self._events.write(event.SerializeToString())
        self._events.flush()


def _read(path: Path) -> list[dict[str, float]]:
    lines = []
    for text in path.read_bytes().splitlines() if path.exists() else []:
        with contextlib.suppress(ValueError):  # A kill or a full disk can cut a line short.
            line = json.loads(text)
            if isinstance(line, dict) and isinstance(line.get("step"), int):
                lines.append(line)
    return lines
