"""Which series some words mean, and whether they mean something that the data does not have."""

import functools
import re
from collections.abc import Sequence

from narrative.data.series import NAMELESS, Series
from truce_jax.checking.lexicon import Lexicon, Trie, plant

_STEM = 5  # letters that two forms of a word share


class Names:
    """`trie` leads from each name to the series' number. `stems` holds the words of them all."""

    def __init__(self, series: Sequence[Series], lexicon: Lexicon) -> None:
        self.trie: Trie = {}
        self.series, self._lexicon = series, lexicon
        self.nameless = len(series) == 1 and bool(NAMELESS.fullmatch(series[0].name.strip()))
        spelt = [self._words(one.name) for one in series]
        short = [self._words(re.sub(r"\s*[(\[].*[)\]]$", "", one.name)) for one in series]
        for number, words in () if self.nameless else (*enumerate(spelt), *enumerate(short)):
            plant(self.trie, words, number)
        self._of = [set(map(stem, words)) for words in spelt]
        self.words = {word for words in spelt for word in words} if not self.nameless else set()
        self.units = {word for one in series for word in self._words(one.unit or "")}
        own, groups = set(map(stem, self.words)), [set(map(stem, one)) for one in lexicon.synonyms]
        self.stems = own.union(*(group for group in groups if group & own and len(series) == 1))
        for one in series[:1]:  # "United Arab Emirates" may be "UAE".
            for run in re.findall(r"(?:[A-Z]\w+ ){1,5}[A-Z]\w+", one.name):
                initials = "".join(word[0] for word in run.lower().split())
                self.stems |= {initials, initials[1:], initials[-2:], initials[-3:]}

    def _words(self, name: str) -> list[str]:
        return [word for word in self._lexicon.words(name) if word != "_"]

    def is_spelt(self, number: int, text: str) -> bool:
        """A name that is also a common word, such as "High", must have its own capitals."""
        return text == self.series[number].name.strip()

    def adopt(self, words: Sequence[str]) -> None:
        """A series with no name goes by the first that the text gives it."""
        self.stems, self.nameless = set(map(stem, words)), False

    def meant_by(self, words: Sequence[str]) -> int | None:
        """The one series of a table whose name has all these words."""
        stems = set(map(stem, words))
        fitting = [number for number, own in enumerate(self._of) if stems <= own]
        return fitting[0] if len(fitting) == 1 else None


@functools.lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    return (word.removesuffix("s") if len(word) > 3 else word)[:_STEM]
