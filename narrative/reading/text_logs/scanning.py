"""From a text to arrays with a row for each line."""

import dataclasses

import numpy as np

from narrative.data.log import Categories
from narrative.reading.text_logs.forms import CODES, HOST, MESSAGE, SOURCE, STAMP, Parser
from narrative.reading.text_logs.layout import Layout
from narrative.reading.text_logs.skeletons import first_of_each_shape
from narrative.reading.values.cells import Cells


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Scan:
    """The fields of each line's `Line`."""

    line_starts: np.ndarray  # and the end of the text
    stamps: Cells
    messages: Cells
    wordings: Categories
    levels: np.ndarray
    stated: np.ndarray
    doubts: np.ndarray
    wraps: np.ndarray
    kinds: np.ndarray
    names: dict[str, Categories]  # "source" and "host", where the lines have them


def scan(data: bytes, layout: Layout) -> Scan:
    """`data` ends with a line end. Only the first line of each shape goes to the parser."""
    parser = Parser(layout)
    line_starts, models = first_of_each_shape(data)

    def parsed(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        edges = zip(line_starts[rows].tolist(), line_starts[rows + 1].tolist(), strict=True)
        return parser.lines(b"".join([data[start:end] for start, end in edges]))

    is_model = models == np.arange(len(models), dtype=np.int32)
    found, spans = parsed(np.flatnonzero(is_model))
    shapes = (np.cumsum(is_model, dtype=np.int32) - 1).take(models)
    if found.min() < 0:  # The first of a shape may be damaged where the others are not.
        rows = np.flatnonzero((found.take(shapes) < 0) & ~is_model)
        if len(rows):
            shapes[rows] = np.arange(len(rows)) + len(found)
            more, more_spans = parsed(rows)
            found, spans = np.append(found, more), np.append(spans, more_spans, axis=2)
    meanings, starts = np.maximum(found, ~found).take(shapes), line_starts[:-1]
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
    # Eight bytes for each meaning, so that one look-up gives a line all of its small fields.
    small = np.array([(*one[1:6], 0, 0, 0) for one in parser.meanings], np.int8).view(np.int64)
    levels, stated, doubts, wraps, kinds = (
        small.take(meanings).view(np.int8).reshape(-1, 8).T[:5].copy()
    )
    return Scan(
        line_starts=line_starts,
        stamps=cells[STAMP],
        messages=cells[MESSAGE],
        wordings=Categories.of([one.wording or "-" for one in parser.meanings]).take(meanings),
        levels=levels,
        stated=stated.view(bool),
        doubts=doubts.view(np.uint8),
        wraps=wraps,
        kinds=kinds,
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
        again[index] = parser.meaning(parser.parse(data[start : data.index(b"\n", start)]), ())
    meanings[coded] = again[keys]
