"""The folder for what can be made again: downloads, prepared data sets and compiled code."""

import glob
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

_UNREADABLE = "Error reading persistent compilation cache entry for '(.+?)'"


def cache_directory() -> Path:
    """`TRUCE_CACHE_DIR`, or else `truce-jax` in the user's cache. It may not exist yet."""
    if chosen := os.environ.get("TRUCE_CACHE_DIR"):
        return Path(chosen).expanduser().absolute()
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(base).absolute() / "truce-jax"


def writable_cache(name: str) -> Path | None:
    """A folder in the cache, made if need be, or None where the cache cannot be written."""
    folder = cache_directory() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def enable_compilation_cache() -> None:
    """Keeps compiled functions between runs. Call it before the first compile.

    JAX has one cache for the whole process, so only binaries call this, never the library. A
    cache that the user has set up through JAX's own options is left as it is.
    """
    jax = sys.modules.get("jax")  # A small job never imports it. If one does, it reads `environ`.
    options = jax.config.values if jax else {k.lower(): v for k, v in os.environ.items()}
    if not options.get("jax_compilation_cache_dir") and (folder := writable_cache("compiled")):
        # JAX skips compiles under a second, and most of ours are many small ones.
        ours = {"compilation_cache_dir": str(folder), "persistent_cache_min_compile_time_secs": 0}
        for name, value in ours.items():
            if jax:
                jax.config.update(f"jax_{name}", value)
            else:
                os.environ[f"JAX_{name.upper()}"] = str(value)
        _drop_entries_when_unreadable(folder)


def _drop_entries_when_unreadable(folder: Path) -> None:
    """JAX warns of a damaged entry and compiles again, but never writes over a file.

    Its warning names only the function, so all that function's entries go.
    """
    show = warnings.showwarning

    def drop_or_show(message: Warning | str, *place: Any, **keywords: Any) -> None:
        if unreadable := re.match(_UNREADABLE, str(message)):
            for entry in folder.glob(f"{glob.escape(unreadable[1])}-*"):
                entry.unlink(missing_ok=True)
        else:
            show(message, *place, **keywords)

    warnings.filterwarnings("always", _UNREADABLE)
    warnings.showwarning = drop_or_show
