"""From lines to entries: continued lines join the line before, and wrappers come off.

The messages that are log lines too are put in a text of their own, which is read in the same way,
so wrappers nest. Each source's lines are read apart, since each has its own layout.
"""

import dataclasses
import functools
import re

import numpy as np

from narrative.data.log import Doubt, Level
from narrative.data.times import SECOND
from narrative.reading.text_logs import lines as are
from narrative.reading.text_logs.joining import stacked
from narrative.reading.text_logs.layout import Layout, sample_lines
from narrative.reading.text_logs.parsing import SYSLOG_ESCAPE, parse
from narrative.reading.text_logs.records import unescaped
from narrative.reading.text_logs.scanning import Lines, scan
from narrative.reading.text_logs.secrets import prepared
from narrative.reading.text_logs.spelling import spelled_out
from narrative.reading.values.cells import Cells

# These three are judgements, not fitted values.
_PAUSE = 2 * SECOND  # A wrapped line that comes later than this does not continue the one before.
_DEEPEST = 8  # wrappers around one line
_LAYOUTS = 50  # The commonest sources have a layout each, and the others share one.
_APART = 1e12  # microseconds put between streams, so that no line continues another stream's
_NO_LEVEL = -1
_SYSLOG_ESCAPE = re.compile(SYSLOG_ESCAPE.pattern.encode())


def read_entries(lines: Lines, times: np.ndarray, reveal: bool) -> tuple[Lines, np.ndarray]:
    """The entries, and the rows of the lines that belong to none. `times` has each line's.

    An entry has the number of its outermost wrapper, whose time keeps the file on one clock.
    """
    unread = np.zeros(0, int)
    if lines.kinds.any():
        opens = _with_crashes(_openings(lines), lines)
        headless = ~np.logical_or.accumulate(opens) & (lines.kinds != are.BLANK)
        unread = np.flatnonzero(headless | (~opens & (lines.kinds == are.UNTIMED)))
        lines = _with_continuations(lines, opens)
    return _unwrapped(lines, times.view(np.int64), reveal, 0), unread


def _openings(lines: Lines) -> np.ndarray:
    """Marks the lines that open an entry: those with a time, and trouble or wrappers without."""
    grave = (lines.levels == Level.FATAL) | (lines.stated & (lines.levels >= Level.ERROR))
    untimed = (lines.kinds == are.UNTIMED) & (grave | (lines.wraps & are.WRAPS > 0))
    return (lines.kinds == are.TIMED) | untimed


def _with_crashes(opens: np.ndarray, lines: Lines) -> np.ndarray:
    """A trace belongs to the trouble that was logged just before it. After none, it is a crash.

    A warning does not account for a trace that ends the log, or that tells of something fatal.
    """
    rows = np.append(-1, np.flatnonzero(opens))
    traces = np.flatnonzero((lines.kinds == are.TRACE) & ~opens)
    owners = rows[rows.searchsorted(traces) - 1]
    heads, firsts = np.unique(owners, return_index=True)
    last_words = (heads == rows[-1]) | np.isin(heads, owners[lines.levels[traces] == Level.FATAL])
    enough = np.where(last_words, Level.ERROR, Level.WARNING)
    opens[traces[firsts[(heads < 0) | (lines.levels[heads] < enough)]]] = True
    return opens


def _with_continuations(lines: Lines, opens: np.ndarray) -> Lines:
    """An entry runs to the last line that is not blank before the next entry."""
    rows, rest = np.flatnonzero(opens), np.flatnonzero(~opens & (lines.kinds != are.BLANK))
    entries, heads = lines.take(rows), rows.searchsorted(rest) - 1
    np.maximum.at(entries.spans[:, 3], heads[heads >= 0], lines.spans[rest[heads >= 0], 3])
    entries.doubts[heads[(heads >= 0) & (lines.doubts[rest] & are.UNSURE > 0)]] |= are.UNSURE
    entries.stated[entries.kinds == are.TRACE] = True
    return entries


def _unwrapped(entries: Lines, times: np.ndarray, reveal: bool, depth: int) -> Lines:
    """The entries, with those inside each wrapper in its place."""
    wraps, opened = entries.wraps, entries.wraps & are.WRAPS > 0
    if depth == _DEEPEST or not opened.any():
        entries.doubts[opened] |= Doubt.TAIL.value
        return entries
    streams, count = (wraps & are.STDERR > 0).view(np.uint8), 2
    for names in entries.names.values():  # The smallest type is the quickest to sort.
        kind = np.min_scalar_type(count := count * (len(names.names) + 1))
        streams = streams.astype(kind) * (len(names.names) + 1) + (names.codes + 1).astype(kind)
    order = np.argsort(streams, kind="stable")
    # The line that one continues must be read with it.
    later = np.flatnonzero(wraps.take(order[1:]) & are.CONTINUES) + 1
    opened[order[later - 1][streams[order[later - 1]] == streams[order[later]]]] = True
    rows = order[opened.take(order)]
    streams = np.cumsum(np.diff(streams[rows], prepend=0) != 0)
    times = times[entries.numbers[rows] - 1] + _APART * streams
    sources = entries.names["source"].codes[rows] + 1 if "source" in entries.names else rows * 0
    ranks = np.argsort(np.argsort(-np.bincount(sources), kind="stable"))
    layouts = np.minimum(ranks[sources], _LAYOUTS)
    parts = [
        _inside(entries.take(rows[own]), streams[own], times[own], reveal, depth + 1)
        for own in (layouts == layout for layout in np.unique(layouts))
    ]
    numbers = np.concatenate([entries.numbers * ~opened, *(part.numbers for part in parts)])
    return stacked([entries, *parts], np.argsort(numbers, kind="stable")[len(rows) :])


def _inside(
    wrappers: Lines, streams: np.ndarray, times: np.ndarray, reveal: bool, depth: int
) -> Lines:
    """The entries in these wrappers, with what only the wrappers show."""
    text, parents = _inner_text(wrappers, streams)
    text = spelled_out(text)
    layout = Layout(sample_lines(text), wrapped=True)
    parser = functools.partial(parse, layout=layout)
    lines, _ = scan(prepared(text, reveal=reveal), parser, timed=False)
    entries = _inner_entries(lines, wrappers, parents, times[parents])
    entries = _unwrapped(entries, times[parents], reveal, depth)
    outer, count = wrappers.take(parents[entries.numbers - 1]), len(entries.numbers)
    names = outer.names | entries.names
    for field in outer.names.keys() & entries.names.keys():
        rows = np.arange(count) + count * (entries.names[field].codes < 0)
        names[field] = stacked([entries.names[field], outer.names[field]], rows)
    doubts = entries.doubts | (outer.doubts & ~(entries.stated * np.uint8(Doubt.LEVEL)))
    counts = entries.counts * outer.counts
    return dataclasses.replace(
        entries, numbers=outer.numbers, counts=counts, doubts=doubts, names=names
    )


def _inner_entries(lines: Lines, wrappers: Lines, parents: np.ndarray, times: np.ndarray) -> Lines:
    """Each line has its wrapper's time here, and its level unless it names its own."""
    kinds, traces, opens = lines.kinds, lines.kinds == are.TRACE, _openings(lines)
    given = np.where(wrappers.stated, wrappers.levels, _NO_LEVEL)[parents]
    own = np.where(lines.stated | traces | (lines.levels == Level.FATAL), lines.levels, _NO_LEVEL)
    yields = (wrappers.wraps[parents] & are.CARRIES > 0) & (given < Level.FATAL)
    stands = (given == _NO_LEVEL) | (lines.stated & yields)
    levels = np.where(stands, lines.levels, np.maximum(given, own))
    lines = dataclasses.replace(lines, levels=levels, stated=lines.stated | ~stands)
    alone = np.diff(parents, prepend=-1) != 0
    later = np.abs(np.diff(times, prepend=-np.inf)) > _PAUSE
    graver = np.diff(given, prepend=given[0]) > 0
    inside = (kinds == are.FRAME) | (kinds == are.CONTINUED)
    bare = traces & ~np.append(inside[1:], False) & ~np.append(False, inside[:-1])  # of frames
    new = alone & ((kinds == are.UNTIMED) | bare | later | graver)
    opens = _with_crashes(opens | (new & ((kinds != are.BLANK) | (given > Level.ERROR))), lines)
    # An indent alone shows little, where lines name no levels.
    heads = np.maximum.accumulate(np.where(opens, np.arange(len(opens)), -1))
    held = (heads >= 0) & (lines.stated | traces)[heads]
    return _with_continuations(lines, opens | (alone & (kinds == are.CONTINUED) & ~held))


def _inner_text(wrappers: Lines, streams: np.ndarray) -> tuple[bytes, np.ndarray]:
    """The messages as lines, with those that were split made whole, and each line's first row."""
    data, partial = wrappers.texts[0], wrappers.wraps & are.PARTIAL > 0
    escaped = wrappers.wraps & are.ESCAPED > 0
    # Collectors copy Docker's fields without the line ends, so their lack shows nothing if total.
    partial &= np.append(np.diff(streams) == 0, False) & ~(escaped & partial).all()
    starts, ends, lasts = wrappers.spans.T[1:].copy()
    for row in np.flatnonzero(~escaped & (ends < lasts)).tolist():
        ends[row] = lasts[row] if data[ends[row] : lasts[row]].isspace() else ends[row]
    text = np.frombuffer(bytearray(_decoded(Cells(data, starts, ends).raw(), escaped)), np.uint8)
    ends = np.flatnonzero(text == 0)
    last = text.take(ends - 1)
    text[ends[~partial & (last != ord("\n"))]] = ord("\n")
    text[ends[partial & (last == ord("\r"))] - 1] = 0
    line_starts = np.append(0, np.flatnonzero(text == ord("\n"))[:-1] + 1)
    line_starts += text.take(line_starts) == 0
    return text.tobytes().replace(b"\0", b""), ends.searchsorted(line_starts)


def _decoded(pieces: list[bytes], escaped: np.ndarray) -> bytes:
    """The pieces without their escapes, and with a NUL after each."""
    text = b"\0".join([*pieces, b""])
    if escaped.all() or not escaped.any():  # One call serves them all, unless one is damaged.
        whole = _plain(text, escaped[0])
        damaged = escaped[0] and whole == text and b"\\" in text
        if not damaged and whole.count(0) == len(pieces):
            return whole
    return b"".join(one.replace(b"\0", b" ") + b"\0" for one in map(_plain, pieces, escaped))


def _plain(text: bytes, escaped: bool) -> bytes:
    if escaped:
        return unescaped(text.decode(errors="replace")).encode()
    if b"#01" not in text:
        return text
    return _SYSLOG_ESCAPE.sub(lambda code: bytes([int(code[0][1:], 8)]), text)
