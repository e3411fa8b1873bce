"""The direction of imports and the size of folders, as docs/architecture.md states them."""

import ast
import functools
import graphlib
import re
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each folder imports only from those before it.
ORDERS = {
    "narrative": "examples data analysis reading language domains history mining claims noticing "
    "planning writing showing telling",
    "narrative.reading": "masking values tables containers series logs text_logs",
    "truce_jax": "configs series claims model data storage evaluation captioning transactions "
    "checking training reports serving cli",
}
OPEN_FILES = {"chardet", "openpyxl", "pyarrow"}


def is_module(name):
    path = ROOT.joinpath(*name.split("."))
    return path.is_dir() or path.with_suffix(".py").is_file()


@functools.cache
def imports():
    """For each source file, by its dotted path, the modules that it imports, however late."""
    found = {}
    for path in [*(ROOT / "narrative").rglob("*.py"), *(ROOT / "truce_jax").rglob("*.py")]:
        used = found[".".join(path.relative_to(ROOT).with_suffix("").parts)] = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                used.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names = (f"{node.module}.{alias.name}" for alias in node.names)
                used.update(name if is_module(name) else node.module for name in names)
    return found


def edges(source, target=""):
    return [
        (module, name)
        for module, used in imports().items()
        for name in used
        if module.startswith(source) and name.startswith(target)
    ]


def folder_of(module):
    """A file at the top of `narrative` counts as a folder of its own."""
    if module.count(".") == 1 and module.startswith("narrative"):
        return module
    return module if ROOT.joinpath(*module.split(".")).is_dir() else module.rpartition(".")[0]


@pytest.mark.parametrize("package", ORDERS)
def test_imports_point_one_way(package):
    order, depth = ORDERS[package].split(), package.count(".") + 1
    folders = {path.parent.name for path in ROOT.glob(f"{package.replace('.', '/')}/*/*.py")}
    assert folders <= set(order)
    wrong = []
    for module, name in edges(f"{package}.", f"{package}."):
        own, other = module.split(".")[depth], name.split(".")[depth]
        if {own, other} <= folders and order.index(other) > order.index(own):
            wrong.append((module, name))
    assert wrong == []


def test_no_folders_import_each_other():
    """The two top `__init__` files gather the exports, so they stand above everything."""
    graph = graphlib.TopologicalSorter()
    for module, name in edges(""):
        if is_module(name) and module.split(".")[1] != "__init__":
            own, other = folder_of(module), name if name in ORDERS else folder_of(name)
            if own != other:
                graph.add(own, other)
    graph.prepare()


def test_folders_stay_small():
    sizes = dict.fromkeys(map(folder_of, imports()), 0)
    for module in imports():
        sizes[folder_of(module)] += 1
    assert len(list((ROOT / "narrative").glob("*.py"))) <= 8
    assert {folder: size for folder, size in sizes.items() if size > 22} == {}


def test_narrative_needs_only_numpy_and_libraries_that_open_files():
    used = {name.split(".")[0] for _, name in edges("narrative.")}
    assert used - set(sys.stdlib_module_names) - OPEN_FILES == {"narrative", "numpy"}


def test_the_judge_and_the_models_know_nothing_of_each_other():
    judge = {f"truce_jax.evaluation.{name}" for name in ("judge", "checks", "claims")}
    for module in judge:
        assert {name for name in imports()[module] if name.startswith("truce_jax")} <= judge
    for folder in ("training", "captioning"):
        assert not judge & {name for _, name in edges(f"truce_jax.{folder}.")}


def test_only_the_tests_of_launch_import_from_it():
    importers = {
        path.relative_to(ROOT).parts[1]
        for path in (ROOT / "tests").rglob("*.py")
        if re.search(r"^\s*(from|import) launch\b", path.read_text("utf-8"), re.MULTILINE)
    }
    assert importers == {"launch_tests"}
