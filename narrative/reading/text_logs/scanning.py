"""From a text to arrays with a row for each line. Lines that are alike are parsed only once."""

import dataclasses
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from narrative.data.log import Categories, Doubt, Level, Messages
from narrative.reading.text_logs import skeletons
from narrative.reading.text_logs.lines import NOWHERE, REQUEST_MARK, UNSURE, UNTIMED, Line, Span
from narrative.reading.text_logs.requests import durations, statuses
from narrative.reading.text_logs.skeletons import LONGEST_LINE, Shaped
from narrative.reading.values.cells import TO_SHAPE, Cells
from narrative.reading.values.table import combinations

_NAMES, _CODES = ("source", "host"), ("level_code", "status", "version")
_FIELDS = ("stamp", "message", "lone_status", "took", *_NAMES, *_CODES)
_SPANS = operator.attrgetter(*_FIELDS)
_SMALL = operator.attrgetter("level", "stated", "doubt", "wrap", "kind")
_DIGIT = re.compile("[0-9]")
_REPEATS = re.compile(rb"message repeated (\d{1,12})")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Lines(Messages):
    """What each `Line` of a text holds. Once continued lines are joined, a row is an entry."""

    wraps: np.ndarray
    kinds: np.ndarray
    names: dict[str, Categories]  # "source" and "host", where the lines have them


def scan(text: Shaped, parse: Callable[[str], Line], *, timed: bool = True) -> tuple[Lines, Cells]:
    """What the lines of a text hold, and their stamps if it is `timed`."""
    parser, data, count = _Parser(text.lines, parse), text.lines.data, len(text.codes)
    starts, ends = text.lines.starts, text.lines.ends
    meanings, cells = parser.read(text.codes.astype(np.intp), timed)
    wordings, sources, hosts, *small = zip(*parser.meanings, strict=True)
    levels, stated, doubts, wraps, kinds = (own.take(meanings) for own in np.array(small, np.int8))
    if (status := cells.get("lone_status")) is not None:
        first = np.frombuffer(data, np.uint8).take(status.starts)
        failed = np.flatnonzero((first == ord("5")) & (status.ends - status.starts == len("5xx")))
        levels[failed], stated[failed] = np.maximum(levels[failed], Level.ERROR), True
        doubts[failed] |= UNSURE  # for the entry that the line may continue
    names = {
        field: _names(Categories.of(own).take(meanings), cells.get(field))
        for field, own in zip(_NAMES, (sources, hosts), strict=True)
        if any(own) or field in cells
    }
    counts, zeros = np.ones(count, np.int64), np.zeros(count, np.int32)
    for row in np.flatnonzero(doubts & Doubt.TIME.value > 0).tolist():
        if repeats := _REPEATS.search(data, starts[row], ends[row]):
            counts[row] = max(int(repeats[1]), 1)
    codes, took = np.zeros(count, np.int16), np.full(count, np.nan, np.float32)
    if "status" in cells:
        is_request = np.array([REQUEST_MARK in wording for wording in wordings]).take(meanings)
        codes = statuses(cells["status"]) * is_request
        if "took" in cells:
            took, unknown = durations(cells["took"])
            took[~is_request] = np.nan
            doubts[unknown] |= Doubt.UNIT.value
    lines = Lines(
        levels=levels,
        stated=stated.view(bool),
        doubts=doubts.view(np.uint8) | (ends - starts >= LONGEST_LINE) * np.uint8(Doubt.TAIL),
        counts=counts,
        unread_after=zeros,
        statuses=codes,
        took=took,
        wordings=Categories.of(wordings).take(meanings),
        numbers=np.arange(1, count + 1, dtype=np.int32),
        files=zeros,
        file_names=(),
        holders=zeros,
        texts=(data,),
        spans=np.stack([starts, cells["message"].starts, cells["message"].ends, ends]).T,
        wraps=wraps,
        kinds=kinds,
        names=names,
    )
    return lines, cells["stamp"]


def _names(known: Categories, cells: Cells | None) -> Categories:
    """Names with a digit are read from each line, and the others are known from its meaning."""
    if cells is None:
        return known
    own = cells.categories()
    codes = np.where(own.codes >= 0, own.codes + np.int32(len(known.names)), known.codes)
    return Categories(codes, known.names + own.names)


def _name_or_place(line: Line, span: Span) -> tuple[str, Span]:
    name = line[span] if span[1] else ""
    return ("", span) if name and _DIGIT.search(name) else (name, NOWHERE)


class _Parser:
    """Finds each line's *form*: a number for its meaning, then the start and end of each field."""

    def __init__(self, lines: Cells, parse: Callable[[str], Line]) -> None:
        self.lines, self._parse = lines, parse
        self.meanings: dict[tuple[Any, ...], int] = {}  # a wording, `_NAMES` and `_SMALL`

    def read(self, shapes: np.ndarray, timed: bool) -> tuple[np.ndarray, dict[str, Cells]]:
        """Each line's meaning and fields, given the number of its shape."""
        models = np.full(shapes.max() + 1, len(shapes) - 1)
        np.minimum.at(models, shapes, np.arange(len(shapes)))
        examples = (text[:LONGEST_LINE] for text in self.lines[models].raw())
        forms = self._forms(b"\n".join([*examples, b""]))
        untimed = np.array([kind == UNTIMED for *_, kind in self.meanings]).take(forms[:, 0])
        if timed and untimed.any():
            # One damaged stamp must not speak for the sound ones that share its skeleton.
            rows = np.flatnonzero(untimed.take(shapes))
            exact = Categories.of([text.translate(TO_SHAPE) for text in self.lines[rows].raw()])
            again, which = self._again(rows, exact.codes, [])
            shapes[rows], forms = which + len(forms), np.vstack([forms, again])
        meanings = forms[:, 0].astype(np.intp).take(shapes)
        spans = forms.T[1:].reshape(len(_FIELDS), 2, -1)
        cells = {
            field: Cells(self.lines.data, *(edge.take(shapes) + self.lines.starts for edge in span))
            for field, span in zip(_FIELDS, spans, strict=True)
            if field in ("stamp", "message") or span.any()
        }
        if codes := [cells[field] for field in _CODES if field in cells]:
            # Some digits matter, such as those of a status.
            rows = np.flatnonzero(np.logical_or.reduce([own.filled for own in codes]))
            again, which = self._again(rows, meanings[rows], codes)
            meanings[rows] = again[:, 0].take(which)
        return meanings, cells

    def _again(
        self, rows: np.ndarray, keys: np.ndarray, codes: list[Cells]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The forms of one of these lines for each key and codes, and which each line has."""
        examples, which = combinations(keys, [own[rows].categories() for own in codes])
        return self._parsed(self.lines[rows[examples]].raw()), which

    def _forms(self, text: bytes) -> np.ndarray:
        """The form of each line, of which one is parsed for each skeleton."""
        known: dict[bytes, bytes] = {}  # forms, with the fields' places in the skeleton
        found = []
        for block in skeletons.blocks(text):
            keys, origins, firsts = skeletons.skeletons_of(block)
            starts, texts = origins[firsts, None], block.tobytes().split(b"\n")
            fresh: dict[bytes, int] = {}
            for row, key in enumerate(keys):
                if key not in known:
                    fresh.setdefault(key, row)
            rows = list(fresh.values())
            forms = self._parsed([texts[row] for row in rows])
            opening = np.tile([1, 0], len(_FIELDS))  # A field takes in any word that it cuts.
            places = origins.searchsorted(forms[:, 1:] + starts[rows] + opening) - opening
            forms[:, 1:] = places - firsts[rows, None]
            known.update(zip(fresh, map(bytes, forms), strict=True))
            forms = np.frombuffer(bytearray().join(map(known.__getitem__, keys)), np.int32)
            forms = forms.reshape(len(keys), -1)
            forms[:, 1:] = origins.take(forms[:, 1:] + firsts[:, None]) - starts
            found.append(forms)
            if len(known) * (len(block) // len(keys) + 200) > skeletons.REMEMBERED_BYTES:
                known.clear()
        return np.concatenate(found)

    def _parsed(self, texts: list[bytes]) -> np.ndarray:
        forms: list[int] = []
        for text in texts:
            line = self._parse(text[:LONGEST_LINE].rstrip().decode("latin-1"))
            source, line.source = _name_or_place(line, line.source)
            host, line.host = _name_or_place(line, line.host)
            meaning = (line.wording or "-", source, host, *_SMALL(line))
            forms.append(self.meanings.setdefault(meaning, len(self.meanings)))
            for span in _SPANS(line):
                forms += span
        return np.array(forms, np.int32).reshape(-1, 1 + 2 * len(_FIELDS))
