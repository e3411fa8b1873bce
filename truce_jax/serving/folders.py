"""The files that an agent may read, and what has been read of them."""

import functools
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from narrative.errors import InputError, naming
from narrative.reading.containers.sources import NamedBytes, read_bytes

# These are judgements: room for a conversation about several files, on a laptop.
MOST_READINGS, MOST_BYTES = 24, 256_000_000
T = TypeVar("T")


class File:
    """A file as it was when it was first asked about."""

    def __init__(self, path: Path, name: str) -> None:
        status = path.stat()
        self.path, self.name, self.status = path, name, status
        self.stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    @functools.cached_property
    def content(self) -> NamedBytes:
        with naming(self.name), open(self.path, "rb") as file:
            if not os.path.samestat(os.fstat(file.fileno()), self.status):
                raise InputError("was replaced while it was being opened. Ask again.")
            return NamedBytes(read_bytes(file)).called(self.name, self.status.st_mtime)


Source = File | NamedBytes


def content_of(source: Source) -> NamedBytes:
    return source.content if isinstance(source, File) else source


class Folders:
    def __init__(self, names: Sequence[str]) -> None:
        self.roots = [Path(os.path.realpath(os.path.expanduser(name))) for name in names]
        for name, root in zip(names, self.roots, strict=True):
            if not name or not root.is_dir():
                raise InputError(f"{name!r} is not a folder. Name folders that agents may read.")
        self._kept: dict[tuple[tuple[File, ...], Any, str], Any] = {}  # the last used is last

    def resolved(self, name: str) -> Path:
        """What lies outside gets the same refusal as what does not exist."""
        paths = (Path(os.path.realpath(root / name.replace("\0", "?"))) for root in self.roots)
        found = list(dict.fromkeys(filter(self._allows, paths)))
        if len(found) > 1:
            raise InputError(f"{name!r} is in several folders. Give one of: {_listed(found)}.")
        if not found:
            raise InputError(
                f"There is no {name!r} that may be read. Give one file inside "
                f"{_listed(self.roots)}, which is not hidden and is no link to another place. "
                "The inspect tool lists a folder."
            )
        return found[0]

    def entries(self, folder: Path) -> list[Path]:
        """The newest first."""
        found = (one for one in folder.iterdir() if self._allows(Path(os.path.realpath(one))))
        return sorted(found, key=lambda one: (-one.stat().st_mtime, one))

    def name_of(self, path: Path) -> str:
        return str(path.relative_to(self.roots[0]) if len(self.roots) == 1 else path)

    def file(self, name: str) -> File:
        if (path := self.resolved(name)).is_dir():
            raise InputError(f"{name!r} is a folder. Name a file: the inspect tool lists them.")
        file = File(path, self.name_of(path))
        for known in (one for one in self._files() if one.path == path):
            if known.stamp == file.stamp:
                return known
            self._kept = {key: one for key, one in self._kept.items() if known not in key[0]}
        self._keep(((file,), None, ""), None)  # Its content stays even if a reader refuses it.
        return file

    def read(self, reader: Callable[..., T], files: Sequence[Source], **options: Any) -> T:
        """What `reader` gives for one file, or for a list of several. Inline data is not kept."""
        named = tuple(one for one in files if isinstance(one, File))
        key, is_inline = (named, reader, repr(options)), len(named) < len(files)
        if key in self._kept and not is_inline:
            found = self._kept.pop(key)
        else:
            contents = list(map(content_of, files))
            found = reader(contents if files[1:] else contents[0], **options)
        if not is_inline:
            self._keep(key, found)
        return found

    def _keep(self, key: Any, value: Any) -> None:
        def bytes_of_others() -> int:
            return sum(len(vars(one).get("content", b"")) for one in self._files() - {*key[0]})

        self._kept[key] = value
        while len(self._kept) > MOST_READINGS or bytes_of_others() > MOST_BYTES:
            del self._kept[next(iter(self._kept))]

    def _files(self) -> set[File]:
        return {file for files, _, _ in self._kept for file in files}

    def _allows(self, path: Path) -> bool:
        """Hidden files, such as `.pgpass`, hold secrets in forms that masking cannot know."""
        inside = (path.relative_to(root).parts for root in self.roots if path.is_relative_to(root))
        visible = any(not any(part.startswith(".") for part in parts) for parts in inside)
        # After a loop of links, `realpath` leaves the rest of a path unresolved.
        linkless = os.path.realpath(path) == str(path)
        return visible and linkless and (os.path.isfile(path) or os.path.isdir(path))


def _listed(paths: Sequence[Path]) -> str:
    return " or ".join(repr(str(one)) for one in paths)
