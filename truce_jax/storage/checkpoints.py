"""Orbax checkpoints that are whole or absent, and that open on any number of devices.

A checkpoint is the folder `checkpoints/STEP`. It holds the arrays, `progress.json` and
`SHA256SUMS`, and gets its name by one rename once all three are on disk.
"""

import dataclasses
import errno
import glob
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from narrative.errors import InputError
from truce_jax.root_logger import root_logger_kept
from truce_jax.storage.arrays import Arrays

_ARRAYS, _PROGRESS, _SUMS = "arrays", "progress.json", "SHA256SUMS"
_DRAFT, _TRASH = ".draft", ".trash"
_METADATA_BYTES = 2**18  # more than Orbax adds to the arrays


class DamagedCheckpointError(InputError):
    """A checkpoint is not as it was written."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Progress:
    """How far training had come. With the arrays, it is all that resuming needs."""

    step: int = 0
    finished: bool = False
    seconds: float = 0.0  # of all the sittings that led here, start-up and validation included
    # The training metrics' sums over the steps since the last line of the log.
    totals: dict[str, float] = dataclasses.field(default_factory=dict)
    best_step: int | None = None
    best_value: float | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checkpoint:
    progress: Progress
    model: Arrays
    optimizer: Arrays


class Checkpoints:
    """The checkpoints in one folder. Any number of readers may use it beside one writer."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()  # Orbax refuses relative paths.

    def steps(self) -> list[int]:
        """The steps that have a checkpoint, newest first."""
        names = os.listdir(self.folder) if self.folder.is_dir() else []
        return sorted((int(name) for name in names if name.isdecimal()), reverse=True)

    def progress(self, step: int) -> Progress:
        """Checks every file of a checkpoint, and reads the small one."""
        path = self.folder / str(step)
        _verify(path)
        return Progress(**json.loads((path / _PROGRESS).read_bytes()))

    @root_logger_kept()
    def read(self, step: int) -> Checkpoint:
        progress = self.progress(step)
        arrays = _checkpointer().restore(self.folder / str(step) / _ARRAYS)
        return Checkpoint(progress=progress, **arrays)

    def newest_whole(self) -> tuple[Progress | None, list[DamagedCheckpointError]]:
        """The newest undamaged checkpoint's progress, and what is wrong with each newer one."""
        damage: list[DamagedCheckpointError] = []
        for step in self.steps():
            try:
                return self.progress(step), damage
            except DamagedCheckpointError as error:
                damage.append(error)
        return None, damage

    def write(self, checkpoint: Checkpoint, keep: Collection[int] = ()) -> None:
        """Adds a checkpoint, then drops all but it, the one before, their best and `keep`."""
        draft, target = self.folder / _DRAFT, self.folder / str(checkpoint.progress.step)
        shutil.rmtree(draft, ignore_errors=True)
        try:
            draft.mkdir(parents=True)
            arrays = {"model": checkpoint.model, "optimizer": checkpoint.optimizer}
            _save(draft / _ARRAYS, arrays)
            (draft / _PROGRESS).write_text(json.dumps(dataclasses.asdict(checkpoint.progress)))
            _seal(draft)
            previous, _ = self.newest_whole()
            draft.rename(target)
            _flush(self.folder)
        except (OSError, ValueError) as error:  # TensorStore reports failed writes as ValueError.
            shutil.rmtree(draft, ignore_errors=True)
            raise InputError(
                f"{target}: the checkpoint could not be written ({_cause(error)}). Earlier "
                "checkpoints are whole. Put that right, then run the same command to resume."
            ) from error
        latest = [checkpoint.progress, *([previous] if previous else [])]
        kept = {step for progress in latest for step in (progress.step, progress.best_step)}
        self.remove(step for step in self.steps() if step not in kept.union(keep))

    def remove(self, steps: Iterable[int]) -> None:
        trash = self.folder / _TRASH
        for step in steps:
            shutil.rmtree(trash, ignore_errors=True)
            (self.folder / str(step)).rename(trash)  # A kill must not leave half a checkpoint.
        shutil.rmtree(trash, ignore_errors=True)


@root_logger_kept()
def _save(folder: Path, arrays: dict[str, Arrays]) -> None:
    # On a full disk, each of TensorStore's threads prints a traceback. A trial write fails first.
    size = sum(array.nbytes for group in arrays.values() for array in group.values())
    with tempfile.TemporaryFile(dir=folder.parent) as trial:
        trial.write(bytes(size + _METADATA_BYTES))
    if glob.escape(str(folder)) == str(folder):
        _checkpointer().save(folder, arrays)
        return
    # Orbax takes a path such as runs/[a] for a pattern, and writes what it cannot read back.
    with tempfile.TemporaryDirectory() as plain:
        _checkpointer().save(Path(plain, _ARRAYS), arrays)
        shutil.copytree(Path(plain, _ARRAYS), folder)


def _checkpointer() -> Any:
    """Reads and writes NumPy arrays in this process alone, whatever other hosts are doing."""
    import jax
    import orbax.checkpoint as ocp  # It takes over a second to import.

    process = jax.process_index()
    alone = ocp.options.MultiprocessingOptions(primary_host=process, active_processes={process})
    handler = ocp.PyTreeCheckpointHandler(use_compression=False, multiprocessing_options=alone)
    return ocp.Checkpointer(handler, multiprocessing_options=alone)


def _seal(folder: Path) -> None:
    """Lists the files' checksums, since Orbax reads a changed byte without complaint."""
    for marker in folder.rglob("commit_success.txt"):
        marker.write_text("Committed.\n")  # Orbax writes this machine's path there.
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    lines = [f"{_sha256(path)}  {path.relative_to(folder).as_posix()}\n" for path in files]
    (folder / _SUMS).write_text("".join(lines))
    for path in [*folder.rglob("*"), folder]:
        _flush(path)


def _verify(folder: Path) -> None:
    def damaged(cause: str) -> DamagedCheckpointError:
        return DamagedCheckpointError(f"{folder}: the checkpoint is damaged ({cause})")

    if not (folder / _SUMS).is_file():
        raise damaged(f"{_SUMS} is missing")
    lines = (folder / _SUMS).read_text(errors="replace").splitlines()
    expected = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    if _PROGRESS not in expected:  # It is listed last, so a list cut short lacks it.
        raise damaged(f"{_SUMS} is incomplete")
    for name, digest in expected.items():
        if not (folder / name).is_file():
            raise damaged(f"{name} is missing")
        if _sha256(folder / name) != digest:
            raise damaged(f"{name} has changed")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _cause(error: Exception) -> str:
    """The system's own words, which TensorStore buries in a long message."""
    usual = map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EACCES, errno.EROFS))
    return next((text for text in usual if text in str(error)), str(error)[:200])
