"""STOCK and SYNTH: the authors' six files, from `TRUCE_DATA_DIR` or downloaded, always checked."""

import hashlib
import http.client
import json
import os
import urllib.request
from pathlib import Path

import numpy as np

from narrative.errors import InputError
from narrative.files import write_atomically
from truce_jax.cache import writable_cache
from truce_jax.data.corpus import Corpus, Example

COMMIT = "2783fd7223778eab04b7dd051110d58a26db09a6"
BASE_URL = f"https://raw.githubusercontent.com/harsh19/TRUCE/{COMMIT}/processed_data"
SHA256 = {
    "pilot13finaltrain.json": "7ea9f94e86a91e45f9550e110a6554b58af6db66ea0a4cf78057ccebdee1bb84",
    "pilot13finalval.json": "1a1e6d84aebedccc023149830f0d7aa486a5c77dd4af35cb4d929a8ce4d29d07",
    "pilot13finaltest.json": "1ae4bd873d23987643fbe977a425b870a06b1b7dae67c1db4dd0f847615ee0bb",
    "pilot16btrain.json": "eb5e8cd4fb8ab91ee405c70484a8cf4cac1199e97c2b605beaad06dc690429df",
    "pilot16bval.json": "db90f179c75ba8edb6490c53b4380bc5b1f65703b208fd5de79d4187a92d54ed",
    "pilot16btest.json": "c947ad2d7ef92856519a995459c910e5d5188c310fa1c3bd45942c9068f49932",
}
_FILE_PREFIXES = {"stock": "pilot16b", "synth": "pilot13final"}
_TIMEOUT_SECONDS = 30


def load(source: str) -> Corpus:
    """The set "stock" or "synth", each split in order of id."""
    names = (f"{_FILE_PREFIXES[source]}{split}.json" for split in ("train", "val", "test"))
    return Corpus(*(_examples(_fetch(name)) for name in names))


def _examples(content: bytes) -> tuple[Example, ...]:
    return tuple(
        Example(
            id=key,
            series=np.asarray(row["series"], np.float32),
            # SYNTH wraps each caption in a list of one.
            captions=tuple(one if isinstance(one, str) else one[0] for one in row["annotations"]),
            label=row["meta"].get("label", {}).get("labels"),
        )
        for key, row in sorted(json.loads(content).items())
    )


def _fetch(name: str) -> bytes:
    if folder := os.environ.get("TRUCE_DATA_DIR"):
        return _checked_local_copy(Path(folder).expanduser() / name)
    if (downloads := writable_cache("datasets/downloads")) is None:
        return _download(name)
    path = downloads / name
    if not (path.is_file() and _is_intact(name, path.read_bytes())):
        write_atomically(path, _download(name))
    return path.read_bytes()


def _checked_local_copy(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(
            f"{path}: TRUCE_DATA_DIR names a folder without this file. Put {_all_files()} there, "
            "or unset TRUCE_DATA_DIR to have them downloaded."
        )
    if not _is_intact(path.name, content := path.read_bytes()):
        raise InputError(
            f"{path}: the file is damaged or changed, since its SHA-256 is not that of the "
            f"authors' file. Fetch it again from {BASE_URL}/{path.name}. "
            "To train on data of your own, pass --config.data.path=FILE."
        )
    return content


def _download(name: str) -> bytes:
    url = f"{BASE_URL}/{name}"
    way_out = (
        f"Put {_all_files()} in a folder and set TRUCE_DATA_DIR to it, "
        "or use --config=generated, which needs no download."
    )
    try:
        with urllib.request.urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read()
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise InputError(f"{url}: the download failed ({cause}). {way_out}") from error
    if not _is_intact(name, content):
        raise InputError(f"{url}: the download does not have the expected SHA-256. {way_out}")
    return content


def _is_intact(name: str, content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256[name]


def _all_files() -> str:
    return f"the files {', '.join(SHA256)} from {BASE_URL}/"
