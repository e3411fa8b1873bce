"""Finds where any of many short words may start in a large text, in one pass over it.

A regular expression would take several times as long as the rest of reading a log. Here each pair
of bytes is looked up in a table, which says in which words and places that pair can stand.
"""

import functools
import itertools
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

MASK = b"***"
HIDDEN = b"\xff"  # In a shape, it is any of 0 to 9 and a to f. UTF-8 has no such byte.
LOOK_BACK = 64  # bytes before a cue; the longest name of a mailbox, by RFC 5321
Found = tuple[int, int, bytes] | None  # a secret's start and end, and what takes its place

_LONGEST = 16  # letters of a cue
_PAIRS = 4  # looked at together
_GROUPS = 8
_BITS = 2 * _GROUPS  # for each pair: a cue may start at its first byte, or at its second
_THREADS = 2
_BLOCK = 1 << 16  # pairs handled at once, to stay in the cache
_STRETCH = 1 << 20  # bytes whose likely places are checked at once


def cued(data: bytes, groups: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """Each place where a cue starts, in order, with its group.

    A group is up to 64 cues with | between them. A cue is letters and [classes], in any case.

    >>> list(cued(b"a Key, 42", ("key|token", "[0-9][0-9]")))
    [(2, 0), (7, 1)]
    """
    by_pair, by_letter = _tables(groups)

    def in_stretch(start: int) -> Iterator[tuple[int, int]]:
        size = min(len(data) - start, _STRETCH)
        text = np.frombuffer(data[start : start + size + _LONGEST].ljust(size + _LONGEST), np.uint8)
        places, group = _likely(text[: (size + 1) // 2 * 2 + 2 * _PAIRS - 2].view("<u2"), by_pair)
        fits = np.where(places < size, ~np.uint64(0), np.uint64(0))  # a bit for each cue
        for offset, table in enumerate(by_letter):
            fits &= table.take(group * 256 + text[offset:].take(places))
            if offset % _PAIRS == _PAIRS - 1:
                left = np.flatnonzero(fits != 0)
                places, group, fits = places[left], group[left], fits[left]
                if not len(left):
                    break
        return zip((places + start).tolist(), group.tolist(), strict=True)

    starts = range(0, len(data), _STRETCH)
    if len(starts) < 2:
        return in_stretch(0) if data else iter(())
    with ThreadPoolExecutor(_THREADS) as pool:  # numpy lets go of the interpreter as it looks up.
        return itertools.chain.from_iterable(list(pool.map(in_stretch, starts)))


def _likely(pairs: np.ndarray, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The places and groups where each of the next pairs fits some cue of the group."""
    found, flags = [], []
    for start in range(0, len(pairs) - _PAIRS + 1, _BLOCK):
        fits = table.take(pairs[start : start + _BLOCK + _PAIRS - 1], mode="wrap")
        fits[:-1] &= fits[1:] >> np.uint64(_BITS)
        fits[:-2] &= fits[2:] >> np.uint64(2 * _BITS)
        own = np.flatnonzero(fits[: 1 - _PAIRS] != 0)
        found.append(own + start)
        flags.append(fits[own])
    bits = np.unpackbits(np.concatenate(flags).astype("<u2").view(np.uint8), bitorder="little")
    ones = np.flatnonzero(bits.view(bool))
    return np.concatenate(found)[ones // _BITS] * 2 + ones // _GROUPS % 2, ones % _GROUPS


@functools.cache
def _tables(groups: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    by_pair = np.zeros((256, 256), np.uint64)
    by_letter = np.zeros((_LONGEST, _GROUPS, 256), np.uint64)
    for group, cues in enumerate(groups):
        seen = set()
        for number, cue in enumerate(cues.split("|")):
            letters = re.findall(r"\[.+?]|.", cue) + [""] * _LONGEST
            for offset in range(_LONGEST):
                by_letter[offset, group, _bytes_of(letters[offset])] |= np.uint64(1 << number)
            for odd, own in enumerate([letters, ["", *letters]]):
                seen |= {(odd, pair, own[2 * pair], own[2 * pair + 1]) for pair in range(_PAIRS)}
        for odd, pair, low, high in seen:
            bit = np.uint64(1 << pair * _BITS + odd * _GROUPS + group)
            by_pair[_bytes_of(high)[:, None], _bytes_of(low)] |= bit
    return by_pair.ravel(), by_letter.reshape(_LONGEST, -1)


@functools.cache
def _bytes_of(letter: str) -> np.ndarray:
    fitting = re.findall(letter.encode() or b".", bytes(range(256)), re.IGNORECASE | re.DOTALL)
    own = b"".join(fitting).removesuffix(HIDDEN)
    return np.frombuffer(own + HIDDEN * bool(re.search(rb"[\da-f]", own)), np.uint8)
