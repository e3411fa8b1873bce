import errno
import os
from pathlib import Path

import numpy as np
import pytest

from narrative.errors import InputError
from truce_jax.storage.arrays import from_arrays, to_arrays
from truce_jax.storage.checkpoints import Checkpoint, Checkpoints, DamagedCheckpointError, Progress


def checkpoint(step, best_step=None):
    return Checkpoint(
        progress=Progress(step=step, best_step=best_step, totals={"loss": 0.1 + 0.2}),
        model={"a/b": np.full((2, 3), step, np.float32)},
        optimizer={"0/count": np.array(step, np.int32)},
    )


@pytest.mark.parametrize("name", ["plain", "a [1] *?", "é: #%20"])
def test_a_checkpoint_comes_back_exactly_from_a_relative_path(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    checkpoints, written = Checkpoints(Path(name)), checkpoint(7)
    checkpoints.write(written)
    np.testing.assert_equal(vars(checkpoints.read(7)), vars(written))


def test_the_last_two_and_the_best_of_each_are_kept(tmp_path):
    checkpoints, kept = Checkpoints(tmp_path), []
    for step, best_step in [(8, 8), (9, 8), (10, 8), (11, 8), (12, 12), (13, 12)]:
        checkpoints.write(checkpoint(step, best_step))
        kept.append(checkpoints.steps())
    assert kept == [[8], [9, 8], [10, 9, 8], [11, 10, 8], [12, 11, 8], [13, 12]]


def test_the_loss_or_change_of_any_file_is_seen(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    checkpoints.write(checkpoint(1))
    checkpoints.write(checkpoint(2))
    files = [path for path in (tmp_path / "2").rglob("*") if path.is_file()]
    assert len(files) > 4
    for path in files:
        whole = path.read_bytes()
        for damaged in (None, whole[: len(whole) // 2], bytes([whole[0] ^ 1]) + whole[1:]):
            path.unlink() if damaged is None else path.write_bytes(damaged)
            with pytest.raises(DamagedCheckpointError):
                checkpoints.read(2)
            progress, damage = checkpoints.newest_whole()
            assert (progress.step, len(damage)) == (1, 1)
        path.write_bytes(whole)


def test_a_disk_that_fills_at_the_last_moment_changes_nothing(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    checkpoints = Checkpoints(tmp_path)
    checkpoints.write(checkpoint(1))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left on device"):
        checkpoints.write(checkpoint(2))
    assert os.listdir(tmp_path) == ["1"]
    assert checkpoints.read(1).optimizer["0/count"] == 1


def test_arrays_of_another_shape_are_refused_by_name():
    tree = {"a": [np.zeros(2), np.ones(3)]}
    np.testing.assert_equal(from_arrays(tree, to_arrays(tree), "here"), tree)
    with pytest.raises(InputError, match=r"here: the array a/1 is \(4,\) .* \(3,\)"):
        from_arrays(tree, {"a/0": np.zeros(2), "a/1": np.ones(4)}, "here")
