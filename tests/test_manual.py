"""Every import, Python name, flag, setting, file and link that the manual shows exists."""

import doctest
import functools
import pkgutil
import re
import subprocess
import sys
from pathlib import Path

import pytest

import narrative
import truce_jax
from truce_jax.storage import configs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGE = r"(?:narrative|truce_jax)"
FLAG = r"(?<![\w-])--([a-z]\w*)"
OTHER_PROGRAMS_FLAGS = {"password"}
SCRIPTS = dict(re.findall(r"(truce-\w+) = \S+:(\w+)", (ROOT / "setup.cfg").read_text()))

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text("utf-8").replace("\\\n", " ")


def exists(name):
    """A dataclass's field is no attribute of its class, so annotations count too."""
    owner, _, last = name.rpartition(".")
    try:
        return last in getattr(pkgutil.resolve_name(owner), "__annotations__", ()) or (
            pkgutil.resolve_name(name) is not None
        )
    except (ImportError, AttributeError):
        return False


@functools.cache
def flags_of(command):
    program = [sys.executable, "-m", f"truce_jax.cli.{SCRIPTS[command]}", "--help"]
    listed = subprocess.run(program, capture_output=True, text=True, check=True).stdout
    defined = re.findall(r"^  (?:-\w,)?--(\[no\])?(\w+)[:,]", listed, re.MULTILINE)
    return {"help", *(name for _, name in defined), *(f"no{name}" for no, name in defined if no)}


@functools.cache
def flags_of_launchers():
    sources = [*(ROOT / "launch").rglob("*.py"), *(ROOT / "tests/trials").glob("*.py")]
    code = "".join(path.read_text("utf-8") for path in sources)
    names = re.findall(r'(?:add_argument\(\s*"--|DEFINE_\w+\(\s*")(\w+)', code)
    return {*names, *(f"no{name}" for name in names)}


@each_page
def test_its_imports_and_python_names_exist(page):
    text = text_of(page)
    names = set(re.findall(rf"(?<![\w/.]){PACKAGE}(?:\.\w+)+", text))
    for module, listed in re.findall(rf"from ({PACKAGE}\S*) import ([\w, ]+)", text):
        names |= {f"{module}.{name.split()[0]}" for name in listed.split(",")}
    for package in (narrative, truce_jax):
        classes = "|".join(name for name in package.__all__ if name[0].isupper())
        members = re.findall(rf"\b(?:{classes})\.[a-z]\w+", text)
        names |= {f"{package.__name__}.{member}" for member in members}
    assert sorted(name for name in names if not exists(name)) == []


@each_page
def test_its_flags_exist(page):
    text = text_of(page)
    unknown = {
        f"{command} --{flag}"
        for command, rest in re.findall(rf"({'|'.join(SCRIPTS)}) ((?:\\\||[^`|\n])*)", text)
        for flag in re.findall(FLAG, rest)
        if flag not in flags_of(command)
    }
    anywhere = flags_of_launchers().union(OTHER_PROGRAMS_FLAGS, *map(flags_of, SCRIPTS))
    unknown |= {f"--{flag}" for flag in re.findall(f"`{FLAG}", text) if flag not in anywhere}
    assert sorted(unknown) == []


@each_page
def test_its_configs_and_their_keys_exist(page):
    text = text_of(page)
    assert set(re.findall(r"--config=([a-z_]+)(?![\w./])", text)) <= set(configs.config_names())
    keys = configs.flatten(configs.load_config("stock"))
    assert set(re.findall(r"--config\.([a-z][\w.]+)=", text)) <= set(keys)


@each_page
def test_the_files_that_it_names_exist(page):
    paths = re.findall(rf"(?<![\w/])(?:{PACKAGE}|launch|tests|configs)/[\w/.]*[\w/]", text_of(page))
    assert sorted(path for path in paths if not (ROOT / path).exists()) == []


def anchors_of(page):
    prose = re.sub(r"```.*?```", "", text_of(page), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text_of(page)):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_index_lists_every_page():
    index = text_of(ROOT / "docs" / "README.md")
    assert [page.name for page in PAGES if f"{page.name})" not in index] == []


@pytest.mark.parametrize("name", ["agents.md", "architecture.md", "checking.md", "reports.md"])
def test_its_example_runs(name):
    found = doctest.testfile(str(ROOT / "docs" / name), False, encoding="utf-8")
    assert found.attempted and not found.failed
