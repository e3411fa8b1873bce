"""Keyword labels (§6.1): which programs a caption's words allow.

Keywords map a module's name to phrases separated by commas. A phrase matches its words in order,
with others between them, and `word*` matches any ending. Longer phrases match first and use up
their words, so "ends higher than the start" names no place.
"""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from truce_jax.claims.patterns import PATTERNS, added_names
from truce_jax.claims.places import PLACES, WHOLE

PAPER_KEYWORDS = {
    "increase": "increas*",
    "decrease": "decreas*",
    "peak": "peak*",
    "dip": "dip*",
    "flat": "flat",
    "beginning": "beginning",
    "middle": "middle",
    "end": "end",
    "throughout": "throughout",
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Labeller:
    patterns: tuple[str, ...]
    locates: tuple[str, ...]
    keywords: Mapping[str, str]
    partial: bool = False  # also label a caption that names only a pattern, or only a place
    placeless: tuple[str, ...] = ()  # patterns that go with WHOLE alone

    @classmethod
    def from_config(cls, config: Any) -> "Labeller":
        return cls(
            patterns=tuple(config.model.patterns),
            locates=tuple(config.model.locates),
            keywords=dict(config.labels.keywords),
            partial=config.labels.partial,
            placeless=tuple(config.labels.placeless),
        )

    def meaning(self, words: Sequence[str]) -> tuple[str | None, str | None]:
        """The one pattern and the one place that `words` name; None for none or several."""
        found = self._names_in(words)
        patterns = [name for name in self.patterns if name in found]
        places = [name for name in self.locates if name in found]
        if len(patterns) > 1:  # no telling which pattern a place belongs to
            return None, None
        pattern = patterns[0] if patterns else None
        if pattern in self.placeless:
            return pattern, WHOLE
        return pattern, places[0] if len(places) == 1 else None

    def allowed(self, words: Sequence[str]) -> np.ndarray:
        """A mask over the P·L programs."""
        pattern, place = self.meaning(words)
        if not self.partial and None in (pattern, place):
            pattern = place = None
        mask = np.array(
            [
                pattern in (None, p)
                and place in (None, locate)
                and (p not in self.placeless or locate == WHOLE)
                for p in self.patterns
                for locate in self.locates
            ]
        )
        return mask if mask.any() else ~mask

    def warnings(self) -> list[str]:
        """One for each module whose keywords teach it a meaning that nothing can check."""
        kinds = ((self.patterns, PATTERNS, "PATTERNS"), (self.locates, PLACES, "PLACES"))
        return [
            f"truce-caption will never speak the module {name!r}, as it cannot check what that "
            f"means. Add a record of that name to truce_jax.claims.{table}, in an --extension."
            for names, known, table in kinds
            for name in names
            if self.keywords.get(name) and name not in known
        ]

    def untaught(self) -> list[str]:
        """A warning for each added pattern or place that this model will not learn."""
        return [
            f"{name!r} was added, but this run will not learn it. It needs a module of that name "
            f"in model.{'patterns' if name in PATTERNS else 'locates'}, and labels.keywords.{name}."
            for name in added_names()
            if name not in self.patterns + self.locates or not self.keywords.get(name)
        ]

    def _names_in(self, words: Sequence[str]) -> set[str]:
        text, unused, found = " ".join(words), list(words), set()
        for name, phrase in self._phrases:
            # Most phrases fail the first test, which is far cheaper.
            if phrase[0].rstrip("*") in text and (positions := _match(phrase, unused)):
                found.add(name)
                unused = [word for i, word in enumerate(unused) if i not in positions]
        return found

    @functools.cached_property
    def _phrases(self) -> list[tuple[str, list[str]]]:
        phrases = [
            (name, phrase.lower().split())
            for name, listed in sorted(self.keywords.items())
            for phrase in listed.split(",")
            if phrase.strip()
        ]
        return sorted(phrases, key=lambda item: -len(item[1]))


def built_in_labeller() -> Labeller:
    """Reads any model's caption back into a pattern and a place, whatever its modules' names."""
    return Labeller(
        patterns=tuple(PATTERNS),
        locates=tuple(PLACES),
        keywords={name: PATTERNS[name].keywords for name in PATTERNS}
        | {name: PLACES[name].keywords for name in PLACES},
        partial=True,
        placeless=tuple(name for name, pattern in PATTERNS.items() if pattern.placeless),
    )


def _match(phrase: list[str], words: list[str]) -> list[int] | None:
    positions: list[int] = []
    for i, word in enumerate(words):
        wanted = phrase[len(positions)]
        if word == wanted or (wanted[-1] == "*" and word.startswith(wanted[:-1])):
            positions.append(i)
            if len(positions) == len(phrase):
                return positions
    return None
