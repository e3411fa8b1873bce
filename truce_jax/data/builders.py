"""TensorFlow Datasets builders for the paper's STOCK and SYNTH. They need no TensorFlow."""

import contextlib
import fcntl
import importlib.util
import io
import json
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import tensorflow_datasets.public_api as tfds

from truce_jax.cache import writable_cache
from truce_jax.data import download
from truce_jax.data.corpus import Corpus, Example
from truce_jax.root_logger import root_logger_kept

_FILE_SUFFIXES = {"train": "train", "validation": "val", "test": "test"}
_NO_LABEL = -1
_CITATION = """@inproceedings{jhamtani2021truth,
  title={Truth-Conditional Captioning of Time Series Data},
  author={Jhamtani, Harsh and Berg-Kirkpatrick, Taylor},
  booktitle={EMNLP},
  year={2021}
}"""


class _AuthorsBuilder(tfds.core.GeneratorBasedBuilder):
    VERSION = tfds.core.Version("1.0.0")
    FILE_PREFIX: ClassVar[str]

    @classmethod
    def files(cls, root: Path) -> dict[str, Path]:
        """Each split's checked file. Downloads are kept under the data directory `root`."""
        return {
            split: download.fetch(f"{cls.FILE_PREFIX}{suffix}.json", root / "downloads")
            for split, suffix in _FILE_SUFFIXES.items()
        }

    def _info(self) -> tfds.core.DatasetInfo:
        features = {
            "id": tfds.features.Text(),
            "series": tfds.features.Tensor(shape=(12,), dtype=np.int32),
            "captions": tfds.features.Sequence(tfds.features.Text(), length=3),
            "label": tfds.features.Scalar(dtype=np.int32, doc="SYNTH's class, or -1."),
        }
        return tfds.core.DatasetInfo(
            builder=self,
            description=type(self).__doc__,
            features=tfds.features.FeaturesDict(features),
            homepage="https://github.com/harsh19/TRUCE",
            citation=_CITATION,
            license="Apache-2.0",
        )

    def _split_generators(self, dl_manager: tfds.download.DownloadManager) -> dict[str, Any]:
        files = self.files(Path(self.data_dir_root))
        return {split: self._generate_examples(path) for split, path in files.items()}

    def _generate_examples(self, path: Path) -> Iterator[tuple[bytes, dict[str, Any]]]:
        return ((row["id"], row) for row in _parse(path))


class TruceStock(_AuthorsBuilder):
    """STOCK: 1,900 series of share prices, each with three captions by crowd workers."""

    FILE_PREFIX = "pilot16b"


class TruceSynth(_AuthorsBuilder):
    """SYNTH: 560 synthetic series in 14 classes, each with three captions by crowd workers."""

    FILE_PREFIX = "pilot13final"


BUILDERS: dict[str, type[_AuthorsBuilder]] = {"stock": TruceStock, "synth": TruceSynth}


@root_logger_kept()
def load(name: str) -> Corpus:
    """The set "stock" or "synth", each split in order of id. It is prepared on first use."""
    builder_class = BUILDERS[name]
    with _locked_data_directory() as root:
        files = builder_class.files(root)  # They are checked even when a prepared copy exists.
        if importlib.util.find_spec("array_record") is None:
            # macOS has no array_record. Parquet, TFDS's other format with random access, will
            # not do: its writer silently drops rows after the first hundred (seen in 4.9.10).
            return Corpus(**{split: _examples(_parse(path)) for split, path in files.items()})
        try:
            return _read_prepared(builder_class, root)
        except Exception:  # Each layer of TFDS has its own error for a damaged prepared copy.
            shutil.rmtree(root / builder_class.name, ignore_errors=True)
            return _read_prepared(builder_class, root)


@contextlib.contextmanager
def _locked_data_directory() -> Iterator[Path]:
    with contextlib.ExitStack() as stack:
        root = writable_cache("datasets") or Path(
            stack.enter_context(tempfile.TemporaryDirectory())
        )
        lock = stack.enter_context((root / "lock").open("a"))
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield root


def _read_prepared(builder_class: type[_AuthorsBuilder], root: Path) -> Corpus:
    builder = builder_class(data_dir=root, file_format="array_record")
    # TFDS prints its progress, and our standard output is for results.
    tfds.disable_progress_bar()
    with contextlib.redirect_stdout(io.StringIO()):
        builder.download_and_prepare(
            download_config=tfds.download.DownloadConfig(try_download_gcs=False)
        )
    return Corpus(**{split: _examples(builder.as_data_source(split)) for split in _FILE_SUFFIXES})


def _parse(path: Path) -> Iterator[dict[str, Any]]:
    """The rows of one of the authors' files, with text as bytes, as TFDS gives it back."""
    for key, row in json.loads(path.read_bytes()).items():
        # SYNTH wraps each caption in a list of one.
        captions = [text if isinstance(text, str) else text[0] for text in row["annotations"]]
        yield {
            "id": key.encode(),
            "series": row["series"],
            "captions": [text.encode() for text in captions],
            "label": row["meta"].get("label", {}).get("labels", _NO_LABEL),
        }


def _examples(rows: Iterable[dict[str, Any]]) -> tuple[Example, ...]:
    examples = (
        Example(
            id=row["id"].decode(),
            series=np.asarray(row["series"], np.float32),
            captions=tuple(text.decode() for text in row["captions"]),
            label=None if row["label"] == _NO_LABEL else int(row["label"]),
        )
        for row in rows
    )
    return tuple(sorted(examples, key=lambda example: example.id))  # TFDS shuffles the rows.
