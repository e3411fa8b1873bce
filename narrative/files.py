"""Text on its way in and out: decoded, made safe to show, and written whole or not at all."""

import os
import re
import shutil
import unicodedata
import uuid
from pathlib import Path
from typing import Any

import charset_normalizer

from narrative.errors import InputError

_UNICODE = ("ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32")
# Left free, the library takes short Windows-1252 files for Big5. Without "ascii", or with a lower
# threshold, it misreads or refuses logs with colour codes.
_DETECTION: dict[str, Any] = {"cp_isolation": [*_UNICODE, "cp1252"], "threshold": 10.0}


_COLOUR_OR_LINK = r"\x1b\[[0-9;:?]*[A-Za-z]|\x1b\][^\x07\x1b\n<]*(?:\x07|\x1b\\)"
_UNSEEN = r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"  # most set a direction
_REMOVED = re.compile(f"{_COLOUR_OR_LINK}|{_UNSEEN}")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOT_UNICODE = re.compile(r"[\ud800-\udfff]")  # the bytes of a file name that is not UTF-8

drafts: set[Path] = set()  # those being written, for a binary to remove if it is interrupted


def decoded(data: bytes, encoding: str | None = None) -> tuple[str, list[str]]:
    """The text in `data`, and a warning if it was taken to be in an encoding that is not Unicode.

    >>> decoded("été".encode("utf-16"))
    ('été', [])
    """
    text, warnings = in_utf8(data, encoding)
    return text.decode("utf-8-sig"), warnings


def in_utf8(data: bytes, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """As `decoded`, but in bytes, so that a large file that is UTF-8 already is not copied."""
    if encoding is not None:
        try:
            return data.decode(encoding).encode(), []
        except (LookupError, ValueError) as error:
            raise InputError(f"cannot be read with --encoding={encoding}: {error}.") from None
    match = charset_normalizer.from_bytes(data, **_DETECTION).best()
    way_out = "name its encoding, as in --encoding=cp1250 or --encoding=shift_jis"
    if match is None:
        raise InputError(f"is not text in Unicode or Windows-1252. Save it as UTF-8, or {way_out}.")
    warning = f"The text is read as Windows-1252 (cp1252). If its letters look wrong, {way_out}."
    text = data if match.encoding in ("ascii", "utf_8") else str(match).encode()
    return text, [] if match.encoding in _UNICODE else [warning]


def printable(text: str) -> str:
    """Text that is safe to show. Its tabs and line ends are kept.

    >>> printable("\\x1b[31mred\\x1b[0m \\u202eflag")
    'red flag'
    """
    return _NOT_UNICODE.sub("\ufffd", _CONTROL.sub(" ", _REMOVED.sub("", text)))


def one_line(name: str) -> str:
    """A printable name on one line, with its accents in one Unicode form."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name)
    return name if name.isprintable() else " ".join(printable(name).split())


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replaces `path` with `content` (text as UTF-8), or leaves it as it was."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    given = Path(path)
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        given.write_bytes(data)
        return
    target = given.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    drafts.add(draft)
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
        drafts.discard(draft)
