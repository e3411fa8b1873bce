"""The project installed away from the checkout, from a wheel and from a git URL."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.truce_jax_tests.training import tiny

ROOT = Path(__file__).parents[2]
PACKAGES = {"truce_jax": "truce_jax", "narrative": "narrative", "configs": "truce_jax/configs"}
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check")
# Without the tests' quick compiling, so that one test trains as users do.
NOT_A_USERS = ("PYTHONPATH", "GIT_", "JAX_", "XLA_FLAGS")


def run(*command, cwd):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(NOT_A_USERS)}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("source")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message=Test"]):
        run("git", *author, *arguments, cwd=folder)
    return folder


def install(requirement, folder):
    """A new environment that borrows this one's libraries, but not its editable truce-jax."""
    venv.create(folder / "venv", symlinks=True)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    tools = folder / "venv" / "bin"
    pip = (tools / "python", "-m", "pip")
    run(*pip, "install", *OFFLINE, "--ignore-installed", requirement, cwd=folder)
    where = "import truce_jax.configs as configs; print(configs.__file__)"
    assert run(tools / "python", "-c", where, cwd=folder).startswith(str(packages))
    return tools


def test_the_wheel_holds_every_file_and_its_binaries_work(source, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, source, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"{package}/{path.relative_to(source / name).as_posix()}"
        for name, package in PACKAGES.items()
        for path in (source / name).rglob("*")
        if path.is_file() and not path.name.startswith(".")
    }

    tools = install(wheel, tmp_path)
    run(tools / "truce-train", *tiny.flags("run"), cwd=tmp_path)
    run(tools / "truce-eval", "--workdir=run", "--split=validation", cwd=tmp_path)
    assert (tmp_path / "run/eval/validation/predictions.jsonl").read_text().count("\n") == 4
    (tmp_path / "log.csv").write_text("time,event\n2024-01-01 08:00,Breakfast\n")
    assert (
        "breakfast" in run(tools / "truce-narrate", "log.csv", "--domain=adl", cwd=tmp_path).lower()
    )
    assert "Model Context Protocol" in run(tools / "truce-mcp", "--help", cwd=tmp_path)


def test_an_install_from_a_git_url_has_the_configs_and_the_bundled_model(source, tmp_path):
    tools = install(f"git+{source.as_uri()}", tmp_path)
    config = run(tools / "truce-train", "--config=stock_paper", "--print_config", cwd=tmp_path)
    assert json.loads(config)["data"]["sources"] == ["stock"]
    (tmp_path / "line.csv").write_text("value\n" + "".join(f"{n}\n" for n in range(20)))
    caption = json.loads(run(tools / "truce-caption", "line.csv", "--format=json", cwd=tmp_path))
    assert caption["captions"][0]["pattern"] == "increase"
