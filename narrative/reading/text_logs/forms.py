"""Parses lines, each skeleton once, into a meaning and the places of the fields."""

import itertools
import re
from typing import NamedTuple

import numpy as np

from narrative.reading.text_logs.layout import Layout
from narrative.reading.text_logs.lines import NOWHERE, UNTIMED, Line, Span
from narrative.reading.text_logs.parsing import parse
from narrative.reading.text_logs.skeletons import LONGEST_LINE, REMEMBERED_BYTES, Skeletons, blocks

_TO_SHAPE = bytes.maketrans(b"0123456789", b"1" * 10)
_DIGIT = re.compile(rb"\d")
STAMP, MESSAGE, SOURCE, HOST, *CODES = _FIELDS = range(7)  # the spans of a `Line`


class _Meaning(NamedTuple):
    """What all the lines of one skeleton share."""

    wording: str
    level: int
    stated: bool
    doubt: int
    wrap: int
    kind: int
    names: tuple[str, ...]  # the source and the host, or "" where a digit may tell lines apart


class Parser:
    """Remembers each skeleton's form: its meaning, and where its fields are."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.meanings: dict[_Meaning, int] = {}
        self.fields: set[int] = set()  # those that any line so far needs to have found
        self._text = b""  # the block at hand
        self._forget()

    def parse(self, line: bytes) -> Line:
        return parse(line[:LONGEST_LINE].rstrip().decode("latin-1"), self._layout)

    def meaning(self, line: Line, names: tuple[str, ...]) -> int:
        return self.meanings.setdefault(_Meaning(*line[:3], *line[10:], names), len(self.meanings))

    def lines(self, text: bytes) -> tuple[np.ndarray, np.ndarray]:
        """Each line's meaning, and its spans from its own start, of shape (fields, 2, lines).

        The meaning's bits are inverted where the line should have had a time, and has none.
        """
        meanings, spans = zip(*(self._block(text, *block) for block in blocks(text)), strict=True)
        return np.concatenate(meanings), np.concatenate(spans, axis=2)

    def _block(self, text: bytes, start: int, block: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._bytes > REMEMBERED_BYTES:
            self._forget()
        skeletons = Skeletons.of(block)
        edges = skeletons.anchors[skeletons.firsts]
        self._text = text[start : start + len(block)]
        forms = self._forms(skeletons.lines, np.arange(len(edges) - 1), edges, skeletons)
        # One damaged stamp must not speak for the sound ones that share its skeleton.
        doubtful = np.flatnonzero(self._meanings[forms] < 0)
        if len(doubtful):
            lines = (self._text[edges[row] : edges[row + 1]] for row in doubtful.tolist())
            shapes = [line.translate(_TO_SHAPE) for line in lines]
            forms[doubtful] = self._forms(shapes, doubtful, edges, skeletons)
        anchors = skeletons.anchors[self._anchors[..., forms] + skeletons.firsts[:-1]] - edges[:-1]
        return self._meanings[forms], (anchors + self._distances[..., forms]).astype(np.int32)

    def _forget(self) -> None:
        self._known: dict[bytes, int] = {}
        self._meanings = np.zeros(0, np.int32)
        self._anchors = self._distances = np.zeros((len(_FIELDS), 2, 0), np.int32)
        self._bytes = 0

    def _forms(
        self, keys: list[bytes], rows: np.ndarray, edges: np.ndarray, block: Skeletons
    ) -> np.ndarray:
        known = self._known
        forms = np.fromiter(map(known.get, keys, itertools.repeat(-1)), np.int32, len(keys))
        unknown = np.flatnonzero(forms < 0).tolist()
        if not unknown:
            return forms
        first, fresh = len(known), []
        for index in unknown:
            if keys[index] not in known:
                known[keys[index]] = len(known)
                fresh.append(index)
                self._bytes += len(keys[index]) + 150
        forms[unknown] = [known[keys[index]] for index in unknown]
        parsed = rows[fresh]
        ranges = zip(edges[parsed].tolist(), edges[parsed + 1].tolist(), strict=True)
        meanings, spans = zip(*(self._form(self._text[a : b - 1]) for a, b in ranges), strict=True)
        if len(known) > len(self._meanings):
            self._meanings = np.pad(self._meanings, (0, len(known)))
            self._anchors, self._distances = (
                np.pad(table, ((0, 0), (0, 0), (0, len(known))))
                for table in (self._anchors, self._distances)
            )
        added, places = slice(first, len(known)), np.array(spans)
        self.fields.update(np.flatnonzero(places.any(axis=(0, 2))).tolist())
        self._meanings[added] = meanings
        self._anchors[..., added], self._distances[..., added] = (
            table.transpose(1, 2, 0) for table in block.anchored(parsed, places)
        )
        return forms

    def _form(self, text: bytes) -> tuple[int, list[Span]]:
        line = self.parse(text)
        spans, names = list(line[3:10]), []
        for field in (SOURCE, HOST):
            name = text[slice(*spans[field])]
            if _DIGIT.search(name):
                name = b""
            else:
                spans[field] = NOWHERE
            names.append(name.decode(errors="replace"))
        meaning = self.meaning(line, tuple(names))
        return ~meaning if line.kind == UNTIMED and not self._layout.wrapped else meaning, spans
