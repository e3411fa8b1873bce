import json
import subprocess
import sys

import pytest

from tests.system import forked


def test_overrides_may_come_before_the_config_or_after_a_space():
    overrides = ["--config.seed", "-4", "--config.labels.partial"]
    result = forked.run("train", *overrides, "--config=stock_paper", "--print_config")
    config = json.loads(result.stdout)
    assert (config["seed"], config["labels"]["partial"]) == (-4, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--config=generated"], "--workdir is missing"),
        (["generated", "--workdir=run"], "takes only flags"),
        (["--workdir=run"], "--config is missing"),
        (["--workdir=run", "--config=stock", "--config.train.epoch=3"], "train.epochs?"),
        (["--workdir=run", "--config=stock", "--process_count=2"], "--coordinator=HOST:PORT"),
    ],
)
def test_bad_arguments_give_one_line_and_leave_nothing(tmp_path, arguments, message):
    result = forked.run("train", *arguments, cwd=tmp_path, status=2)
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ") and message in line
    assert not list(tmp_path.iterdir())


def test_a_closed_pipe_is_quiet():
    command = [sys.executable, "-m", "truce_jax.cli.train", "--config=stock", "--print_config"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 141
