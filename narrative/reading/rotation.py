"""The files that a log has been rotated into."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

_MARK = r"[-._]\d[-\d_.T]*"  # as in app.log.1, app.log-20240305 and app.2024-03-05.log


def with_rotated(paths: Sequence[str], since: float) -> list[str]:
    """The paths that hold anything, after their rotated files that may hold unread lines.

    Those are each one's newest, and any that was written to `since` that time of the computer.
    """
    found: dict[str, str] = {}
    for path in paths:
        older = _rotated(Path(path))
        fresh = [one for one in older[:-1] if one.stat().st_mtime >= since] + older[-1:]
        # For a moment in a rotation, the file itself is not there.
        for one in [*map(str, fresh), *[path] * (not older or os.path.lexists(path))]:
            if not os.path.isfile(one) or os.path.getsize(one):
                found[os.path.realpath(one)] = one
    return list(found.values())


def _rotated(path: Path) -> list[Path]:
    """The oldest first."""
    if path.name in ("", "-") or not path.parent.is_dir():
        return []
    stem, suffix = re.escape(path.stem), re.escape(path.suffix)
    # A short number before the suffix may name another server, as in app-2.log.
    names = re.compile(
        rf"({stem}{suffix}{_MARK}|{stem}(?=.\d{{4}}){_MARK}{suffix})(\.(gz|bz2|xz|zst))?"
    )
    found = (one for one in path.parent.iterdir() if names.fullmatch(one.name) and one.is_file())
    return sorted(found, key=lambda one: one.stat().st_mtime)
