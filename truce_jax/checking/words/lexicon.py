"""A language's `reading.toml`, as patterns that cut a sentence and a table of tagged phrases."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from narrative.language import get_language
from narrative.language.phrasebook import book_of
from narrative.reading.values.numerals import CURRENCY
from narrative.reading.values.time_shapes import MONTHS, plain_word

Trie = dict[str | None, Any]  # A phrase's meaning is under None, at the end of its words.
YEAR = r"[12]\d{3}"
_LONG = 8  # letters. A shorter word is a letter away from too many others.
_OFTEN_MISSPELT = ("rise", "fall", "swings", "steadily", "slowly", "sharply", "much", "about")
_MARKS = {"’": "'", "‘": "'", "–": "-", "—": "-", "−": "-", "‑": "-", "“": '"', "”": '"'}


class _Folding(dict[int, str]):
    """One plain letter for each, so that places in the text stay put. "à" is not "a"."""

    def __missing__(self, code: int) -> str:
        letter = chr(code)
        plain = "à" if letter in "àÀ" else _MARKS.get(letter) or plain_word(letter)[:1] or letter
        self[code] = "\xa0" if letter in "\xa0\u202f\u2009" else plain
        return self[code]


_FOLDING = _Folding()


def folded(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(_FOLDING)


def tag_set(tags: str) -> frozenset[str]:
    return frozenset(tags.split())


def plant(trie: Trie, words: Iterable[str], meaning: Any) -> None:
    """The first meaning that a phrase is given stays."""
    for word in words:
        trie = trie.setdefault(word, {})
    trie.setdefault(None, meaning)


def longest(trie: Trie, words: list[str], start: int) -> tuple[int, Any]:
    """Where the longest phrase that begins at `start` stops, and its meaning."""
    found, place = (start, None), start
    while place < len(words) and words[place] in trie:
        trie, place = trie[words[place]], place + 1
        found = (place, trie[None]) if None in trie else found
    return found


class Lexicon:
    def __init__(self, lang: str) -> None:
        book = book_of("reading", lang)
        self.decimal_mark = book["decimal_mark"]
        self.abbreviations = frozenset(book["abbreviations"].split())
        self.counts, self.ordinals = (
            {word: n for n, words in enumerate(book[key].split()) for word in words.split("/")}
            for key in ("counts", "ordinals")
        )
        self.folds = {word + book["fold"]: n for word, n in self.counts.items() if book["fold"]}
        self.synonyms = [group.split() for group in book["synonyms"].split(",")]
        language = get_language(lang)
        self.weekdays = [folded(language.weekday(day)) for day in range(7)]
        self.months = set(map(folded, language.months()))
        self.phrases: Trie = {}
        endings = book["endings"].replace("-", "").split(" ")
        listed = [
            (tag, phrase)
            for tag, phrases in book["tags"].items()
            for phrase in re.split(r",\s+", phrases)
        ]
        # A phrase that is written out wins over one that an ending happens to make.
        for tag, phrase in sorted(listed, key=lambda one: "+" in one[1]):
            for words in itertools.product(*(_forms(word, endings) for word in phrase.split())):
                plant(self.phrases, words, tag)
        self.atoms = re.compile(self._atoms(**book["patterns"]))
        self.labels = re.compile(book["labels"])
        self._misspelt = {
            short: meaning[None]
            for word, meaning in self.phrases.items()
            if word and len(word) >= _LONG and meaning.get(None) in _OFTEN_MISSPELT
            for short in with_a_letter_less(word)
        }

    def misspelt(self, word: str) -> str | None:
        """The tag of a long word that is a letter away from this one."""
        shorter = with_a_letter_less(word)
        return next((self._misspelt[one] for one in shorter if one in self._misspelt), None)

    def _atoms(self, day: str, joint: str, quarter: str, decade: str, clock: str) -> str:
        starts = "|".join(sorted({name[:3] for name in MONTHS}))
        month = f"(?={starts})(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})"
        quarter = quarter.replace("{ordinals}", "|".join(self.ordinals))
        openers = "|".join([*self.ordinals, *re.findall(r"^[^\W\d]+", decade)])
        group = r"[,\xa0]" if self.decimal_mark == "." else r"[ \xa0]"
        times = (
            rf"(?P<iso>{YEAR}-[01]\d(?:-[0-3]\d(?:[t ]\d\d:\d\d(?::\d\d)?)?)?)",
            rf"(?P<slashed>\d\d?/\d\d?/{YEAR})",
            rf"(?:(?P<day>[0-3]?\d){day} )?(?P<month>{month})\b"
            rf"(?(day)|(?: (?P<late_day>[0-3]?\d){day}\b(?![.,:]?\d| ?[%h]))?)"
            rf"(?:[.,]? {joint}(?P<year>{YEAR}))?",
            rf"{quarter}(?: {joint}(?P<its_year>{YEAR}))?",
            decade,
            clock,
        )
        any_time = "|".join(times).replace("[t ]", "[t\\s]").replace(" ", "\\s")
        # A glance at what lies ahead spares most words the patterns of times and numbers.
        return (
            rf"(?=\S)(?:(?P<time>\b(?=\w?\d|{starts}|{openers})(?:{any_time})(?![\w%]|[.,]\d))"
            rf"|(?P<number>(?=\S{{0,6}}?\d)(?:(?<![\w%.)])[-+])?(?:(?i:{CURRENCY})-?)?"
            rf"(?:{YEAR}(?=,{YEAR}\b)|(?:\d{{1,3}}(?:{group}\d{{3}})+(?!\d)|\d+)(?:[.,]\d+(?![.,]?\d))?|(?<![\w.])\.\d+)"
            r"(?:e[-+]?\d+)?(?:(?:bn|[kmb])\b)?)"
            r"|(?P<word>n't\b|'s\b|(?:[cdjlmnst]|qu|jusqu)'(?=\w\w|[aàyé])|[^\W\d_]+?(?=n't\b)"
            rf"|aujourd'|[^\W\d_]+)|-(?=(?:{month})\b)|(?!(?<=[a-z])-[a-zà])\S)"
        )

    def words(self, text: str) -> list[str]:
        return [atom[0] for atom in self.atoms.finditer(folded(text))]


def with_a_letter_less(word: str) -> list[str]:
    """The first letter stays, for "recline" is not "decline"."""
    places = range(len(word), 0, -1) if _LONG - 1 <= len(word) <= 3 * _LONG else ()
    return [word[:place] + word[place + 1 :] for place in places]


def _forms(word: str, endings: list[str]) -> Iterator[str]:
    for choice in word.split("/") if word != "/" else [word]:
        is_stem = choice.endswith("+")
        yield from (choice[:-1] + ending for ending in endings) if is_stem else [choice]


lexicon_of = functools.cache(Lexicon)
