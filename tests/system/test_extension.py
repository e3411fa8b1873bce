"""The example of docs/model.md, run as it is written there, each command in its own process."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.system import forked

PAGE = Path(__file__).parents[2] / "docs" / "model.md"
BINARIES = {"truce-eval": "evaluate"}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The folder, and each command's finished process."""
    folder, done = tmp_path_factory.mktemp("example"), {}
    section = PAGE.read_text("utf-8").partition("## Adding a pattern")[2]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
    (folder / "mine.py").write_text(blocks["python"], "utf-8")
    for line in blocks["sh"].splitlines():
        name, *arguments = shlex.split(line)
        if name.startswith("truce-"):
            binary = BINARIES.get(name, name.removeprefix("truce-"))
            done[binary] = forked.run(binary, *arguments, cwd=folder)
        else:
            subprocess.run(line, shell=True, check=True, cwd=folder)
    return folder, done


def test_the_pattern_and_the_place_are_learned_scored_and_spoken(example):
    folder, done = example
    assert "warning" not in done["train"].stderr
    assert "in the first half" in (folder / "runs/mine/eval/test/predictions.jsonl").read_text()
    a, b = done["caption"].stdout.split("\n\n")
    assert "accelerates" in a and "accelerates" not in b
    assert "decreases in the first half" in b and "decreases at the beginning" not in b


def test_an_added_claim_is_supported_only_where_it_holds(example):
    claim = {"kind": "pattern", "pattern": "accelerates", "locate": "throughout"}
    claims = json.dumps([claim | {"series": name} for name in "ab"])
    flags = ["two.csv", "--extension=mine.py", "--claims=-", "--format=json"]
    lines = forked.run("check", *flags, stdin=claims, cwd=example[0]).stdout.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["supported", "unchecked"]


@pytest.mark.parametrize("command", [["train"], ["evaluate"], ["caption", "two.csv"]])
def test_without_the_flag_the_run_is_refused_and_no_code_beside_it_runs(example, tmp_path, command):
    folder = shutil.copytree(example[0], tmp_path / "copy")
    for path in ("mine.py", "runs/mine/mine.py"):
        (folder / path).write_text("open('ran', 'w')")
    said = forked.run(*command, "--workdir=runs/mine", cwd=folder, status=2).stderr
    assert "the pattern 'accelerates'; the place 'first_half'" in said and "--extension" in said
    assert not (folder / "ran").exists()
    assert not any("mine.py" in path.read_text() for path in folder.glob("runs/mine/*.json"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(0.0, 0.5)", "(0.0, 0.4)", "'first_half' as 0 to 0.5, which is now 0 to 0.4"),
        ('VIEWS["curvature"] =', 'VIEWS["x"] = VIEWS["curvature"] =', "the module type 'bend' as"),
        ("(0.0, 0.5)", "(0, 50)", "must rise within 0 to 1"),
        ('english="in the first half",', "", "the place 'first_half' has no words in 'en'"),
        ('PLACES["first_half"]', 'PLACES["end"]', "'end' has a meaning already"),
        ('("slope", "curvature")', '("slope", "curve")', "there is no view 'curve'"),
        ("import numpy as np", "import numpy as", "--extension=mine.py: SyntaxError"),
    ],
)
def test_a_changed_or_faulty_extension_is_refused(example, tmp_path, old, new, message):
    (tmp_path / "mine.py").write_text((example[0] / "mine.py").read_text().replace(old, new))
    flags = ["--extension=mine.py", f"--workdir={example[0]}/runs/mine"]
    assert message in forked.run("evaluate", *flags, cwd=tmp_path, status=2).stderr
