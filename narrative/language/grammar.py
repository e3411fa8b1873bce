"""What the grammars of all languages share: from a tree of phrases to punctuated text."""

import abc
import dataclasses
import functools
import re
from collections.abc import Iterable, Sequence
from typing import ClassVar

from narrative.language.syntax import FINITE, Clause, Phrase, Subject, Verbatim, Word

# A no-break space holds a word together, so that "10 h 02" stays whole.
_SPACES = re.compile(r"[ \t\r\n]+")
_PUNCTUATED = re.compile(r"(\(*)(.*?)([,;:.)]*)", re.DOTALL)
_CONTROLS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")
CLOSING = frozenset(",;:.)")


@functools.lru_cache(maxsize=4096)  # The same few phrases make up every text.
def split_words(text: str) -> tuple[str, ...]:
    """Words and punctuation marks, apart."""
    words: list[str] = []
    for chunk in _SPACES.split(text):
        match = _PUNCTUATED.fullmatch(chunk)
        assert match is not None
        opening, word, closing = match.groups()
        words += [*opening, *([word] if word else []), *closing]
    return tuple(words)


def one_line(text: str) -> str:
    """Users' text without the line breaks and control codes that would disturb a terminal."""
    return _CONTROLS.sub(" ", text).strip()


class Grammar(abc.ABC):
    """Turns phrases into text."""

    code: ClassVar[str]
    name: ClassVar[str]
    nouns_have_gender: ClassVar[bool]
    _indefinite: ClassVar[tuple[str, ...]]
    _and: ClassVar[str]
    _quotes: ClassVar[tuple[str, str]]
    _attaching: ClassVar[str] = "("  # the marks that no space follows
    _space_before: ClassVar[dict[str, str]] = {}

    def sentence(self, *parts: Phrase) -> str:
        """The parts as one sentence, with a capital and a full stop."""
        words = self._respelled(self._tidied(self.words(parts)))
        if words and isinstance(words[0], str):
            words[0] = words[0][0].upper() + words[0][1:]
        return self._joined([*words, "."]) if words else ""

    def phrase(self, *parts: Phrase) -> str:
        """The parts as text, with no capital or full stop added."""
        return self._joined(self._respelled(self._tidied(self.words(parts))))

    def listed(self, items: Sequence[Phrase], conjunction: str | None = None) -> Phrase:
        """The items as "a, b and c"."""
        if len(items) < 2:
            return items
        *others, before_last, last = items
        return [[(item, ",") for item in others], before_last, conjunction or self._and, last]

    def caption(self, predicate: str) -> Phrase:
        """A user's words for a pattern, as a caption has them: "accelerates"."""
        return predicate

    def quoted(self, text: str) -> Verbatim:
        """Users' text in the language's quotation marks."""
        return Verbatim(f"{self._quotes[0]}{one_line(text)}{self._quotes[1]}")

    def words(self, phrase: Phrase) -> list[Word]:
        """The inflected words of a phrase, before neighbours change each other's spelling."""
        words: list[Word] = []
        self._gather((phrase,), words)
        return words

    _words_of = staticmethod(split_words)

    def _gather(self, parts: Iterable[Phrase], words: list[Word]) -> None:
        for part in filter(None, parts):
            if isinstance(part, str):
                words += self._words_of(part)
            elif type(part) is list:  # the commonest of the rest
                self._gather(part, words)
            elif isinstance(part, Verbatim):
                if part.text.strip():
                    clean = one_line(part.text)
                    words.append(part if clean == part.text else Verbatim(clean))
            elif isinstance(part, Clause):
                spoken = part.subject if part.form in FINITE and not part.elliptic else None
                self._gather((spoken, self._predicate(part), part.complements), words)
            else:
                self._gather((part.words,) if isinstance(part, Subject) else part, words)

    def pronoun(self, subject: Subject) -> Subject:
        """The pronoun that stands for a subject."""
        return dataclasses.replace(subject, words=self._pronoun(subject))

    def check_noun(self, text: str) -> None:
        """Raises `ValueError`, with the way out, unless the noun phrase can be used."""
        if "{" in text or "}" in text or not any(map(str.isalnum, text.split("(")[0])):
            raise ValueError("give a noun phrase, with no slots.")
        self.subject(text)

    def is_indefinite(self, text: str) -> bool:
        """Whether a noun phrase starts with an indefinite article."""
        return split_words(text)[0].lower() in self._indefinite

    @abc.abstractmethod
    def no(self, text: str) -> Subject:
        """A noun phrase denied: "no alert", "aucune alerte"."""

    @abc.abstractmethod
    def subject(self, text: str) -> Subject:
        """Reads the gender and number of a noun phrase, such as "les alertes (f)"."""

    @abc.abstractmethod
    def noun(self, text: str, *, owner: Subject | None = None, time: str = "") -> Phrase:
        """A definite reference: "his 12:09 PM snack", "l'alerte de 12 h 09"."""

    @abc.abstractmethod
    def bare(self, noun: Subject) -> Phrase:
        """Its words without their article."""

    @abc.abstractmethod
    def check_predicate(self, predicate: str) -> None:
        """Raises `ValueError`, with the way out, unless the predicate can be inflected."""

    @abc.abstractmethod
    def _pronoun(self, subject: Subject) -> str: ...

    @abc.abstractmethod
    def _predicate(self, clause: Clause) -> Phrase: ...

    @abc.abstractmethod
    def _respelled(self, words: list[Word]) -> list[Word]: ...

    @staticmethod
    def _tidied(words: list[Word]) -> list[Word]:
        """Drops commas that mark nothing off, so that an optional phrase may bring its own."""
        kept: list[Word] = []
        start = 0
        for _ in range(words.count(",")):
            comma = words.index(",", start)
            kept += words[start:comma]
            start = comma + 1
            inside = kept and kept[-1] not in ("(", ":", ";") and start < len(words)
            if inside and words[start] not in CLOSING:
                kept.append(",")
        return kept + words[start:]

    def _joined(self, words: list[Word]) -> str:
        text, gap = "", ""
        for word in words:
            if not isinstance(word, str):
                text, gap = text + gap + word.text, " "
            elif word in CLOSING:
                text, gap = text + self._space_before.get(word, "") + word, " "
            else:
                text, gap = text + gap + word, "" if word[-1] in self._attaching else " "
        return text


def check_slots(predicate: str, allowed: Sequence[str]) -> None:
    """Refuses braces that no grammar rule would fill."""
    if not predicate:
        raise ValueError("it is empty. Give a verb.")
    for word in split_words(predicate):
        if ("{" in word or "}" in word) and word not in allowed:
            raise ValueError(f"{word} is not a slot. Use {', '.join(allowed)}, as whole words.")
