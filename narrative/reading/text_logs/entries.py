"""From lines to entries: continued lines join the line before, and wrappers come off.

The messages that are log lines too are put in a text of their own, which is read by the same
function, so wrappers nest. Each source's lines are read apart, since each has its own layout.
"""

import dataclasses
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from narrative.data.log import Categories, Doubt, Level, Messages
from narrative.data.times import DAY, SECOND
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.dates import read_stamps
from narrative.reading.text_logs.joining import stacked, stacked_messages, stacked_names
from narrative.reading.text_logs.layout import Layout, sample_lines
from narrative.reading.text_logs.parsing import SYSLOG_ESCAPE
from narrative.reading.text_logs.records import unescaped
from narrative.reading.text_logs.scanning import Scan, scan
from narrative.reading.text_logs.skeletons import LONGEST_LINE
from narrative.reading.text_logs.spelling import spelled_out
from narrative.reading.values.cells import Cells

# These three are judgements, not fitted values.
_PAUSE = 2  # seconds. A wrapped line that comes later than this does not continue the one before.
_DEEPEST = 8  # wrappers around one line
_LAYOUTS = 50  # The commonest sources have a layout each, and the others share one.
_APART = 1e6  # seconds put between streams, so that no line continues another stream's
_NO_LEVEL = -1
_SYSLOG_ESCAPE = re.compile(SYSLOG_ESCAPE.pattern.encode())
_REPEATS = re.compile(rb"message repeated (\d{1,12})")

Mask = Callable[[bytes], bytes]  # hides the secrets in a text


class Entries(NamedTuple):
    messages: Messages
    names: dict[str, Categories]  # "source" and "host", where the lines have them

    def take(self, rows: slice | np.ndarray) -> "Entries":
        names = {key: own.take(rows) for key, own in self.names.items()}
        return Entries(self.messages.take(rows), names)


class _Wrappers(NamedTuple):
    """For each line of an inner text, what its wrapper says."""

    rows: np.ndarray  # which wrapper it is
    seconds: np.ndarray
    levels: np.ndarray  # or _NO_LEVEL
    carries: np.ndarray
    depth: int


def read_entries(data: bytes, layout: Layout, mask: Mask) -> tuple[Entries, Cells, np.ndarray]:
    """The entries, their stamps, and the indices of the lines that belong to none.

    A line's time is that of its outermost wrapper, which keeps the file on one clock.
    """
    lines = scan(data, layout)
    entries, unread = _entries(data, lines, None, mask)
    whole = not (lines.kinds.any() or (lines.wraps & are.WRAPS).any())
    return entries, lines.stamps if whole else lines.stamps[entries.messages.numbers - 1], unread


def _entries(
    data: bytes, lines: Scan, outer: _Wrappers | None, mask: Mask
) -> tuple[Entries, np.ndarray]:
    kinds, levels, stated = lines.kinds, lines.levels, lines.stated
    if outer:
        own = np.where(stated | (kinds == are.TRACE) | (levels == Level.FATAL), levels, _NO_LEVEL)
        stands = (outer.levels == _NO_LEVEL) | (outer.carries & stated)
        levels = np.where(stands, levels, np.maximum(outer.levels, own))
        stated = stated | ~stands
    starts, ends = lines.line_starts[:-1], lines.line_starts[1:] - 1
    doubts = lines.doubts | (ends - starts >= LONGEST_LINE) * np.uint8(Doubt.TAIL)
    rows: slice | np.ndarray = slice(None)  # A slice copies nothing.
    unread = np.zeros(0, int)
    if kinds.any():
        opens = _openings(lines, levels, stated, outer)
        rows, stated = np.flatnonzero(opens), stated | (kinds == are.TRACE)
        # An entry runs to the last line that is not blank before the next entry.
        rest = np.flatnonzero(~opens & (kinds != are.BLANK))
        heads = rows.searchsorted(rest) - 1
        unread = rest[(kinds[rest] == are.UNTIMED) | (heads < 0)]
        last_ends, ends = ends[rest], ends[rows]
        np.maximum.at(ends, heads[heads >= 0], last_ends[heads >= 0])
    said = lines.messages[rows]
    messages = Messages(
        levels=levels[rows],
        stated=stated[rows],
        doubts=doubts[rows],
        counts=np.ones(len(ends), np.int64),
        unread_after=np.zeros(len(ends), np.int32),
        wordings=lines.wordings.take(rows),
        numbers=np.arange(1, len(kinds) + 1, dtype=np.int32)[rows],
        files=np.zeros(len(ends), np.int32),
        spans=np.stack([starts[rows], said.starts, said.ends, ends]).T,
        file_names=(),
        texts=(data,),
    )
    for row in np.flatnonzero(messages.doubts & Doubt.TIME.value).tolist():
        if repeats := _REPEATS.search(data, messages.spans[row, 0], ends[row]):
            messages.counts[row] = max(int(repeats[1]), 1)
    entries = Entries(messages, {key: own.take(rows) for key, own in lines.names.items()})
    wrapping = (lines.wraps[rows] & are.WRAPS) > 0
    if outer and outer.depth == _DEEPEST:
        entries.messages.doubts[wrapping] |= Doubt.TAIL.value
    elif wrapping.any():
        entries = _unwrapped(entries, lines, outer, mask)
    return entries, unread


def _openings(
    lines: Scan, levels: np.ndarray, stated: np.ndarray, outer: _Wrappers | None
) -> np.ndarray:
    """Marks the lines that open an entry."""
    kinds = lines.kinds
    untimed, traces = kinds == are.UNTIMED, kinds == are.TRACE
    grave = (lines.levels == Level.FATAL) | (lines.stated & (lines.levels >= Level.ERROR))
    opens = (kinds == are.TIMED) | (untimed & (grave | (lines.wraps & are.WRAPS > 0)))
    if outer:
        alone = np.diff(outer.rows, prepend=-1) != 0
        later = np.abs(np.diff(outer.seconds, prepend=-np.inf)) > _PAUSE
        graver = np.diff(outer.levels, prepend=outer.levels[0]) > 0
        inside = (kinds == are.FRAME) | (kinds == are.CONTINUED)
        # Each line has a time here, so an exception that has no frames beside it is an entry.
        bare = traces & ~np.append(inside[1:], False) & ~np.append(False, inside[:-1])
        new = alone & (untimed | bare | later | graver)
        opens |= new & ((kinds != are.BLANK) | (outer.levels > Level.ERROR))
    # A trace belongs to the trouble that was logged just before it. After none, it is a crash.
    rows, crashes = np.append(-1, np.flatnonzero(opens)), np.flatnonzero(traces & ~opens)
    heads, firsts = np.unique(rows[rows.searchsorted(crashes) - 1], return_index=True)
    opens[crashes[firsts[(heads < 0) | (levels[heads] < Level.WARNING)]]] = True
    if outer:  # An indent alone shows little, where lines name no levels.
        heads = np.maximum.accumulate(np.where(opens, np.arange(len(opens)), -1))
        held = (heads >= 0) & (stated | traces)[heads]
        opens |= alone & (kinds == are.CONTINUED) & ~held
    return opens


def _unwrapped(entries: Entries, lines: Scan, outer: _Wrappers | None, mask: Mask) -> Entries:
    """The entries, with those inside each wrapper in its place."""
    messages, at = entries.messages, entries.messages.numbers - 1
    wraps, none = lines.wraps[at], Categories(np.zeros(len(at), np.int32), ())
    sources, hosts = (entries.names.get(key, none).codes + 1 for key in ("source", "host"))
    streams = (sources * np.int64(hosts.max() + 1) + hosts) * 2 + (wraps & are.STDERR > 0)
    opened = wraps & are.WRAPS > 0
    if (wraps & are.CONTINUES).any():  # The line that one continues must be read with it.
        order = np.argsort(streams, kind="stable")
        before = order[:-1][(wraps[order[1:]] & are.CONTINUES > 0) & (np.diff(streams[order]) == 0)]
        opened[before] = True
    rows = np.flatnonzero(opened)
    rows = rows[np.argsort(streams[rows], kind="stable")]
    if outer:
        seconds = outer.seconds[at[rows]]
    else:
        stamps = read_stamps(lines.stamps[at[rows]])
        seconds = (stamps.dates.sum(axis=0) * DAY + stamps.micros) / SECOND
    seconds += _APART * np.cumsum(np.diff(streams[rows], prepend=0) != 0)
    ranks = np.argsort(np.argsort(-np.bincount(sources[rows]), kind="stable"))
    layouts = np.minimum(ranks[sources[rows]], _LAYOUTS)
    parts, places = [entries], [np.where(opened, -1, np.arange(len(at)))]
    for layout in np.unique(layouts).tolist():
        own = rows[layouts == layout]
        text, origins = _inner_text(messages.take(own), wraps[own], streams[own])
        text = mask(spelled_out(text))
        parents = own[origins]
        wrappers = _Wrappers(
            rows=parents,
            seconds=seconds[layouts == layout][origins],
            levels=np.where(messages.stated, messages.levels, _NO_LEVEL)[parents],
            carries=wraps[parents] & are.CARRIES > 0,
            depth=outer.depth + 1 if outer else 1,
        )
        inner = scan(text, Layout.of(sample_lines(text), wrapped=True))
        found, _ = _entries(text, inner, wrappers, mask)
        places.append(parents[found.messages.numbers - 1])
        parts.append(_inheriting(found, entries.take(places[-1])))
    return _in_one_text(parts).take(np.argsort(np.concatenate(places), kind="stable")[len(rows) :])


def _inner_text(
    messages: Messages, wraps: np.ndarray, streams: np.ndarray
) -> tuple[bytes, np.ndarray]:
    """The messages as lines, with those that were split made whole, and each line's first row."""
    data, partial = messages.texts[0], wraps & are.PARTIAL > 0
    escaped = wraps & are.ESCAPED > 0
    # Collectors copy Docker's fields without the line ends, so their lack shows nothing if total.
    partial &= np.append(np.diff(streams) == 0, False) & ~(escaped & partial).all()
    pieces = []
    columns = (column.tolist() for column in (*messages.spans.T[1:], escaped, partial))
    for start, end, last, quoted, cut in zip(*columns, strict=True):
        piece = data[start : last if data[end:last].isspace() else end]
        if quoted and b"\\" in piece:
            piece = unescaped(piece.decode(errors="replace")).encode()
        elif not quoted and b"#01" in piece:
            piece = _SYSLOG_ESCAPE.sub(lambda code: bytes([int(code[0][1:], 8)]), piece)
        pieces.append(piece.removesuffix(b"\r") if cut else piece.removesuffix(b"\n") + b"\n")
    text = b"".join(pieces).replace(b"\0", b" ")
    line_starts = np.append(0, np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))[:-1] + 1)
    return text, np.cumsum(list(map(len, pieces))).searchsorted(line_starts, side="right")


def _inheriting(inner: Entries, outer: Entries) -> Entries:
    """Entries with what only their wrappers show, given a wrapper for each."""
    own, around = inner.messages, outer.messages
    settled = own.stated * np.uint8(Doubt.LEVEL)
    messages = dataclasses.replace(
        own,
        numbers=around.numbers,
        counts=own.counts * around.counts,
        doubts=own.doubts | (around.doubts & ~settled),
    )
    names = outer.names | inner.names
    for key in outer.names.keys() & inner.names.keys():
        rows = np.arange(len(own.levels)) + len(own.levels) * (inner.names[key].codes < 0)
        names[key] = stacked([inner.names[key], outer.names[key]]).take(rows)
    return Entries(messages, names)


def _in_one_text(parts: list[Entries]) -> Entries:
    texts = [part.messages.texts[0] for part in parts]
    offsets = np.cumsum([0, *map(len, texts)])
    offsets = offsets.astype(np.promote_types(np.int32, np.min_scalar_type(-offsets[-1])))
    moved = (
        dataclasses.replace(part.messages, spans=part.messages.spans + offset, texts=())
        for part, offset in zip(parts, offsets, strict=False)
    )
    messages = dataclasses.replace(stacked_messages(list(moved)), texts=(b"".join(texts),))
    sizes = [len(part.messages.levels) for part in parts]
    return Entries(messages, stacked_names([part.names for part in parts], sizes))
