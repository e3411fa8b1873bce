"""Masks a log's text. Its few shapes show which of its many lines need a closer look."""

import operator

import numpy as np

from narrative.reading import masking
from narrative.reading.text_logs.skeletons import LONGEST_LINE, Shaped, shaped, shapes_of
from narrative.reading.values.cells import Cells

_CHUNK = 1 << 15  # lines masked at once, which bounds the memory


def prepared(data: bytes, *, reveal: bool) -> Shaped:
    """The lines of a text that ends with a line end, without their secrets unless `reveal`."""
    text = shaped(data)
    if reveal:
        return text
    lines, models = text.lines, text.models
    distinct = np.flatnonzero(models == np.arange(len(models), dtype=np.int32))
    examples = b"\n".join([b"", *lines[distinct].raw(), b""])
    if masking.reaches_other_lines(examples):
        return shaped(masking.masked(data))
    ends = np.cumsum(lines.ends[distinct] - lines.starts[distinct] + 1)
    suspect = np.zeros(len(models), bool)
    suspect[distinct[ends.searchsorted(masking.suspects(shapes_of(examples)), "right")]] = True
    suspect[text.coarse_from :] = True  # Nor does a shape show the end of an overlong line.
    rows = np.flatnonzero(suspect.take(models) | (lines.ends - lines.starts >= LONGEST_LINE))
    changed, hidden = [rows[:0]], []
    for some in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
        old = lines[some].raw()
        new = masking.masked(b"\n".join([b"", *old, b""])).split(b"\n")[1:-1]
        differ = np.flatnonzero(np.fromiter(map(operator.ne, old, new), bool, len(old)))
        changed.append(some[differ])
        hidden += map(new.__getitem__, differ.tolist())
    return _replaced(text, np.concatenate(changed), hidden) if hidden else text


def _replaced(text: Shaped, rows: np.ndarray, new: list[bytes]) -> Shaped:
    """The text with new lines in some rows. Only those are given shapes again."""
    lines, view = text.lines, memoryview(text.lines.data)
    pieces: list[bytes | memoryview] = [b""] * (2 * len(rows) + 1)
    gaps = map(slice, [0, *lines.ends[rows].tolist()], [*lines.starts[rows].tolist(), None])
    pieces[::2], pieces[1::2] = map(view.__getitem__, gaps), new
    own = shaped(b"\n".join([*new, b""]))
    lengths = lines.ends - lines.starts
    lengths[rows] = own.lines.ends - own.lines.starts
    ends = np.cumsum(lengths + 1, dtype=np.int32) - 1
    # A model may have changed, so each shape takes any line that still has it.
    shapes = text.models
    shapes[rows] = own.models + len(shapes)
    models = np.empty(len(shapes) + len(rows), np.int32)
    models[shapes] = np.arange(len(shapes), dtype=np.int32)
    return Shaped(Cells(b"".join(pieces), ends - lengths, ends), models.take(shapes), 0)
