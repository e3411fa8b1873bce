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

WHOLE_SERIES = "throughout"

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

_PATTERN_KEYWORDS = {
    "increase": "increas*, rise*, rising, rose, climb*, grow*, upward*, incline*, uptick, jump*, "
    "uphill, goes up, shoots up, slopes up",
    "decrease": "decreas*, declin*, drop*, fall*, fell, downward*, reduc*, descen*, lowers, "
    "downhill, downturn, slide*, plummet*, goes down, slopes down",
    "peak": "peak*, bump*, hump*, spike*, hill",
    "dip": "dip*, trough*, valley*, bottom*, crater",
    "flat": "flat*, stagna*, stabl*, stabili*, plateau*, unchanged, horizontal, levels, "
    "stay* steady, remain* steady, stay* constant, remain* constant, stay* same, remain* same, "
    "stay* level, remain* level",
    "highest": "highest, max*, highest peak*, greatest",
    "lowest": "lowest, minim*, min",
    "volatile": "volatil*, fluctuat*, erratic*, irregular*, oscillat*, choppy, wav*, up and down",
    "ends_higher": "end* higher, end* greater, end* above, end* more than, finish* higher, "
    "higher end* than, start* lower than end*, begin* lower than end*",
    "ends_lower": "end* lower, end* less, end* below, finish* lower, lower end* than, "
    "start* higher than end*, begin* higher than end*, start* greater than end*",
    "ends_same": "end* same, end* similar, end* equal, finish* same, ends about where, "
    "ends nearly where, ends near where",
}
_PLACE_KEYWORDS = {
    "beginning": "begin*, begg*, start*, initial*, early, first",
    "middle": "mid*, center, centre, halfway",
    "end": "end*, last, final*, finish*, late",
    WHOLE_SERIES: "throughout, overall, whole, entire*, everywhere, start to end, start to finish, "
    "beginning to end",
}
RICH_KEYWORDS = _PATTERN_KEYWORDS | _PLACE_KEYWORDS
COMPARISONS = ("ends_higher", "ends_lower", "ends_same")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Labeller:
    patterns: tuple[str, ...]
    locates: tuple[str, ...]
    keywords: Mapping[str, str]
    partial: bool = False  # also label a caption that names only a pattern, or only a place
    placeless: tuple[str, ...] = ()  # patterns that go with WHOLE_SERIES alone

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
            return pattern, WHOLE_SERIES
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
                and (p not in self.placeless or locate == WHOLE_SERIES)
                for p in self.patterns
                for locate in self.locates
            ]
        )
        return mask if mask.any() else ~mask

    def _names_in(self, words: Sequence[str]) -> set[str]:
        unused, found = list(words), set()
        for name, phrase in self._phrases:
            if (positions := _match(phrase, unused)) is not None:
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


# Reads any model's caption back into a pattern and a place, whatever its modules are called.
RICH_LABELLER = Labeller(
    patterns=tuple(_PATTERN_KEYWORDS),
    locates=tuple(_PLACE_KEYWORDS),
    keywords=RICH_KEYWORDS,
    partial=True,
    placeless=COMPARISONS,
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
