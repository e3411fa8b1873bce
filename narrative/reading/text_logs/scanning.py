"""From a file's text to arrays with a row for each entry."""

import dataclasses

import numpy as np

from narrative.data.log import Categories
from narrative.reading.text_logs.forms import CODES, HOST, MESSAGE, SOURCE, STAMP, UNREAD, Parser
from narrative.reading.text_logs.layout import Layout
from narrative.reading.text_logs.skeletons import first_of_each_shape
from narrative.reading.values.cells import Cells


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Scan:
    """A file's lines. Those with a time are its entries, and all but two fields are about them."""

    line_starts: np.ndarray  # and the end of the text
    kinds: np.ndarray  # for each line: BLANK, CONTINUED, UNREAD, or 0 or more for an entry
    stamps: Cells
    messages: Cells
    wordings: Categories
    levels: np.ndarray
    stated: np.ndarray
    names: dict[str, Categories]  # "source" and "host", where the lines have them


def scan(data: bytes, layout: Layout) -> Scan:
    """`data` ends with a line end. Only the first line of each shape goes to the parser."""
    parser = Parser(layout)
    line_starts, models = first_of_each_shape(data)

    def parsed(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        edges = zip(line_starts[rows].tolist(), line_starts[rows + 1].tolist(), strict=True)
        return parser.lines(b"".join([data[start:end] for start, end in edges]))

    is_model = models == np.arange(len(models), dtype=np.int32)
    kinds, spans = parsed(np.flatnonzero(is_model))
    shapes = (np.cumsum(is_model, dtype=np.int32) - 1).take(models)
    if (kinds == UNREAD).any():  # The first of a shape may be damaged where the others are not.
        rows = np.flatnonzero((kinds.take(shapes) == UNREAD) & ~is_model)
        if len(rows):
            shapes[rows] = np.arange(len(rows)) + len(kinds)
            more_kinds, more_spans = parsed(rows)
            kinds, spans = np.append(kinds, more_kinds), np.append(spans, more_spans, axis=2)
    kind, starts = kinds.take(shapes), line_starts[:-1]
    meanings = kind.copy()
    if kinds.min() < 0:
        shapes, starts, meanings = (own[kind >= 0] for own in (shapes, starts, kind))
    cells = {
        field: Cells(data, *(edges.take(shapes) + starts for edges in spans[field]))
        for field in {STAMP, MESSAGE, *parser.fields}
    }
    names = {
        key: _names([one.names[index] for one in parser.meanings], meanings, cells.get(field))
        for index, (key, field) in enumerate({"source": SOURCE, "host": HOST}.items())
    }
    if codes := [cells[field] for field in CODES if field in cells]:
        _tell_apart(meanings, codes, parser, data, starts)
    levels, stated = (np.array([one[i] for one in parser.meanings], np.int8) for i in (1, 2))
    return Scan(
        line_starts=line_starts,
        kinds=kind,
        stamps=cells[STAMP],
        messages=cells[MESSAGE],
        wordings=Categories.of([one.wording or "-" for one in parser.meanings]).take(meanings),
        levels=levels.take(meanings),
        stated=stated.take(meanings) > 0,
        names={key: own for key, own in names.items() if own.names},
    )


def _names(shared: list[str], meanings: np.ndarray, cells: Cells | None) -> Categories:
    """Names with a digit are read from each line, and the others are known from the skeleton."""
    known = Categories.of(shared).take(meanings)
    if cells is None:
        return known
    own = cells.categories()
    codes = np.where(own.codes >= 0, own.codes + np.int32(len(known.names)), known.codes)
    return Categories(codes, known.names + own.names)


def _tell_apart(
    meanings: np.ndarray, codes: list[Cells], parser: Parser, data: bytes, starts: np.ndarray
) -> None:
    """Some digits matter, such as those of a status, so a line with each is parsed too."""
    coded = np.flatnonzero(np.logical_or.reduce([cells.filled for cells in codes]))
    keys = meanings[coded].astype(np.int64)
    for written in (cells[coded].categories() for cells in codes):
        keys = keys * (len(written.names) + 1) + written.codes + 1
        keys = np.unique(keys).searchsorted(keys)
    examples = np.zeros(keys.max(initial=-1) + 1, int)
    examples[keys] = coded
    again = meanings[examples]
    for index, start in enumerate(starts[examples].tolist()):
        text = data[start : data.index(b"\n", start)]
        if line := parser.parse(text):
            again[index] = parser.meaning(line, ())
    meanings[coded] = again[keys]
