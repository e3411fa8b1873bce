"""Stock phrases with slots, read from TOML, with seeded variation (§5.3)."""

import functools
import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from narrative.data.shown import dates_shown
from narrative.language.languages import get_language
from narrative.language.syntax import Phrase

_NUMBERS = (int, float, np.number)


def book_of(book: str, lang: str) -> dict[str, Any]:
    text = Path(__file__).with_name(lang).joinpath(f"{book}.toml").read_text(encoding="utf-8")
    return tomllib.loads(text)


@functools.cache
def stock_phrases(book: str, lang: str) -> dict[str, list[str]]:
    """The variants of each phrase in `LANG/BOOK.toml`, under keys such as `time.about`."""

    def flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[str]]]:
        for key, value in table.items():
            if isinstance(value, dict):
                yield from flattened(value, f"{prefix}{key}.")
            else:
                yield prefix + key, [value] if isinstance(value, str) else value

    return dict(flattened(book_of(book, lang), ""))


@functools.cache
def _with_common(book: str, lang: str) -> dict[str, list[str]]:
    return stock_phrases("common", lang) | stock_phrases(book, lang)


@functools.lru_cache(maxsize=4096)
def _pieces(template: str) -> tuple[str, list[tuple[str, str]]]:
    """Its opening text, and then each slot's name with the text that follows."""
    opening, *rest = re.split(r"\{(\w+)\}", template)
    return opening, list(zip(rest[::2], rest[1::2], strict=True))


class Phrasebook:
    """Fills the phrases of one text: those of its `book`, and the ones that all texts share.

    A slot may be given a number, and that of `n` chooses between `KEY.one` and `KEY.many`.
    No variant is picked twice running. A phrase that names days of the week has a twin under
    `no_year`, which is used where the data does not show which days those are.

    >>> say = Phrasebook("fr")
    >>> say.language.phrase(say("time.about", duration=say.language.duration(7200)))
    'environ 2\\xa0heures'
    """

    def __init__(self, lang: str, book: str = "common", seed: str = "") -> None:
        self.language = get_language(lang)
        self._phrases = _with_common(book, lang)
        self._seed = seed
        self._last: dict[str, str] = {}

    def __call__(self, key: str, /, **slots: "Phrase | float") -> Phrase:
        """A plain string in a slot joins its neighbours, as in "{weekday}s"."""
        if "n" in slots and key not in self._phrases:
            key += ".one" if slots["n"] == 1 else ".many"
        text, rest = _pieces(self.text(key))
        parts: list[Phrase] = []
        for name, following in rest:
            filler = slots[name]
            if isinstance(filler, str):
                text += filler + following
            elif isinstance(filler, _NUMBERS):
                text += self.language.number(filler) + following
            else:
                parts += text, filler
                text = following
        return [*parts, text]

    def text(self, key: str) -> str:
        """A variant with its slots still open."""
        if not dates_shown().year and f"no_year.{key}" in self._phrases:
            key = f"no_year.{key}"
        variants = self._phrases[key]
        if len(variants) == 1:
            return variants[0]
        fresh = [variant for variant in variants if variant != self._last.get(key)]
        self._last[key] = fresh[int(self._random.random() * len(fresh))]
        return self._last[key]

    def toss(self) -> bool:
        return self._random.random() < 0.5

    @functools.cached_property
    def _random(self) -> random.Random:
        return random.Random(self._seed)
