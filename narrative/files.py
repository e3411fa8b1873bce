"""Text on its way in and out: decoded, made safe to show, and written whole or not at all."""

import contextlib
import os
import re
import stat
import unicodedata
import uuid
from collections.abc import Iterable
from pathlib import Path

import chardet
import numpy as np

from narrative.errors import InputError

# Left free, the library takes short Windows-1252 files for other code pages.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_SAMPLE = 16  # bytes on each side; a multiple of 4, so that no letter of UTF-32 is split

_COLOUR_OR_LINK = r"\x1b\[[0-9;:?]*[A-Za-z]|\x1b\][^\x07\x1b\n<]*(?:\x07|\x1b\\)"
_UNSEEN = r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]"  # most set a direction
_REMOVED = re.compile(f"{_COLOUR_OR_LINK}|{_UNSEEN}")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_NOT_UNICODE = re.compile(r"[\ud800-\udfff]")  # the bytes of a file name that is not UTF-8

PRIVATE = stat.S_IRWXU  # the most permissions of a file that only its owner may open
drafts: set[Path] = set()  # those being written, for a binary to remove if it is interrupted


def decoded(
    data: bytes, encoding: str | None = None, *, strict: bool = False
) -> tuple[bytes, list[str]]:
    """Any file's text as valid UTF-8 without a byte-order mark, and warnings if it may be wrong.

    If `strict`, only text that was found to be Unicode may have damaged bytes.

    >>> decoded("été".encode("utf-16")) == ("été".encode(), [])
    True
    >>> decoded("été ".encode() * 20 + b"caf\\xe9")[0].decode()[-8:]
    'été caf\ufffd'
    """
    sample = _telling_sample(data)
    if not encoding and data.isascii() and b"\0" not in sample:
        return data, []  # It is UTF-8 already, and a large log is not copied.
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    taken = encoding or found or "utf-8"  # The library names none for text with many colour codes.
    way_out = "name its encoding, as in --encoding=cp1250 or --encoding=shift_jis"
    errors = "strict" if strict and not (encoding or found or "").startswith("utf") else "replace"
    try:
        text = data.decode(taken, errors).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise InputError(
            f"cannot be read with --encoding={encoding}: {error}."
            if encoding
            else f"is not text in Unicode or Windows-1252. Save it as UTF-8, or {way_out}."
        ) from None
    advice = f"If its letters look wrong, {way_out}."
    warnings = []
    if taken == "cp1252" and not encoding:
        warnings.append(f"The text is read as Windows-1252 (cp1252). {advice}")
    if "\ufffd" in text and text.count("\ufffd") > data.count("\ufffd".encode()):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        warnings.append(
            f"Some bytes are not {taken.upper()} (the first at line {line}), and are shown as "
            f"\ufffd. {advice}"
        )
    return text.encode(errors="replace"), warnings


def _telling_sample(data: bytes) -> bytes:
    """The place of the first two bytes in a row beyond ASCII, or else of the first one.

    Shown the whole file, the library would rule out UTF-8 for one damaged byte anywhere in it.
    """
    first = 0
    if not data.isascii():
        beyond = np.frombuffer(data, np.int8) < 0
        pairs = beyond[:-1] & beyond[1:]
        first = int((pairs if pairs.any() else beyond).argmax())
    start = max(first // _SAMPLE - 1, 0) * _SAMPLE
    return data[start : start + 3 * _SAMPLE]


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


def write_atomically(
    path: str | os.PathLike[str], content: str | bytes, *, most: int = 0o777
) -> None:
    """Replaces `path` with `content` (text as UTF-8), or leaves it as it was.

    The file keeps its permissions, or gets the usual ones, but never any beyond `most`.
    """
    data = content.encode(errors="replace") if isinstance(content, str) else content
    given = Path(path)
    if given.exists() and not given.is_file():  # A pipe or a device cannot be replaced.
        given.write_bytes(data)
        return
    target = given.resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    drafts.add(draft)
    try:
        mode = (target.stat().st_mode if target.exists() else 0o666) & most
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(mode)  # which the umask may have narrowed
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(given)) from error
    finally:
        draft.unlink(missing_ok=True)
        drafts.discard(draft)


def most_permissions(path: str, inputs: Iterable[str | int]) -> int:
    """The widest permissions that let nobody read `path` who cannot read all of `inputs`.

    An input is a path or a descriptor. A pipe is private, as nothing shows where it came from.
    """
    most = 0o777
    for one in inputs:
        with contextlib.suppress(OSError):  # such as the name of a bundled domain
            source = os.stat(one)
            if not source.st_mode & stat.S_IRGRP:
                most &= PRIVATE
            elif not source.st_mode & stat.S_IROTH:
                most &= PRIVATE | (stat.S_IRWXG if _groups_for(path) == {source.st_gid} else 0)
    return most


def _groups_for(path: str) -> set[int]:
    """A new file joins the group of its maker or of its folder, according to the system."""
    folder = Path(path).resolve().parent
    return {os.getegid(), folder.stat().st_gid if folder.is_dir() else -1}
