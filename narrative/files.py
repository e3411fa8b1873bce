"""Turning a file's bytes into text, and writing a file so that a failure loses nothing."""

import os
import shutil
import uuid
from pathlib import Path
from typing import Any

import charset_normalizer

from narrative.errors import InputError

_UNICODE = ("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
# Left free, the library takes short Windows-1252 files for Big5. Without "ascii", or with a lower
# threshold, it misreads or refuses logs with colour codes.
_DETECTION: dict[str, Any] = {"cp_isolation": [*_UNICODE, "cp1252"], "threshold": 10.0}


def decoded(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text in `data`, and a warning if it was taken to be in an encoding that is not Unicode.

    >>> decoded("été".encode("utf-16"))
    ('été', [])
    """
    if encoding is not None:
        try:
            return data.decode(encoding), []
        except (LookupError, ValueError) as error:
            raise InputError(f"cannot be read with --encoding={encoding}: {error}.") from None
    match = charset_normalizer.from_bytes(data, **_DETECTION).best()
    way_out = "name its encoding, as in --encoding=cp1250 or --encoding=shift_jis"
    if match is None:
        raise InputError(f"is not text in Unicode or Windows-1252. Save it as UTF-8, or {way_out}.")
    warning = f"The text is read as Windows-1252 (cp1252). If its letters look wrong, {way_out}."
    return str(match), [] if match.encoding in _UNICODE else [warning]


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replaces `path` with `content` (text as UTF-8), or leaves it as it was."""
    data = content.encode() if isinstance(content, str) else content
    given = Path(path)
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        given.write_bytes(data)
        return
    target = given.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from error
    finally:
        draft.unlink(missing_ok=True)
