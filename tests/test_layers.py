"""The direction of imports, as docs/architecture.md states it."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
BELOW = {
    "model": set(),
    "data": {"model"},
    "storage": {"model", "data"},
    "evaluation": {"model", "data", "storage"},
    "captioning": {"model", "data", "storage"},
    # Validation scores overlap, and a run can start from the bundled model.
    "training": {"model", "data", "storage", "evaluation", "captioning"},
    "reports": {"model", "data", "storage", "evaluation", "captioning"},
}
LAYERS = {*BELOW, "cli"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def own_imports(path):
    return [name.split(".")[1:] for name in imports(path) if name.startswith("truce_jax.")]


def test_imports_point_one_way():
    wrong = [
        (path.name, name)
        for layer, allowed in BELOW.items()
        for path in (ROOT / "truce_jax" / layer).rglob("*.py")
        for name in own_imports(path)
        if name[0] in LAYERS - allowed - {layer}
    ]
    assert wrong == []


def test_the_judge_and_the_models_know_nothing_of_each_other():
    judge = {"judge", "checks", "claims"}
    for module in judge:
        used = own_imports(ROOT / "truce_jax" / "evaluation" / f"{module}.py")
        assert all(name[0] == "evaluation" and name[1] in judge for name in used)
    for path in (ROOT / "truce_jax" / "training").glob("*.py"):
        assert not [n for n in own_imports(path) if n[0] == "evaluation" and n[1] in judge]
