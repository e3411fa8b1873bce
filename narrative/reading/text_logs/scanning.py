"""From a text to arrays with a row for each line. Lines that are alike are parsed only once."""

import dataclasses
import operator
import re
from collections.abc import Callable

import numpy as np

from narrative.data.log import Categories, Doubt, Messages
from narrative.reading.text_logs import skeletons
from narrative.reading.text_logs.lines import NOWHERE, UNTIMED, Line
from narrative.reading.text_logs.skeletons import LONGEST_LINE
from narrative.reading.values.cells import TO_SHAPE, Cells
from narrative.reading.values.table import combinations

_FIELDS = ("stamp", "message", "source", "host", "level_code", "status", "version")
_SMALL = operator.attrgetter("level", "stated", "doubt", "wrap", "kind")
_REPEATS = re.compile(rb"message repeated (\d{1,12})")


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Lines(Messages):
    """What each `Line` of a text holds. Once continued lines are joined, a row is an entry."""

    wraps: np.ndarray
    kinds: np.ndarray
    names: dict[str, Categories]  # "source" and "host", where the lines have them


class _Parser:
    """Gives a line's form: a number for its meaning, then the start and end of each field."""

    def __init__(self, parse: Callable[[str], Line]) -> None:
        self._parse = parse
        self.meanings: dict[tuple[str, str, str, bytes], int] = {}  # wording, names and `_SMALL`

    def form(self, text: bytes) -> list[int]:
        line, names = self._parse(text[:LONGEST_LINE].rstrip().decode("latin-1")), []
        for field in ("source", "host"):  # Only a name with a digit need be read from each line.
            varies = re.search("[0-9]", name := line[getattr(line, field)])
            names.append("" if varies else name)
            setattr(line, field, getattr(line, field) if varies else NOWHERE)
        meaning = (line.wording or "-", names[0], names[1], bytes(_SMALL(line)).ljust(8))
        edges = [edge for field in _FIELDS for edge in getattr(line, field)]
        return [self.meanings.setdefault(meaning, len(self.meanings)), *edges]

    def forms(self, text: bytes) -> np.ndarray:
        """The form of each line, of which one is parsed for each skeleton."""
        known: dict[bytes, bytes] = {}  # forms, with the fields' places in the skeleton
        found, size = [], 0
        for start, block in skeletons.blocks(text):
            if size > skeletons.REMEMBERED_BYTES:
                known, size = {}, 0
            keys, origins, firsts = skeletons.skeletons_of(block)
            starts = np.append(origins[firsts], len(block))
            fresh: dict[bytes, int] = {}
            for row, key in enumerate(keys):
                if key not in known:
                    fresh.setdefault(key, row)
            if fresh:
                rows = np.array([*fresh.values()])
                edges = zip(starts[rows] + start, starts[rows + 1] + start - 1, strict=True)
                forms = np.array([self.form(text[a:b]) for a, b in edges], np.int32)
                # A field takes the whole of any numbered word that it cuts.
                opening = np.tile([1, 0], len(_FIELDS))
                places = origins.searchsorted(forms[:, 1:] + starts[rows, None] + opening) - opening
                forms[:, 1:] = places - firsts[rows, None]
                known.update(zip(fresh, map(bytes, forms), strict=True))
                size += sum(map(len, fresh)) + 200 * len(fresh)
            forms = np.frombuffer(bytearray().join(map(known.__getitem__, keys)), np.int32)
            forms = forms.reshape(len(keys), -1)
            forms[:, 1:] = origins.take(forms[:, 1:] + firsts[:, None]) - starts[:-1, None]
            found.append(forms)
        return np.concatenate(found)

    def small_fields(self, meanings: np.ndarray) -> np.ndarray:
        """A row for each of `_SMALL`. A meaning has eight bytes, so one look-up gives them all."""
        table = np.frombuffer(b"".join(meaning[3] for meaning in self.meanings), np.int64)
        return table.take(meanings).view(np.int8).reshape(-1, 8).T[:5].copy()


def scan(data: bytes, parse: Callable[[str], Line], *, timed: bool = True) -> tuple[Lines, Cells]:
    """The lines of a text that ends with a line end, and their stamps if it is `timed`."""
    parser = _Parser(parse)
    edges, models = skeletons.first_of_each_shape(data)
    starts, ends, count = edges[:-1], edges[1:] - 1, len(models)

    def texts(rows: np.ndarray) -> list[bytes]:
        return [data[a:b] for a, b in zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)]

    is_model = models == np.arange(count, dtype=np.int32)
    forms = parser.forms(b"\n".join([*texts(np.flatnonzero(is_model)), b""]))
    shapes = (np.cumsum(is_model, dtype=np.int32) - 1).take(models)
    if timed and (untimed := parser.small_fields(forms[:, 0])[-1] == UNTIMED).any():
        # One damaged stamp must not speak for the sound ones that share its skeleton.
        rows = np.flatnonzero(untimed.take(shapes))
        exact = Categories.of([text.translate(TO_SHAPE) for text in texts(rows)])
        examples, kinds = combinations(exact.codes, [])
        shapes[rows] = kinds + len(forms)
        forms = np.vstack([forms, *map(parser.form, texts(rows[examples]))], dtype=np.int32)
    meanings, spans = forms[:, 0].take(shapes), forms.T[1:].reshape(len(_FIELDS), 2, -1)
    cells = {
        field: Cells(data, *(edge.take(shapes) + starts for edge in span))
        for field, span in zip(_FIELDS, spans, strict=True)
        if field in _FIELDS[:2] or span.any()
    }
    names = {
        field: _names([one[index] for one in parser.meanings], meanings, cells.get(field))
        for index, field in enumerate(("source", "host"), 1)
    }
    if codes := [cells[field] for field in _FIELDS[4:] if field in cells]:
        # Some digits matter, such as those of a status, so a line with each is parsed too.
        rows = np.flatnonzero(np.logical_or.reduce([own.filled for own in codes]))
        examples, kinds = combinations(meanings[rows], [own[rows].categories() for own in codes])
        meanings[rows] = np.array([parser.form(text)[0] for text in texts(rows[examples])])[kinds]
    levels, stated, doubts, wraps, kinds = parser.small_fields(meanings)
    counts, none = np.ones(count, np.int64), np.zeros(count, np.int32)
    for row in np.flatnonzero(doubts & Doubt.TIME.value).tolist():
        if repeats := _REPEATS.search(data, starts[row], ends[row]):
            counts[row] = max(int(repeats[1]), 1)
    lines = Lines(
        levels=levels,
        stated=stated.view(bool),
        doubts=doubts.view(np.uint8) | (ends - starts >= LONGEST_LINE) * np.uint8(Doubt.TAIL),
        counts=counts,
        unread_after=none,
        wordings=Categories.of([meaning[0] for meaning in parser.meanings]).take(meanings),
        numbers=np.arange(1, count + 1, dtype=np.int32),
        files=none,
        file_names=(),
        holders=none,
        texts=(data,),
        spans=np.stack([starts, cells["message"].starts, cells["message"].ends, ends]).T,
        wraps=wraps,
        kinds=kinds,
        names={field: own for field, own in names.items() if own.names},
    )
    return lines, cells["stamp"]


def _names(shared: list[str], meanings: np.ndarray, cells: Cells | None) -> Categories:
    known = Categories.of(shared).take(meanings)
    if cells is None:
        return known
    own = cells.categories()
    codes = np.where(own.codes >= 0, own.codes + np.int32(len(known.names)), known.codes)
    return Categories(codes, known.names + own.names)
