"""A kind of claim is defined in one place, and the manual has it."""

import collections
import importlib
import pathlib
import pkgutil

import narrative.claims
from narrative.claims.claim import Claim

DOCS = pathlib.Path(__file__).parents[3] / "docs"


def classes_by_kind():
    found = collections.defaultdict(set)
    for module in pkgutil.walk_packages(narrative.claims.__path__, "narrative.claims."):
        for one in vars(importlib.import_module(module.name)).values():
            if isinstance(one, type) and issubclass(one, Claim) and "kind" in vars(one):
                found[one.kind].add(one)
    return found


def test_each_kind_names_one_class():
    kinds = classes_by_kind()
    assert {"gap", "rise", "burst", "habit", "wait"} <= kinds.keys()
    assert {kind: classes for kind, classes in kinds.items() if len(classes) > 1} == {}


def test_the_manual_has_each_kind():
    manual = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))
    assert [kind for kind in classes_by_kind() if f"`{kind}`" not in manual] == []
