"""Text on its way in and out: decoded, made safe to show, and written whole or not at all."""

import os
import re
import shutil
import unicodedata
import uuid
from pathlib import Path

import chardet

from narrative.errors import InputError

# Left free, the library takes short Windows-1252 files for other code pages.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")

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
    way_out = "name its encoding, as in --encoding=cp1250 or --encoding=shift_jis"
    taken = (
        encoding
        or chardet.detect(
            data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
        )["encoding"]
        or "utf-8"  # The library names none for ASCII with many colour codes.
    )
    try:
        text = data.decode(taken).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"cannot be read with --encoding={encoding}: {error}."
            if encoding
            else f"is not text in Unicode or Windows-1252. Save it as UTF-8, or {way_out}."
        ) from None
    warning = f"The text is read as Windows-1252 (cp1252). If its letters look wrong, {way_out}."
    return text, [warning] if taken == "cp1252" and not encoding else []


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
