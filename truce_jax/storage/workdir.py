"""The work directory: all that one run of training leaves, with no path to the outside."""

import contextlib
import fcntl
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from narrative.errors import InputError
from narrative.files import most_permissions, write_atomically
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.storage import configs, extensions, formats, story_weights
from truce_jax.storage.checkpoints import Checkpoints, Progress

FORMAT = 1
_MANIFEST, _CONFIG, _VOCABULARY = "workdir.json", "config.json", "vocabulary.json"
_CHECKPOINTS, _LOCK = "checkpoints", ".lock"
_ALWAYS_STORED = {"seed", "model.kind", "data.path"}
_WAY_OUT = "Restore it from a copy, or train again in a new work directory."


def find_runs(folder: str) -> list[str]:
    """The work directories at any depth in `folder`, damaged ones too. If none, `folder` itself."""
    found, seen = [], set()
    for path, inner, files in os.walk(os.path.expanduser(folder), followlinks=True):
        is_new = (real := os.path.realpath(path)) not in seen
        seen.add(real)
        is_run = _MANIFEST in files or (_CONFIG in files and _VOCABULARY in files)
        found += [path] if is_run and is_new else []
        inner[:] = sorted(inner, key=_numbers_padded) if is_new and not is_run else []
    return found or [folder]


def _numbers_padded(name: str) -> str:
    """Sorts seed_10 after seed_9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def split_step(path: str | os.PathLike[str]) -> tuple[str, int | None]:
    """The work directory and the step, if `path` is a checkpoint's folder. Else `path` and None."""
    folder = Path(path)
    named_so = folder.parent.name == _CHECKPOINTS and folder.name.isdecimal()
    if named_so and not (folder.expanduser() / _MANIFEST).exists():
        return str(folder.parents[1]), int(folder.name)
    return str(path), None


class WorkDirectory:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.checkpoints = Checkpoints(self.path / _CHECKPOINTS)
        self.metrics_path = self.path / "metrics.jsonl"
        self.tensorboard_path = self.path / "tensorboard"
        self.evaluation_path = self.path / "eval"
        self._data_path = self.path / "own_data"

    def exists(self) -> bool:
        """Whether a run has been set up here. The config is the last file that `create` writes."""
        if not (self.path / _MANIFEST).exists():
            return False
        return (self.path / _CONFIG).exists() or bool(self.checkpoints.steps())

    def config(self) -> ConfigDict:
        """The config of a run that trains captions."""
        config = self.any_config()
        if configs.is_story(config) and not (self.path / story_weights.NAME).exists():
            raise InputError(
                f"{self.path}: this run of --config=story has no {story_weights.NAME}, which its "
                f"first epoch writes. Run truce-train --workdir={self.path} to resume it."
            )
        if configs.is_story(config):
            raise InputError(
                f"{self.path}: this is a run of --config=story. Its model finds phases and writes "
                f"no captions. Its validation loss is in {self.metrics_path.name}, and "
                f"truce-caption --workdir={self.path} uses it for the summary."
            )
        return config

    def any_config(self) -> ConfigDict:
        """The run's config, with defaults for newer keys. `data.path` names the copy here."""
        manifest = self._manifest()
        settings = configs.flatten(self._read(_CONFIG, dict))
        with formats.reading(self.path / _CONFIG, _WAY_OUT):
            if not configs.is_story(settings) and not settings.keys() >= _ALWAYS_STORED:
                raise ValueError("settings are missing")
        if original := settings.get("data.path"):
            settings["data.path"] = str(self._data_path / Path(original).name)
        config = configs.with_defaults(settings, self.path)
        with formats.reading(self.path / _MANIFEST, _WAY_OUT):
            extensions.require(config.model, manifest.get("needs", {}), self.path)
        return config

    def vocabulary(self) -> Vocabulary:
        return Vocabulary(tuple(self._read(_VOCABULARY, list)))

    def check_same_data(self, fingerprint: str, path: str) -> None:
        if fingerprint != self._manifest().get("data_sha256", ""):
            raise InputError(
                f"{self.path}: this run began on other data than {path or 'the config'} now gives. "
                "Choose another --workdir."
            )

    def progress(self) -> Progress | None:
        """How far training has come, or None without a whole checkpoint."""
        return self.checkpoints.newest_whole()[0]

    def create(
        self, config: ConfigDict, vocabulary: Vocabulary | None = None, data_fingerprint: str = ""
    ) -> None:
        """What holds a user's series or words is no more readable than their file."""
        original = Path(config.data.path).expanduser() if config.data.get("path") else None
        most = most_permissions(str(self._data_path), [str(original)] if original else [])
        needs = extensions.described(config.model)
        self._write(_MANIFEST, {"format": FORMAT, "data_sha256": data_fingerprint, "needs": needs})
        if vocabulary is not None:
            self._write(_VOCABULARY, vocabulary.words, most)
        if original:
            for folder in (self._data_path, self.checkpoints.folder, self.evaluation_path):
                folder.mkdir(most, exist_ok=True)
            write_atomically(self._data_path / original.name, original.read_bytes(), most=most)
        self._write(_CONFIG, config.to_dict())

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Keeps other trainers out. The system releases the lock however this process ends.

        If no run is set up meanwhile, as when its data is refused, nothing is left behind.
        """
        self._refuse_foreign_files()
        made = [folder for folder in (self.path, *self.path.parents) if not folder.exists()]
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / _LOCK).open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(
                    f"{self.path}: another truce-train is using this work directory. "
                    "Wait for it to end, or choose another --workdir."
                ) from None
            try:
                yield
            finally:
                if not (self.path / _MANIFEST).exists():
                    with contextlib.suppress(OSError):  # Another run may be using a parent by now.
                        (self.path / _LOCK).unlink()
                        for folder in made:
                            folder.rmdir()

    def _refuse_foreign_files(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path}: this is a file. Give --workdir a folder.")
        folders = (self.checkpoints.folder, self.tensorboard_path, self._data_path)
        ours = (self.path / _CONFIG, self.path / _VOCABULARY, self.metrics_path, *folders)
        taken = [path.name for path in (*ours, self.path / story_weights.NAME) if path.exists()]
        if taken and not (self.path / _MANIFEST).exists():
            raise InputError(
                f"{self.path}: training would overwrite {taken[0]}, and this is not a work "
                f"directory, since it has no {_MANIFEST}. Choose another --workdir."
            )

    def _manifest(self) -> dict[str, Any]:
        if not (self.path / _MANIFEST).exists():
            cause = f"it has no {_MANIFEST}" if self.path.exists() else "it does not exist"
            raise InputError(
                f"{self.path}: this is not a work directory ({cause}). "
                "Give the folder that was truce-train's --workdir."
            )
        manifest = self._read(_MANIFEST, dict)
        with formats.reading(self.path / _MANIFEST, _WAY_OUT):
            formats.refuse_newer(self.path, manifest["format"], FORMAT)
        return manifest

    def _read(self, name: str, kind: type) -> Any:
        with formats.reading(self.path / name, _WAY_OUT):
            content = json.loads((self.path / name).read_bytes())
            if not isinstance(content, kind):
                raise ValueError("it holds something else")
        return content

    def _write(self, name: str, content: Any, most: int = 0o777) -> None:
        text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        write_atomically(self.path / name, text, most=most)
