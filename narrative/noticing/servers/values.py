"""The host, user or other value that most of a burst's lines share."""

import collections
import re

import numpy as np

from narrative.noticing.servers.feed import Feed

_SAMPLE = 200
_LEAST_LINES = 5
_DOMINANT = 0.6  # of the burst's lines, and at least twice its share of other lines
_LONGEST = 1000
_TOKEN = re.compile(r"\w[\w.@-]*\w")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_FIGURE = re.compile(r"[\d.-]+(?:[a-zA-Z]{1,3}|T[\d.-]+Z?)?")  # a number, a quantity or a date
_NAMED = re.compile(
    r"(?:\b(?:user|for|from|by|on|to|host|client) "
    r"|(?:user|host|client|tenant|account)\w*\"?[=:] ?\"?)"
    r"(?=[\"'/]?(\w[\w.@-]*\w))",
    re.IGNORECASE,
)


def dominant_values(
    feed: Feed, positions: np.ndarray, template: int | None
) -> list[tuple[str, int]]:
    """At most two values, addresses first, each with the number of the lines that hold it."""
    rows = feed.rows[positions]
    if len(rows) < _LEAST_LINES or (rows < 0).any():
        return []
    outside = feed.rows >= 0
    outside[positions] = False
    if template is not None:
        alike = outside & (feed.templates.codes == template)
        outside = alike if alike.sum() >= _LEAST_LINES else outside
    inside, others = (_shares(feed, own) for own in (rows, feed.rows[outside]))
    fixed = set(_TOKEN.findall(feed.templates.names[feed.templates.codes[positions[0]]]))
    values = [
        value
        for value, share in inside.items()
        if share >= max(_DOMINANT, 2 * others.get(value, 0)) and value not in fixed
    ]
    values = sorted(values, key=lambda value: not _ADDRESS.fullmatch(value))[:2]
    patterns = [re.compile(rf"(?<![\w.@-]){re.escape(value)}(?![\w@]|[.-]\w)") for value in values]
    lines = [_text(feed, row) for row in rows.tolist()] if values else []
    weights = feed.counts[positions]
    counts = [int(weights @ [bool(own.search(line)) for line in lines]) for own in patterns]
    return [pair for pair in zip(values, counts, strict=True) if pair[1] * 2 > weights.sum()]


def _shares(feed: Feed, rows: np.ndarray) -> dict[str, float]:
    """The share of some of these lines that holds each address, host or named value."""
    sample = rows[np.unique(np.linspace(0, len(rows) - 1, min(len(rows), _SAMPLE)).astype(int))]
    hosts = feed.log.attributes.get("host")
    counts: collections.Counter[str] = collections.Counter()
    for row in sample.tolist():
        text = _text(feed, row)
        named = [value for value in _NAMED.findall(text) if not _FIGURE.fullmatch(value)]
        host = hosts.name(row) if hosts else None
        counts.update(dict.fromkeys([*_ADDRESS.findall(text), *named, *filter(None, [host])], 1))
    return {value: count / len(sample) for value, count in counts.items()}


def _text(feed: Feed, row: int) -> str:
    """The line, after its host: a table's message does not hold that."""
    assert feed.log.messages is not None
    hosts = feed.log.attributes.get("host")
    return f"{(hosts and hosts.name(row)) or ''} {feed.log.messages.line(row)[:_LONGEST]}"
