"""A sentence as tagged tokens: names, phrases of the lexicon, numbers, dates and other words."""

import dataclasses
import re
from collections.abc import Iterator
from typing import Any

from truce_jax.checking.terms.figures import Figure
from truce_jax.checking.terms.times import parts_in
from truce_jax.checking.words.lexicon import YEAR, Lexicon, folded, longest, tag_set
from truce_jax.checking.words.names import Names

MAY_BE_A_YEAR = re.compile(YEAR)
_BASE_OF_A_RATE = re.compile(r"10{0,2}(?:[.,\s]?0000?)+|100")
_RUNS_ON = re.compile(r"[.,]\d|, 000")
_IN_A_NAME = ("named", "word", "dash")
# These keep their sense in any name. Other words lose it, as "growth" does in "GDP growth".
_GRAMMAR = tag_set("from to until by at in during on of between since after a is than year per")
_MEASURES = tag_set("mean total move percent unsure yearly daily weekly hourly more about")


@dataclasses.dataclass(slots=True)
class Token:
    """Beside the lexicon's tags there are `name`, `named` (a part of one), `figure`, `duration`,
    `date` (which `dating` makes a `time`), and `word` for any word that is not known."""

    tag: str
    text: str = ""  # as it was written
    value: Any = None


NO_TOKEN = Token("")  # stands beyond either end of a sentence


class Tagger:
    """`steps` is what the data calls its rows, if it has no dates."""

    def __init__(self, lexicon: Lexicon, names: Names, steps: str = "") -> None:
        self._lexicon, self._names, self._steps = lexicon, names, folded(steps)

    def __call__(self, sentence: str) -> Iterator[Token]:
        atoms = list(self._lexicon.atoms.finditer(folded(sentence).replace("_", " ")))
        words, place, before = [atom[0] for atom in atoms], 0, ""
        phrases, names = self._lexicon.phrases, self._names
        while place < len(atoms):
            atom, word = atoms[place], words[place]
            stop, tag = longest(phrases, words, place) if word in phrases else (place, "")
            is_known = word in names.words or word in names.units
            if tag == "filler" and not (is_known or atom.lastgroup == "time"):
                place = stop
                continue
            name_stop, number = longest(names.trie, words, place) if is_known else (0, 0)
            last = max(stop, name_stop) - 1 if stop > place or name_stop > place else place
            text = sentence[atom.start() : atoms[last].end()]
            is_a_tie = name_stop == stop > place
            if name_stop > stop or (is_a_tie and names.is_spelt(number, text)):
                token = Token("name", text, number)
            elif tag and is_known and self._is_of_a_name(tag, words, place, stop, before):
                token = Token("named", text, tag)
            elif stop > place + 1:
                token = Token(tag, text)
            elif (
                before == "named" and text.isdigit() and (words[place - 1], word) in names.of_units
            ):
                token = Token("named", text)  # the year of "constant 2015 US$"
            elif atom.lastgroup == "number":
                token = self._number(atom, text, before)
            elif (count := self._lexicon.folds.get(word)) is not None:
                yield Token("figure", text, Figure(count, 1, 1))
                token = Token("fold")
            else:
                token = self._word(atom, text, tag)
            if token.tag == before == "figure" and text.isalpha():
                token.tag = "unsure"  # "twenty-five"
            if token.tag != "filler":
                before = token.tag
                yield token
            place = last + 1

    def _is_of_a_name(self, tag: str, words: list[str], start: int, stop: int, before: str) -> bool:
        names, word = self._names, words[start]
        left, right = words[start - 1] if start else "", "".join(words[start + 1 : start + 2])
        if tag in ("and", "with", "comma"):  # "paper and board"
            return {(left, word), (word, right)} <= names.pairs and not left[-1].isdigit()
        if tag in _GRAMMAR:
            return False
        if tag in ("it", "filler", "share", "levels", "vague", "ruling", "speaker"):
            return len(word) > 4
        if stop > start + 1:
            is_whole = (word, words[start + 1]) in names.pairs
            return tag in _MEASURES and (is_whole or self._tag_of(word) == "growth")
        if tag.startswith("scale_") or not word.isalpha():
            return False
        if (tag in _MEASURES or tag == "growth") and word in names.words:
            return before != "a" or tag != "growth"
        return any(
            pair in names.pairs and other not in self._lexicon.phrases
            for pair, other in (((left, word), left), ((word, right), right))
        )

    def _tag_of(self, word: str) -> str | None:
        return longest(self._lexicon.phrases, [word], 0)[1]

    def _number(self, atom: re.Match[str], text: str, before: str) -> Token:
        """The 8 of "grade 8" and the 4 of "A4" are no values."""
        if before in ("per", "slash") and _BASE_OF_A_RATE.fullmatch(atom[0]):
            return Token("named", text)
        if not MAY_BE_A_YEAR.fullmatch(atom[0]):
            if self._names.is_a_title and atom[0] in self._names.words and before in _IN_A_NAME:
                return Token("named", text)
            if self._lexicon.labels.match(atom.string, atom.start()):
                return Token("word", text)
        figure = Figure.read(atom[0], self._lexicon.decimal_mark)
        if not figure or (_RUNS_ON.match(atom.string, atom.end()) and len(atom[0]) != 4):
            return Token("unsure", text)  # as in "1,0000"
        return Token("figure", text, figure)

    def _word(self, atom: re.Match[str], text: str, tag: str | None) -> Token:
        lexicon, word = self._lexicon, atom[0]
        if word == self._steps:
            return Token("row", text)
        # A month that stands alone must be written in full, and "may" with a capital.
        if atom.lastgroup == "time" and (
            not word.isalpha() or (word in lexicon.months and (not tag or text[0].isupper()))
        ):
            return Token("date", text, parts_in(atom, lexicon.ordinals))
        if tag:
            return Token("rise" if tag == "growth" else tag, text)
        if word.removesuffix("s") in lexicon.weekdays:
            return Token("day_name", text, lexicon.weekdays.index(word.removesuffix("s")))
        if word in lexicon.counts:
            return Token("figure", text, Figure(lexicon.counts[word], 1, 1))
        if atom.lastgroup is None or len(word) == 1:
            is_named = word.isalpha() and text.isupper() and word in self._names.words
            return Token("forecast" if word == "?" else "named" if is_named else "filler", text)
        if self._names.has(word, text):
            return Token("named", text)
        return Token(lexicon.misspelt(word) or "word", text)
