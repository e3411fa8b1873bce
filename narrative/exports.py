"""A package's public names, each imported on first use, so that a small job starts quickly."""

import contextlib
import importlib
import importlib.util
from collections.abc import Callable, Mapping
from typing import Any


def on_first_use(
    package: str, exports: Mapping[str, str], around: Callable[[], Any] = contextlib.nullcontext
) -> tuple[list[str], Callable[[str], Any], Callable[[], list[str]]]:
    """The `__all__`, `__getattr__` and `__dir__` of a package.

    `exports` has the names in each module, with spaces between them. Its own modules are under "".
    """
    homes = {name: module for module, names in exports.items() for name in names.split()}

    def get(name: str) -> Any:
        home = f"{package}.{homes.get(name) or name}"
        if name not in homes and not (name.isidentifier() and importlib.util.find_spec(home)):
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with around():
            module = importlib.import_module(home)
        return getattr(module, name) if homes.get(name) else module

    return sorted(homes), get, lambda: sorted({*vars(importlib.import_module(package)), *homes})
