"""Files of captions as text, and captions as the authors compare them."""

import functools
import re
import sys
from pathlib import Path

from narrative.errors import InputError
from narrative.files import decoded
from narrative.reading.containers.sources import read_bytes

_PUNCTUATION = re.compile(r"[^\w\s]|_")


def read_text(path: Path) -> str:
    """With plain newlines. `decoded` advises --encoding, which training and scoring do not take."""
    try:
        data, doubts = decoded(read_bytes(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    text = data.decode()
    if doubts and "\ufffd" in text:
        raise InputError(f"{path}: this is not text. Save it as UTF-8.")
    if doubts:
        advice = "If its letters look wrong, save it as UTF-8."
        print(f"warning: {path} is read as Windows-1252. {advice}", file=sys.stderr)
    return text.replace("\r\n", "\n").replace("\r", "\n")


def normalise(text: str) -> str:
    """In lower case, with punctuation deleted."""
    return " ".join(_PUNCTUATION.sub("", text.lower()).split())


def tokenise(text: str) -> list[str]:
    """The words of a caption, by nltk's Treebank rules, which need no corpus."""
    return [part for word in normalise(text).split() for part in _parts(word)]


@functools.lru_cache(maxsize=2**16)
def _parts(word: str) -> list[str]:
    """With no punctuation left, no rule reads more than one word."""
    from nltk.tokenize import TreebankWordTokenizer  # slow to import

    return TreebankWordTokenizer().tokenize(word)
