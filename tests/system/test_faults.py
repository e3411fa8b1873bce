"""Kills, signals, damage and full disks. TRUCE_TEST_KILLS sets the number of kills."""

import os
import random
import resource
import signal
import time

import numpy as np
import pytest

from narrative.errors import InputError
from tests.system import forked
from tests.truce_jax_tests.training import tiny
from truce_jax.data.batching import Batcher
from truce_jax.storage.runs import load_run
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training.loop import train
from truce_jax.training.signals import Stopped

KILLS = int(os.environ.get("TRUCE_TEST_KILLS", "3"))


def start(workdir):
    return forked.Process("train", *tiny.flags(workdir))


def epochs_logged(workdir):
    path = workdir / "metrics.jsonl"
    return path.read_text().count("\n") if path.exists() else 0


def freeze_in_mid_save(process, workdir, chance):
    draft = workdir / "checkpoints" / ".draft"
    for attempt in range(6):
        process.wait_until(draft.exists)
        time.sleep(chance.uniform(0, 0.06) if attempt == 0 else 0)
        process.send_signal(signal.SIGSTOP)
        time.sleep(0.05)  # Every thread must have stopped.
        if draft.exists():
            return
        process.send_signal(signal.SIGCONT)
    pytest.fail("No save was caught half done.")


def at_step(monkeypatch, step, change):
    """Passes the training batch of `step` through `change`."""
    original = Batcher.batch

    def batch(self, index, *rest):
        made = original(self, index, *rest)
        return change(made) if index + 1 == step else made

    monkeypatch.setattr(Batcher, "batch", batch)


@pytest.mark.parametrize("kill", range(KILLS))
def test_a_killed_run_resumes_to_the_same_result(unbroken, tmp_path, kill):
    chance = random.Random(kill)
    epochs = chance.randint(1, 3)
    process = start(tmp_path)
    try:
        if kill % 4 == 2:  # from the setting up of the directory to the first steps
            process.wait_until((tmp_path / "workdir.json").exists)
            time.sleep(chance.random() ** 4)
        else:
            process.wait_until(lambda: epochs_logged(tmp_path) >= epochs)
            if kill % 2:
                freeze_in_mid_save(process, tmp_path, chance)
            else:
                time.sleep(chance.uniform(0, 0.2))
    finally:
        process.send_signal(signal.SIGKILL)
    process.finish(-signal.SIGKILL)
    train(tiny.config(), tmp_path)
    tiny.assert_same_result(tmp_path, unbroken)
    assert not list(tmp_path.glob("checkpoints/.*"))


def test_sigterm_saves_first_and_a_second_trainer_is_refused_meanwhile(unbroken, tmp_path):
    process = start(tmp_path)
    process.wait_until(lambda: epochs_logged(tmp_path))
    process.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(InputError, match="another truce-train"):
            train(tiny.config(), tmp_path)
    finally:
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGCONT)
    errors = process.finish(128 + signal.SIGTERM).stderr
    assert f"saved at step {WorkDirectory(tmp_path).progress().step}." in errors
    train(tiny.config(), tmp_path)
    tiny.assert_same_result(tmp_path, unbroken)


def test_ctrl_c_in_mid_epoch_saves_that_step(unbroken, tmp_path, monkeypatch):
    handler = signal.getsignal(signal.SIGINT)
    with monkeypatch.context() as patch, pytest.raises(Stopped) as stop:
        at_step(patch, 21, lambda batch: signal.raise_signal(signal.SIGINT) or batch)
        train(tiny.config(), tmp_path)
    assert stop.value.exit_status == 130
    assert WorkDirectory(tmp_path).progress().step == 20  # A batch is built one step ahead.
    assert signal.getsignal(signal.SIGINT) is handler
    train(tiny.config(), tmp_path)
    tiny.assert_same_result(tmp_path, unbroken)


def test_a_nan_loss_stops_the_run_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    at_step(monkeypatch, 30, lambda batch: batch._replace(series=batch.series * np.nan))
    with pytest.raises(InputError, match=r"step 30: the loss is NaN.* step 28 is kept"):
        train(tiny.config(), tmp_path)
    assert load_run(tmp_path, "latest").step == 28
    assert all(np.isfinite(array).all() for array in tiny.latest(tmp_path).model.values())


def test_a_damaged_latest_checkpoint_is_made_again_from_the_one_before(unbroken, copied, capsys):
    files = [path for path in (copied / "checkpoints" / "84").rglob("*") if path.is_file()]
    largest = max(files, key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-1])
    assert load_run(copied, "latest").step == 70
    assert "is damaged" in capsys.readouterr().err
    train(tiny.config(), copied)
    assert "Falling back to step 70" in capsys.readouterr().err
    tiny.assert_same_result(copied, unbroken)


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
@pytest.mark.parametrize("limit", [4000, 300], ids=["checkpoint", "log"])
def test_a_write_that_fails_leaves_earlier_checkpoints_whole(unbroken, tmp_path, limit):
    checkpoints = WorkDirectory(tmp_path).checkpoints
    process = start(tmp_path)
    process.wait_until(checkpoints.steps)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))  # as a full disk would
    message = process.finish(2).stderr.splitlines()[-1]
    assert message.startswith(f"error: {tmp_path}") and "File too large" in message
    assert [checkpoints.read(step) for step in checkpoints.steps()]
    train(tiny.config(), tmp_path)
    tiny.assert_same_result(tmp_path, unbroken)
