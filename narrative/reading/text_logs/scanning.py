"""From a file's text to arrays with a row for each entry, parsing each skeleton once."""

import dataclasses
import itertools
import re
from collections.abc import Iterator

import numpy as np

from narrative.log import Categories
from narrative.reading.text_logs.layout import Layout
from narrative.reading.text_logs.lines import NOWHERE, Line, Span
from narrative.reading.text_logs.skeletons import Skeletons
from narrative.reading.values.cells import Cells

BLOCK = 1 << 18  # bytes handled at once, to stay in the cache
LONGEST_LINE = 1 << 20  # bytes of a line that are looked at
_REMEMBERED_BYTES = 100_000_000  # of skeletons; past this, they are forgotten and parsed again
_TO_SHAPE = bytes.maketrans(b"0123456789", b"1" * 10)

# What a line without a time is. Entries have numbers from 0.
BLANK, CONTINUED, UNREAD = -1, -2, -3
_BLANK = re.compile(rb"\s*$|-- .* --$|-{9} (beginning of|switch to) ")  # journalctl's, logcat's
_CONTINUED = re.compile(
    rb"\s|[\]})]|at |Caused by|Traceback|During handling|The above exception|goroutine |\.\.\."
    rb"|[\w.$]{0,200}?(Error|Exception|Throwable|Interrupt|Exit|Timeout)\w*+(:|$)"
)


@dataclasses.dataclass(frozen=True, eq=False)
class Scan:
    """A file's lines. Those with a time are its entries, and the last four have a row for each."""

    line_starts: np.ndarray  # and the end of the text
    kinds: np.ndarray  # for each line: BLANK, CONTINUED, UNREAD, or 0 or more for an entry
    spans: np.ndarray  # (entries, 6, 2), as in `Line`
    wordings: Categories
    levels: np.ndarray
    stated: np.ndarray


def scan(data: bytes, layout: Layout) -> Scan:
    """`data` ends with a line end."""
    parser = _Parser(layout)
    starts, kinds, spans = zip(*(parser.block(*block) for block in _blocks(data)), strict=True)
    line_starts = np.concatenate([*starts, [len(data)]], dtype=np.int32)
    kind, span = np.concatenate(kinds), np.concatenate(spans)
    entries = np.flatnonzero(kind >= 0)
    meanings = kind[entries]
    # A level's number and a status differ between lines of one skeleton, so each is parsed too.
    coded = np.flatnonzero((span[:, 4, 1] > span[:, 4, 0]) | (span[:, 5, 1] > span[:, 5, 0]))
    keys = meanings[coded].astype(np.int64)
    for field in (4, 5):
        codes = Cells(data, span[coded, field, 0], span[coded, field, 1]).categories()
        keys = keys * (len(codes.names) + 1) + codes.codes + 1
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    again = meanings[coded[firsts]]
    for index, row in enumerate(entries[coded[firsts]].tolist()):
        line = parser.parse(data[line_starts[row] : line_starts[row + 1] - 1])
        again[index] = parser.meaning(line) if line else again[index]
    meanings[coded] = again[inverse]
    wordings = Categories.of([meaning[0] or "-" for meaning in parser.meanings])
    levels, stated = (np.array([m[i] for m in parser.meanings], np.int8) for i in (1, 2))
    return Scan(
        line_starts, kind, span, wordings.take(meanings), levels[meanings], stated[meanings] > 0
    )


def _blocks(data: bytes) -> Iterator[tuple[bytes, int]]:
    """Whole lines, and where they start. A line over the limit comes alone, and cut short."""
    start = 0
    while start < len(data):
        end = data.rfind(b"\n", start, start + BLOCK) + 1 or data.index(b"\n", start) + 1
        yield (
            data[start:end]
            if end - start <= LONGEST_LINE
            else (data[start : start + LONGEST_LINE] + b"\n"),
            start,
        )
        start = end


class _Parser:
    """Parses blocks, and remembers each skeleton's form: its meaning, and where its fields are."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.meanings: dict[tuple[str, int, bool], int] = {}
        self._forget()

    def parse(self, line: bytes) -> Line | None:
        return self._layout.parse(line[:LONGEST_LINE].decode("latin-1").rstrip())

    def meaning(self, line: Line) -> int:
        return self.meanings.setdefault(line[:3], len(self.meanings))

    def block(self, text: bytes, start: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each line's start and kind, and the spans of those that are entries."""
        if self._bytes > _REMEMBERED_BYTES:
            self._forget()
        skeletons = Skeletons.of(np.frombuffer(text, np.uint8))
        edges = skeletons.anchors[skeletons.firsts]
        rows = np.arange(len(skeletons.lines))
        forms = self._forms(skeletons.lines, rows, text, edges, skeletons)
        # One damaged stamp must not speak for the sound ones that share its skeleton.
        doubtful = np.flatnonzero(self._kinds[forms] == UNREAD)
        if len(doubtful):
            lines = (text[edges[row] : edges[row + 1]] for row in doubtful.tolist())
            shapes = [line.translate(_TO_SHAPE) for line in lines]
            forms[doubtful] = self._forms(shapes, doubtful, text, edges, skeletons)
        kinds = self._kinds[forms]
        forms, firsts = forms[kinds >= 0], skeletons.firsts[:-1][kinds >= 0]
        anchors = (skeletons.anchors + start).astype(np.int32)
        spans = anchors.take(self._anchors.take(forms, axis=0) + firsts[:, None, None])
        spans += self._distances.take(forms, axis=0)
        return edges[:-1] + start, kinds, spans

    def _forget(self) -> None:
        self._known: dict[bytes, int] = {}
        self._kinds = np.zeros(0, np.int32)
        self._anchors = self._distances = np.zeros((0, 6, 2), np.int32)
        self._bytes = 0

    def _forms(
        self, keys: list[bytes], rows: np.ndarray, text: bytes, edges: np.ndarray, block: Skeletons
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
        kinds, spans = zip(*(self._form(text[a : b - 1]) for a, b in ranges), strict=True)
        if len(known) > len(self._kinds):
            self._kinds = np.resize(self._kinds, 2 * len(known))
            self._anchors = np.resize(self._anchors, (2 * len(known), 6, 2))
            self._distances = np.resize(self._distances, (2 * len(known), 6, 2))
        added = slice(first, len(known))
        self._kinds[added] = kinds
        self._anchors[added], self._distances[added] = block.anchored(parsed, np.array(spans))
        return forms

    def _form(self, text: bytes) -> tuple[int, tuple[Span, ...]]:
        line = self.parse(text)
        if line and not line.continues:
            return self.meaning(line), line[3:9]
        kind = (
            BLANK if _BLANK.match(text) else CONTINUED if line or _CONTINUED.match(text) else UNREAD
        )
        return kind, (NOWHERE,) * 6
