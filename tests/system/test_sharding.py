"""The same run on one device, on four, and on two hosts."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from tests.system import forked
from tests.truce_jax_tests.training import tiny
from truce_jax.storage.workdir import WorkDirectory

LAUNCHER = Path(__file__).parents[2] / "launch" / "distributed.sh"


@pytest.fixture(autouse=True)
def on_cpus(unbroken, monkeypatch):
    """Hosts cannot share a GPU. Where there is one, `unbroken` ran on it."""
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")


def assert_close_result(workdir, expected_workdir):
    for line, expected in zip(tiny.log(workdir), tiny.log(expected_workdir), strict=True):
        assert line["train/loss"] == pytest.approx(expected["train/loss"], abs=1e-5)
        assert line == pytest.approx(expected, rel=1e-4, abs=1e-5)
    expected = tiny.latest(expected_workdir).model
    for name, array in tiny.latest(workdir).model.items():
        np.testing.assert_allclose(array, expected[name], atol=1e-3, err_msg=name)


def test_uneven_batches_on_four_devices_then_on_one_equal_those_on_two(unbroken, tmp_path):
    process = forked.Process("train", *tiny.flags(tmp_path), devices=4)
    process.wait_until(WorkDirectory(tmp_path).checkpoints.steps)
    process.send_signal(signal.SIGTERM)
    process.finish(128 + signal.SIGTERM)
    assert "Resuming from step" in forked.run("train", *tiny.flags(tmp_path), devices=1).stderr
    assert_close_result(tmp_path, unbroken)


@pytest.fixture
def launch(tmp_path):
    """Starts the launcher for two hosts. The second is this one too, behind a stand-in for ssh."""
    tools = tmp_path / "bin"
    tools.mkdir()
    scripts = {
        "ssh": 'shift 3; cd /; exec sh -c "$*"',
        "truce-train": f'exec "{sys.executable}" -m truce_jax.cli.train "$@"',
    }
    for name, script in scripts.items():
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)

    def start(*flags, trainer=None):
        if trainer:
            (tools / "truce-train").write_text(f"#!/bin/sh\n{trainer}\n")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        changes = {"TRUCE_PORT": str(port), "JAX_NUM_CPU_DEVICES": "1", "no_proxy": "127.0.0.1"}
        return subprocess.Popen(
            [LAUNCHER, "127.0.0.1,second", *flags],
            env=os.environ | changes | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"},
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    return start


def finish(process, status=0):
    _, errors = process.communicate(timeout=600)
    assert process.returncode == status and "Traceback" not in errors, errors
    return errors


def test_two_hosts_stop_together_resume_and_equal_one_process(unbroken, tmp_path, launch):
    workdir = tmp_path / "it's a run"
    flags = tiny.flags(workdir.name)
    process = launch(*flags)
    while not WorkDirectory(workdir).checkpoints.steps():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    process.terminate()
    assert finish(process, 128 + signal.SIGTERM).count("Stopped and saved") == 2
    assert finish(launch(*flags)).count("Resuming from step") == 1
    assert_close_result(workdir, unbroken)


def test_bad_input_on_one_host_stops_both_with_a_message(copied, launch):
    errors = finish(launch(*tiny.flags(copied), "--config.seed=5"), 2)
    assert "another config" in errors
    assert "Fatal" not in errors


@pytest.mark.parametrize("refusing", [0, 1])
def test_the_status_is_that_of_the_host_that_refused_and_not_of_those_it_stopped(launch, refusing):
    trainer = f'case "$*" in *--process_id={refusing}) exit 2;; esac; exec sleep 600'
    finish(launch("--config=generated", trainer=trainer), 2)
