"""Lines with each word that holds a digit cut down to 0.

A million lines have few skeletons, so each is parsed once in Python. The skeletons themselves are
made with array operations, a block of text at a time.
"""

import dataclasses
import re

import numpy as np

_NUMBERED_WORD = re.compile(r"(?<![\w-])(-*+)(?=[\w-]*?\d)\w[\w-]*+", re.ASCII)
LONGEST_MESSAGE = 2000  # characters; what follows plays no part in grouping
_MIRROR = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_CARRIES = 3  # A digit hides at least 128 letters on each side. Any others only cost time.


def wording_of(message: str) -> str:
    """One message's skeleton, as text.

    >>> wording_of("user  alice-7 took 35ms")
    'user 0 took 0'
    """
    return " ".join(_NUMBERED_WORD.sub("0", message[:LONGEST_MESSAGE]).split())


@dataclasses.dataclass(frozen=True, eq=False)
class Skeletons:
    """A block of whole lines.

    An anchor is the start of a line, or the end of a numbered word. In all lines of one skeleton,
    a field is at the same distance from the same anchor.
    """

    lines: list[bytes]
    anchors: np.ndarray  # positions in the block, the last of which is its end
    firsts: np.ndarray  # each line's first anchor, and the last anchor
    inside: np.ndarray  # marks the bytes of numbered words, but for their first

    @classmethod
    def of(cls, block: np.ndarray) -> "Skeletons":
        """`block` holds bytes other than NUL, and ends with a line end."""
        numbered = _numbered_words(block)
        inside = np.zeros(len(block), bool)
        np.logical_and(numbered[1:], numbered[:-1], out=inside[1:])
        is_anchor = np.ones(len(block) + 1, bool)
        np.equal(block, ord("\n"), out=is_anchor[1:])
        is_anchor[1:-1] |= numbered[:-1] ^ inside[1:]
        anchors = np.flatnonzero(is_anchor)
        firsts = np.flatnonzero(block.take(anchors - 1) == ord("\n"))
        text = block & (numbered.view(np.uint8) - np.uint8(1))
        text |= (numbered ^ inside).view(np.uint8) * np.uint8(ord("0"))
        lines = text.tobytes().translate(None, b"\0").split(b"\n")[:-1]
        return cls(lines, anchors, firsts, inside)

    def anchored(self, rows: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Spans of these lines, of shape (rows, spans, 2), as anchors and distances from them."""
        firsts = self.firsts[rows, None, None]
        places = spans + self.anchors[firsts]
        if self.inside[places].any():  # A span takes the whole of any numbered word that it cuts.
            edges = np.flatnonzero(~self.inside)
            places = edges[np.searchsorted(edges, places + np.array([1, 0])) - np.array([1, 0])]
        anchors = np.searchsorted(self.anchors, places, side="right") - 1
        return anchors - firsts, places - self.anchors[anchors]


def _numbered_words(block: np.ndarray) -> np.ndarray:
    """Marks the bytes of words that hold a digit, such as 35ms, blk_7 or the whole of a UUID."""
    letter = (block | np.uint8(32)) - np.uint8(ord("a"))
    digit = block - np.uint8(ord("0")) < 10
    word = digit | (letter < 26) | (block == ord("_"))
    hexadecimal = digit | (block - np.uint8(ord("a")) < 6)
    word[1:-1] |= (block[1:-1] == ord("-")) & hexadecimal[:-2] & hexadecimal[2:]
    slash = block == ord("/")  # The version in /api/v2/ is part of a route.
    digit[2:-1] &= ~(slash[:-3] & (block[1:-2] == ord("v")) & slash[3:])
    marks, runs = _packed(digit), _packed(word)
    backwards = _reversed(_spread(_reversed(marks), _reversed(runs)))
    bits = (_spread(marks, runs) | backwards).view(np.uint8)
    return np.unpackbits(bits, count=len(block), bitorder="little").view(bool)


def _packed(bits: np.ndarray) -> np.ndarray:
    packed = np.zeros(len(bits) // 64 + 1, "<u8")
    packed.view(np.uint8)[: -(-len(bits) // 8)] = np.packbits(bits, bitorder="little")
    return packed


def _reversed(bits: np.ndarray) -> np.ndarray:
    return np.frombuffer(bits[::-1].byteswap().tobytes().translate(_MIRROR), "<u8")


def _spread(marks: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Extends each marked bit to the high end of its run of bits, by the carry of a sum."""
    for _ in range(_CARRIES):
        marks = (((marks + runs) ^ runs) | marks) & runs
        marks[1:] |= (marks[:-1] >> np.uint64(63)) & runs[1:]
    return marks
