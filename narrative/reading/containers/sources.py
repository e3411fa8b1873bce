"""From a path or a stream to bytes: unpacked, and for text, in UTF-8 with plain line ends."""

import codecs
import io
import os
import re
import sys
import zlib
from typing import Any

from narrative.errors import InputError
from narrative.reading.values import limits
from narrative.reading.values.table import quoted

_BLOCK = 1 << 22
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROLS = bytes([*range(1, 9), *range(14, 26), *range(28, 32)])
_UTF8_CHARACTER = re.compile(
    rb"([\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})"
)


def is_file(source: Any) -> bool:
    return isinstance(source, str | bytes | os.PathLike) or callable(getattr(source, "read", None))


def source_name(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else os.fsdecode(source)
    name = getattr(source, "name", None) if is_file(source) else None
    return name if isinstance(name, str) else "the data"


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


def to_utf8(data: bytes, encoding: str | None) -> bytes:
    """Text in UTF-8, without a byte-order mark or NUL, and with \\n for every line end."""
    chosen = encoding or _wide_encoding(data)
    if chosen:
        try:
            data = data.decode(chosen).encode()
        except LookupError:
            raise InputError(f"--encoding: there is no encoding {quoted(chosen)}.") from None
        except ValueError as error:
            raise InputError(
                f"is not valid {chosen} at byte {getattr(error, 'start', 0)}. Name its encoding "
                "with --encoding."
            ) from None
    head = data[:4096]
    if (len(head) - len(head.translate(None, _CONTROLS))) * 20 > len(head):
        raise InputError("is not text, nor a kind of file that can be read. Save it as CSV.")
    if not data.isascii():
        data = _repaired(data.removeprefix(codecs.BOM_UTF8))
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n")  # left by joining files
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


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) * 4 > len(head) and min(even, odd) * 20 < len(head):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _repaired(data: bytes) -> bytes:
    """UTF-8 as it is; anything else as Windows-1252, unless it looks like another script."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for start in range(0, len(data), _BLOCK):
            decoder.decode(data[start : start + _BLOCK], start + _BLOCK >= len(data))
        return data
    except UnicodeDecodeError:
        pass
    # A file edited on two systems holds both encodings, so valid UTF-8 is kept.
    pieces = _UTF8_CHARACTER.split(data)
    foreign = re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]", b" ".join(pieces[::2]))
    if foreign:
        line = data.count(b"\n", 0, data.find(foreign[0])) + 1
        raise InputError(
            f"line {line} is not UTF-8, UTF-16 or Windows-1252. Name the encoding, as in "
            "--encoding=cp1251 or --encoding=shift_jis."
        )
    pieces[::2] = [piece.decode("cp1252").encode() for piece in pieces[::2]]
    return b"".join(pieces)
