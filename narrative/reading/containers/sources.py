"""From a path or a stream to bytes: unpacked, and for text, in UTF-8 with plain line ends."""

import codecs
import io
import os
import sys
import zlib
from typing import Any

from narrative.errors import InputError
from narrative.files import one_line
from narrative.reading.masking import masked_text
from narrative.reading.values import limits

_BLOCK = 1 << 22


def is_file(source: Any) -> bool:
    return isinstance(source, str | bytes | os.PathLike) or callable(getattr(source, "read", None))


def source_name(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else masked_text(one_line(os.fsdecode(source)))
    name = getattr(source, "name", None) if is_file(source) else None
    return masked_text(one_line(name)) if isinstance(name, str) else "the data"


def read_bytes(source: Any) -> bytes:
    """The content of a path, "-", an open file or bytes, gunzipped if need be."""
    try:
        if isinstance(source, bytes):
            data = source
        elif not isinstance(source, str | os.PathLike):
            data = _drain(source)
        elif source == "-":
            data = _drain(sys.stdin.buffer)
        else:
            with open(source, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                check_size(size)
                data = file.read() if size else _drain(file)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}. Check the path.") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"cannot be read: {error}.") from None
    return _gunzip(data) if data.startswith(b"\x1f\x8b") else data


def check_size(size: int, packed: int | None = None) -> None:
    if size > limits.MAX_BYTES:
        raise InputError(f"is over the limit of {limits.MAX_BYTES:,} bytes. Split it.")
    if packed is not None and size > max(
        limits.EXPANSION_GRACE_BYTES, packed * limits.MAX_EXPANSION
    ):
        raise InputError(
            f"unpacks to more than {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it yourself."
        )


def plain_lines(data: bytes) -> bytes:
    """UTF-8 text without a byte-order mark or NUL, and with \\n for every line end."""
    if not data.isascii():  # Files that were joined have a mark each.
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n")
    if b"\r" in data:
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.replace(b"\0", b" ")


def _drain(file: Any) -> bytes:
    whole = io.BytesIO()
    while block := file.read(_BLOCK):
        whole.write(block.encode(errors="replace") if isinstance(block, str) else block)
        check_size(whole.tell())
    return whole.getvalue()


def _gunzip(packed: bytes) -> bytes:
    import gzip

    stream, whole = io.BytesIO(packed), io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=stream) as file:
            while block := file.read(_BLOCK):
                whole.write(block)
                check_size(whole.tell(), stream.tell())
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file ({error}). Fetch it again.") from None
    return whole.getvalue()
