"""Stock phrases with slots, read from TOML, with seeded variation (§5.3)."""

import functools
import importlib.resources
import random
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from narrative.data.shown import dates_shown
from narrative.language.languages import get_language
from narrative.language.syntax import Phrase


@functools.cache
def stock_phrases(book: str, lang: str) -> dict[str, list[str]]:
    """The variants of each phrase in `LANG/BOOK.toml`, under keys such as `time.about`."""

    def flattened(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, list[str]]]:
        for key, value in table.items():
            if isinstance(value, dict):
                yield from flattened(value, f"{prefix}{key}.")
            else:
                yield prefix + key, [value] if isinstance(value, str) else value

    text = (
        importlib.resources.files(__package__)
        .joinpath(lang, f"{book}.toml")
        .read_text(encoding="utf-8")
    )
    return dict(flattened(tomllib.loads(text), ""))


@functools.lru_cache(maxsize=4096)
def _pieces(template: str) -> list[str]:
    """Text and slots' names, in turn."""
    return re.split(r"\{(\w+)\}", template)


def fill(template: str, **slots: Phrase) -> Phrase:
    """A template as a phrase. A plain string joins its neighbours, as in "{weekday}s"."""
    parts: list[Phrase] = [""]
    for index, piece in enumerate(_pieces(template)):
        filler = slots[piece] if index % 2 else piece
        if isinstance(filler, str) and isinstance(parts[-1], str):
            parts[-1] += filler
        else:
            parts.append(filler)
    return parts


class Phrasebook:
    """Fills the phrases of one text: those of its `book`, and the ones that all texts share.

    No variant is picked twice running. A phrase that names days of the week has a twin under
    `no_year`, which is used where the data does not show which days those are.

    >>> say = Phrasebook("fr")
    >>> say.language.phrase(say("time.about", duration=say.language.duration(7200)))
    'environ 2\\xa0heures'
    """

    def __init__(self, lang: str, book: str = "common", seed: str = "") -> None:
        self.language = get_language(lang)
        self._books = stock_phrases(book, lang), stock_phrases("common", lang)
        self._seed = seed
        self._last: dict[str, str] = {}

    def __call__(self, key: str, /, **slots: Phrase) -> Phrase:
        return fill(self.text(key), **slots)

    def text(self, key: str) -> str:
        """A variant with its slots still open."""
        own, shared = self._books
        if not dates_shown().year and f"no_year.{key}" in own:
            key = f"no_year.{key}"
        variants = own.get(key) or shared[key]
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
