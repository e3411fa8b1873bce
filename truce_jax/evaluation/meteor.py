"""METEOR (Banerjee and Lavie, 2005) by nltk: exact words, then stems, then WordNet's synonyms."""

import io
import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.translate.meteor_score import meteor_score

from narrative.errors import InputError

_DEBIAN_FOLDER = "/usr/share/wordnet"
_LEXICOGRAPHER_FILES = 45


class Meteor:
    """Reads WordNet from the folder in WNSEARCHDIR, or else from nltk's data or Debian's."""

    def __init__(self) -> None:
        self._wordnet = _find_wordnet()

    def __call__(self, caption: str, references: Sequence[str]) -> float:
        words = [text.split() for text in references]
        return meteor_score(words, caption.split(), wordnet=self._wordnet)


class _PrincetonWordNet(WordNetCorpusReader):
    """WordNet's own files, which lack two things that nltk expects and METEOR never uses."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} file{n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        return None


def _find_wordnet() -> Any:
    chosen = os.environ.get("WNSEARCHDIR")
    if not chosen:
        try:
            nltk.corpus.wordnet.ensure_loaded()
            return nltk.corpus.wordnet
        except LookupError:
            pass
    folder = Path(chosen or _DEBIAN_FOLDER).resolve()
    if not (folder / "data.noun").is_file():
        raise InputError(
            f"METEOR needs WordNet, which is not in {folder}. Run `python -m nltk.downloader "
            "wordnet` or `apt-get install wordnet-base`, or set WNSEARCHDIR to its `dict` folder."
        )
    nltk.data.path.append(str(folder))  # nltk reads corpora only from folders on this list.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return _PrincetonWordNet(str(folder), None)
