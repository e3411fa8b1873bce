"""Patterns, places and module types from outside the package, and which of them a run needs.

A work directory only describes them. Their code runs when the user names its file, and never else.
"""

import runpy
from collections.abc import Mapping
from typing import Any

from narrative.errors import InputError
from truce_jax.claims import PATTERNS, PLACES, added_names, all_claims
from truce_jax.model.views import MODULE_TYPES, VIEWS

_TABLES: tuple[dict[str, Any], ...] = (PATTERNS, PLACES, VIEWS, MODULE_TYPES)


def load(path: str) -> None:
    """Runs a file that adds to the tables."""
    before = [dict(table) for table in _TABLES]
    try:
        runpy.run_path(path)
        pairs = list(zip(before, _TABLES, strict=True))
        if changed := [name for old, new in pairs for name in old if new.get(name) != old[name]]:
            raise ValueError(f"{changed[0]!r} has a meaning already: choose another name")
        if all(old == new for old, new in pairs):
            raise ValueError("it adds nothing to PATTERNS, PLACES, VIEWS or MODULE_TYPES")
        if unknown := {view for views in MODULE_TYPES.values() for view in views} - set(VIEWS):
            raise ValueError(f"there is no view {min(unknown)!r}")
        for claim in all_claims():  # Each needs a known place, and words.
            claim.words()
    except Exception as error:  # The file is the user's code, and can fail in any way.
        raise InputError(f"--extension={path}: {type(error).__name__}: {error}") from error


def described(model: Any) -> dict[str, str]:
    """What the names in a config's `model` now mean, as far as that can be told without code."""
    types = [kind for kind in model.get("module_types", ()) if kind in MODULE_TYPES]
    found = {
        f"the module type {kind!r}": ", ".join(
            f"{view} (view {number})"
            for number, view in enumerate(VIEWS)
            if view in MODULE_TYPES[kind]
        )
        for kind in types
    }
    for name in added_names():
        if name in PATTERNS and name in model.get("patterns", ()):
            found[f"the pattern {name!r}"] = ", ".join(PATTERNS[name].places)
        if name in PLACES and name in model.get("locates", ()):
            found[f"the place {name!r}"] = "{:g} to {:g}".format(*PLACES[name].stretch)
    return found


def require(model: Any, recorded: Mapping[str, str], source: object) -> None:
    """Refuses a run unless each name means what it did in training."""
    now = described(model)
    if faults := [
        f"{name} as {then}, which is now {now[name]}" if name in now else name
        for name, then in recorded.items()
        if now.get(name) != then
    ]:
        raise InputError(
            f"{source}: this run needs an extension. It was trained with {'; '.join(faults)}. Give "
            "the same --extension=FILE as in training. In Python, import that file first."
        )
