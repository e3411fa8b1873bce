"""Masks a log's text. Its few shapes show which of its many lines need a closer look."""

import operator
from typing import Any

import numpy as np

from narrative.reading import masking
from narrative.reading.text_logs import skeletons
from narrative.reading.text_logs.skeletons import Shaped

_HEAD = 1 << 16  # bytes
_SPARSE = 1 / 8  # of the lines; an estimate of where the two ways cost the same
_CHUNK = 1 << 12  # lines masked at once, which bounds the memory


def prepared(data: bytes, *, reveal: bool) -> Shaped:
    """The lines of a text that ends with a line end, without their secrets unless `reveal`."""
    if reveal:
        return skeletons.shaped(data)
    # The first lines show whether so many are suspect that it is quicker to mask them all.
    head = data[: data.index(b"\n", min(_HEAD, len(data) - 1)) + 1]
    is_sparse = len(head) == len(data) or _suspects(skeletons.finely_shaped(head)).mean() < _SPARSE
    text = skeletons.finely_shaped(data) if is_sparse else None
    if text is None or (suspect := _suspects(text)).all():
        return skeletons.shaped(masking.masked(data))
    lines, rows = text.lines, np.flatnonzero(suspect)
    changed = [rows[:0]]
    hidden: list[bytes] = []
    for some in np.split(rows, range(_CHUNK, len(rows), _CHUNK)):
        old = lines[some].raw()
        new = masking.masked(b"\n".join([b"", *old, b""])).split(b"\n")[1:-1]
        differ = np.flatnonzero(np.fromiter(map(operator.ne, old, new), bool, len(old)))
        changed.append(some[differ])
        hidden += map(new.__getitem__, differ.tolist())
    return _replaced(text, np.concatenate(changed), hidden) if hidden else text


def _suspects(text: Shaped | None) -> np.ndarray:
    """Marks the lines that may hold a secret."""
    if not text or masking.reaches_other_lines(shapes := b"".join([b"\n", *text.shapes])):
        return np.ones(1, bool)
    ends = np.cumsum(list(map(len, text.shapes)))
    suspect = np.zeros(len(ends), bool)
    suspect[ends.searchsorted(masking.suspects(shapes), "right")] = True
    return suspect.take(text.codes)


def _replaced(text: Shaped, rows: np.ndarray, new: list[bytes]) -> Shaped:
    """The text with new lines in some rows. Only those are given shapes again."""
    lines, view = text.lines, np.frombuffer(text.lines.data, np.uint8)
    pieces: list[Any] = [b""] * (2 * len(rows) + 1)
    gaps = map(slice, [0, *lines.ends[rows].tolist()], [*lines.starts[rows].tolist(), None])
    pieces[::2], pieces[1::2] = map(view.__getitem__, gaps), new
    own, lengths = skeletons.shaped(b"\n".join([*new, b""])), lines.ends - lines.starts + 1
    lengths[rows] = own.lines.ends - own.lines.starts + 1
    text.codes[rows] = own.codes + len(text.shapes)
    lines = skeletons.lines_of(b"".join(pieces), lengths)
    return Shaped(lines, text.codes, text.shapes + own.shapes)
