"""Steps, checkpoints' folders and folders of runs, through truce-eval and its launcher."""

import json
import os
import shutil
import statistics
import subprocess
from pathlib import Path

import pytest

from tests.system import forked
from tests.truce_jax_tests.training import tiny
from truce_jax.storage.configs import load_config
from truce_jax.training.loop import train

STEPS = [tiny.STEPS_AN_EPOCH * epoch for epoch in range(1, 7)]


def evaluate(*arguments, status=0, **options):
    done = forked.run("evaluate", *arguments, "--format=json", status=status, **options)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def test_every_kept_step_is_scored_as_in_training_and_plotted(copied):
    (copied / "checkpoints/28/progress.json").write_text("{}")
    flags = [f"--workdir={copied}", "--split=validation"]
    scores, said = evaluate(*flags, "--checkpoint=all", status=1)
    logged = {line["step"]: line["validation/perplexity"] for line in tiny.log(copied)}
    assert list(logged) == STEPS
    del logged[28]
    assert {line["step"]: line["perplexity"] for line in scores} == pytest.approx(logged, rel=1e-4)
    assert "checkpoints/28: the checkpoint is damaged" in said
    assert (copied / "eval/validation/steps.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads((copied / "eval/validation/step_42/metrics.json").read_text())["step"] == 42
    assert not (copied / "eval/validation/metrics.json").exists()


def test_a_step_is_named_by_its_number_or_its_folder(copied):
    by_number, _ = evaluate(f"--workdir={copied}", "--checkpoint=42")
    by_folder, _ = evaluate(*[f"--workdir={copied}/checkpoints/42/"] * 2)
    assert by_number == by_folder and [line["step"] for line in by_number] == [42]


@pytest.mark.parametrize(
    ("inside", "checkpoint", "message"),
    [
        ("", "43", "step 43 has no checkpoint. The steps kept are 14, 28, 42, 56, 70, 84."),
        ("", "-1", "give best, latest, all, or a step"),
        ("/checkpoints/42", "all", "is one checkpoint"),
    ],
)
def test_a_step_that_cannot_be_scored_is_refused(unbroken, inside, checkpoint, message):
    flags = [f"--workdir={unbroken}{inside}", f"--checkpoint={checkpoint}"]
    assert message in evaluate(*flags, status=2)[1]


def test_a_folder_averages_seeds_keeps_data_apart_and_outlives_a_bad_run(tmp_path):
    for name, changes in {
        **{f"runs/near/seed_{seed}": {"seed": str(seed)} for seed in (0, 2, 10)},
        "runs/other_config/seed_1": {"seed": "1", "data.min_count": "3"},
        "runs/other_data/seed_3": {"seed": "3", "data.seed": "1"},
    }.items():
        small = {"data.sources": "generated", "data.generated_count": "100"}
        train(load_config("near_nbr", small | changes), tmp_path / name)
    shutil.copytree(tmp_path / "runs/near/seed_0", tmp_path / "runs/twin")
    shutil.copytree(tmp_path / "runs/near/seed_0", tmp_path / "runs/bad")
    (tmp_path / "runs/bad/workdir.json").unlink()
    (tmp_path / "runs/near/loop").symlink_to("..")

    scores, said = evaluate("--workdir=runs", status=1, cwd=tmp_path)
    seeds = [f"runs/near/seed_{seed}" for seed in (0, 2, 10)]
    alone = ["runs/other_config/seed_1", "runs/other_data/seed_3", "runs/twin"]
    assert [line["seeds"]["runs"] for line in scores] == [seeds] * 3 + [[name] for name in alone]
    ciders = [line["cider"] for line in scores[:3]]
    mean, sd = statistics.fmean(ciders), statistics.stdev(ciders)
    assert sd > 0 and scores[0]["seeds"]["cider"] == {"mean": mean, "sd": sd}
    (warning,) = scores[0]["warnings"]
    assert warning.startswith("left out: runs/bad:") and warning in said

    text = forked.run("evaluate", "--workdir=runs", status=1, cwd=tmp_path).stdout
    _, first, second = text.split("## generated: 10 series")
    assert "| runs/near/seed_{0,2,10} " in first and f"{mean:.3f} ± {sd:.3f}" in first
    assert "other_data" in second and "other_data" not in first


def test_the_launcher_passes_folders_and_flags_on(tmp_path):
    (tmp_path / "truce-eval").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    (tmp_path / "truce-eval").chmod(0o755)
    launcher = Path(__file__).parents[2] / "launch/evaluate.sh"
    command = [launcher, "my runs", "--checkpoint", "143", "--workdir=b", "--split=test"]
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    passed = subprocess.check_output(command, env=environment, text=True).splitlines()
    assert passed == ["--workdir=my runs", "--workdir=b", "--checkpoint=143", "--split=test"]
