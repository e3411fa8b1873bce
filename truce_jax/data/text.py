"""Captions as the authors compare them: lower case, with punctuation deleted."""

import functools
import re
from collections.abc import Callable

_PUNCTUATION = re.compile(r"[^\w\s]|_")


def normalise(text: str) -> str:
    return " ".join(_PUNCTUATION.sub("", text.lower()).split())


def tokenise(text: str) -> list[str]:
    """The words of a caption, by nltk's Treebank rules, which need no corpus."""
    return _treebank()(normalise(text))


@functools.cache
def _treebank() -> Callable[[str], list[str]]:
    from nltk.tokenize import TreebankWordTokenizer  # slow to import

    return TreebankWordTokenizer().tokenize
