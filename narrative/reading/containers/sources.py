"""From a path or a stream to bytes, unpacked and within the limits."""

import contextlib
import importlib
import io
import os
import sys
import zlib
from collections.abc import Iterator
from types import ModuleType
from typing import Any, Self

from narrative.errors import InputError, naming
from narrative.files import one_line
from narrative.reading.masking import masked_text
from narrative.reading.values import limits

_BLOCK = 1 << 22
# Modules, by the bytes with which their files begin. Some Pythons are built without the last two.
_PACKERS = {b"\x1f\x8b": "gzip", b"\xfd7zXZ\0": "lzma"}
_PACKERS |= {b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)}


def is_file(source: Any) -> bool:
    return isinstance(source, str | bytes | os.PathLike) or callable(getattr(source, "read", None))


def source_name(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if source == "-" else masked_text(one_line(os.fsdecode(source)))
    name = getattr(source, "name", None) if is_file(source) else None
    return masked_text(one_line(name)) if isinstance(name, str) else "the data"


def read_bytes(source: Any) -> bytes:
    """The content of a path, "-", an open file or bytes, unpacked if need be."""
    try:
        if isinstance(source, str | os.PathLike) and source != "-":
            with open(source, "rb") as file:
                check_size(size := os.fstat(file.fileno()).st_size)
                source = file.read() if size else _drain(file)
        elif not isinstance(source, bytes):
            source = _drain(sys.stdin.buffer if isinstance(source, str) else source)
        with _content(packed := io.BytesIO(source)) as content:
            return source if content is packed else _drain(content, packed)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}. Check the path.") from None
    except ValueError as error:
        raise InputError(f"cannot be read: {error}.") from None


@contextlib.contextmanager
def unpacked(path: str, offset: int = 0) -> Iterator[Any]:
    """A file that is open at that place in its content, for reading only a part of it."""
    with naming(source_name(path)), open(path, "rb") as file, _content(file) as content:
        content.seek(offset)
        yield content


@contextlib.contextmanager
def _content(file: Any) -> Iterator[Any]:
    start = file.read(max(map(len, _PACKERS)))
    file.seek(0)
    if not (name := next((_PACKERS[sign] for sign in _PACKERS if start.startswith(sign)), None)):
        yield file
        return
    packer = importlib.import_module(name)
    try:
        yield packer.open(file)
    except (OSError, EOFError, zlib.error, getattr(packer, "LZMAError", OSError)) as error:
        raise InputError(f"is a damaged {name} file ({error}). Fetch it again.") from None


def reusable(source: Any) -> Any:
    """Anything that can be read twice. A stream becomes its content, under its name."""
    if not is_file(source) or isinstance(source, bytes):
        return source
    if isinstance(source, str | os.PathLike) and source != "-" and os.path.isfile(source):
        return source
    with naming(name := source_name(source)):
        return NamedBytes(read_bytes(source)).called(name)


class NamedBytes(bytes):
    """A file's content, with its name for messages, and when it was `written` for a log's year."""

    def called(self, name: str, written: float | None = None) -> Self:
        self.name, self.written = name, written
        return self


def _drain(file: Any, packed: io.BytesIO | None = None) -> bytes:
    whole = io.BytesIO()
    while block := file.read(_BLOCK):
        whole.write(block.encode(errors="replace") if isinstance(block, str) else block)
        check_size(whole.tell(), packed.tell() if packed else 0)
    return whole.getvalue()


def check_size(size: int, packed: int = 0) -> None:
    if size > limits.MAX_BYTES:
        raise InputError(f"is over the limit of {limits.MAX_BYTES:,} bytes. Split it.")
    if packed and size > max(limits.EXPANSION_GRACE_BYTES, packed * limits.MAX_EXPANSION):
        raise InputError(
            f"unpacks to more than {limits.MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, unpack it yourself."
        )


def check_cells(count: int) -> None:
    if count > limits.MAX_CELLS:
        raise InputError("has more cells than the limit allows. Split it.")


def extra(module: str, name: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        command = f"pip install 'truce-jax[{name}]'"
        raise InputError(f"reading {name} needs an extra. Run: {command}") from None
