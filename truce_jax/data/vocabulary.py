"""Words to token ids and back."""

import collections
import dataclasses
import functools
from collections.abc import Iterable

from truce_jax.data.corpus import Example
from truce_jax.data.text import tokenise
from truce_jax.model.inputs import END, RESERVED_TOKENS, UNKNOWN


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    words: tuple[str, ...]  # word i has id RESERVED_TOKENS + i

    @classmethod
    def from_examples(cls, training: Iterable[Example], min_count: int = 1) -> "Vocabulary":
        """The training split's words, the most frequent first."""
        counts = collections.Counter(
            word for example in training for text in example.captions for word in tokenise(text)
        )
        kept = [word for word, count in counts.items() if count >= min_count]
        return cls(tuple(sorted(kept, key=lambda word: (-counts[word], word))))

    def __len__(self) -> int:
        return RESERVED_TOKENS + len(self.words)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [*(self._ids.get(word, UNKNOWN) for word in words), END]

    def decode(self, tokens: Iterable[int]) -> str:
        words = []
        for token in map(int, tokens):
            if token == END:
                break
            if token >= RESERVED_TOKENS:
                words.append(self.words[token - RESERVED_TOKENS])
        return " ".join(words)

    @functools.cached_property
    def _ids(self) -> dict[str, int]:
        return {word: RESERVED_TOKENS + i for i, word in enumerate(self.words)}
