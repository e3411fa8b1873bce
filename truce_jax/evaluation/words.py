"""Frequent words: of a data set, for choosing keywords (§6.1), and by module (Tables 3 and 5)."""

import collections
from collections.abc import Iterable, Sequence

from truce_jax.data.text import tokenise

_STOP_WORDS = """a an and are as at be but by for from has in into is it its near of on that the
then there this to toward towards very was with""".split()  # noqa: SIM905
_LIFT = 1.5


def frequent_words(captions: Iterable[str], count: int) -> list[tuple[str, int]]:
    """The commonest words but for stop words, each with the number of captions that have it."""
    counts = collections.Counter(
        word for text in captions for word in set(tokenise(text)) if word not in _STOP_WORDS
    )
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:count]


def words_by_module(
    captions: Sequence[str],
    programs: Iterable[int],
    *,
    patterns: Sequence[str],
    locates: Sequence[str],
    count: int = 5,
) -> dict[str, list[str]]:
    """The commonest words of the captions whose program has each module.

    A word is listed only for a module whose captions use it 1.5 times as often as all do.
    Otherwise "end" and "middle" would head every pattern module's list.
    """
    groups: dict[str, list[str]] = {name: [] for name in (*patterns, *locates)}
    for text, program in zip(captions, programs, strict=True):
        pattern, locate = divmod(int(program), len(locates))
        groups[patterns[pattern]].append(text)
        groups[locates[locate]].append(text)
    overall = dict(frequent_words(captions, sum(map(len, captions))))
    return {
        name: [
            word
            for word, times in frequent_words(group, len(overall))
            if times / len(group) >= _LIFT * overall[word] / len(captions)
        ][:count]
        for name, group in groups.items()
    }
