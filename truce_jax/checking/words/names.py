"""Which series some words mean, and whether they mean something that the data does not have."""

import functools
import itertools
import re
from collections.abc import Sequence

from narrative.data.series import NAMELESS, Series
from truce_jax.checking.words.lexicon import Lexicon, Trie, folded, plant, with_a_letter_less

_STEM = 5  # letters that two forms of a word share
_TITLE = 4  # words. People put a name that is so long into their own words.
_SUFFIX = re.compile(r"(?<=\w{3})(?:(?<=(\w))\1)?(?:ing|er|ed|ment|e)$")  # surfer, surfing
_PEOPLE = re.compile(r"(\w{3})\w*(?:an|ese|ish|ais|ien)s?")  # "Spanish", of Spain


class Names:
    """`trie` leads from each name to its series' number. `words` and `pairs` are of all names."""

    def __init__(self, series: Sequence[Series], lexicon: Lexicon) -> None:
        self.trie: Trie = {}
        self._series, self._lexicon = series, lexicon
        self.nameless = len(series) == 1 and bool(NAMELESS.fullmatch(series[0].name.strip()))
        names = [] if self.nameless else [one.name for one in series]
        spelt = [self._words(name) for name in names]
        short = [_before_a_bracket(words) for words in spelt]
        for number, words in (*enumerate(spelt), *enumerate(short)):
            plant(self.trie, words or [""], number)
        units = [self._words(unit) for unit in {one.unit or "" for one in series}]
        self.words, self.units = set().union(*spelt), set().union(*units)
        self.pairs = {pair for words in (*spelt, *units) for pair in itertools.pairwise(words)}
        bracketed = (words[len(own) :] for words, own in zip(spelt, short, strict=True))
        self.of_units = {
            pair for words in (*units, *bracketed) for pair in itertools.pairwise(words)
        }
        self._of = [set(map(_singular, words)) for words in spelt]
        self._exact = set().union(*self._of, self.units)
        self._stems, self._initials, self.is_a_title = set[str](), "", False
        if len(names) == 1:
            self._paraphrase(names[0])

    def _paraphrase(self, name: str) -> None:
        """A place is matched whole, so that Austria is not Australia."""
        words = re.findall(r"[^\W\d_]+", name.replace(".", ""))
        self.is_a_title = len(words) >= _TITLE
        common = [word for place, word in enumerate(words) if not place or word.islower()]
        own = {_stem(folded(word)) for word in words}
        self._stems = {_stem(folded(word)) for word in common if self.is_a_title}
        self._stems.update(*(group for group in _synonyms(self._lexicon) if group & own))
        self._exact.update(map(folded, words))
        self._misspelt = {one for word in common for one in with_a_letter_less(folded(word))}
        initials = (word[0] for word in words if len(word) > 2 and word != "and")
        self._initials = folded("".join(initials))

    def _words(self, name: str) -> list[str]:
        return self._lexicon.words(name.replace("_", " "))

    def has(self, word: str, text: str) -> bool:
        """Whether a word is of a name, in some form. `text` is the word as it was written."""
        if _singular(word) in self._exact or _stem(word) in self._stems:
            return True
        if text.isupper():
            return len(word) > 1 and word in self._initials
        shorter = with_a_letter_less(_singular(word))
        if not (self.is_a_title and self._misspelt.isdisjoint(shorter)):
            return self.is_a_title
        people = text[0].isupper() and _PEOPLE.fullmatch(word)
        return bool(people and any(one.startswith(people[1]) for one in self.words))

    def is_spelt(self, number: int, text: str) -> bool:
        """A name that is also a common word, such as "High", must have its own capitals."""
        return text == self._series[number].name.strip()

    def adopt(self, words: Sequence[str]) -> None:
        """A series with no name goes by the first that the text gives it."""
        self._stems, self.nameless = set(map(_stem, words)), False

    def meant_by(self, words: Sequence[str]) -> list[int]:
        """The one series of a table whose name has all these words, or none."""
        wanted = {_singular(word) for word in words if word not in self.units}
        fitting = [number for number, own in enumerate(self._of) if wanted and wanted <= own]
        return fitting if len(fitting) == 1 else []


def _before_a_bracket(words: list[str]) -> list[str]:
    """The series "Sales (USD)" is also called Sales."""
    is_bracketed = words[-1:] in ([")"], ["]"])
    return list(itertools.takewhile(lambda one: one not in "([", words)) if is_bracketed else words


@functools.cache
def _synonyms(lexicon: Lexicon) -> list[set[str]]:
    return [set(map(_stem, group)) for group in lexicon.synonyms]


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word


@functools.lru_cache(maxsize=65_536)
def _stem(word: str) -> str:
    return _SUFFIX.sub("", _singular(word))[:_STEM]
