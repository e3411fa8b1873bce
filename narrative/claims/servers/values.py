"""The host, user or other value that most of a burst's lines share."""

import collections
import re

import numpy as np

from narrative.history.feed import Feed

_SAMPLE = 200
_LEAST_LINES = 5
_DOMINANT = 0.6  # of the burst's lines, and at least twice its share of other lines
LONGEST_TEXT = 1000
_TOKEN = re.compile(r"\w[\w.@-]*\w")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_FIGURE = re.compile(r"[\d.-]+(?:[a-zA-Z]{1,3}|T[\d.-]+Z?)?")  # a number, a quantity or a date
_NAMED = re.compile(
    r"(?:\b(?:user|for|from|by|on|to|host|client) "
    r"|(?:user|host|client|tenant|account)\w*\"?[=:] ?\"?)"
    r"(?=[\"'/]?(\w[\w.@-]*\w))",
    re.IGNORECASE,
)


def dominant_values(feed: Feed, positions: np.ndarray, template: int | None) -> dict[str, int]:
    """At most two values, addresses first, each with the number of the lines that hold it."""
    if len(positions) < _LEAST_LINES or (feed.rows[positions] < 0).any():
        return {}
    outside = (feed.rows >= 0) & (feed.times >= feed.since)
    outside[positions] = False
    if template is not None:
        alike = outside & (feed.templates.codes == template)
        outside = alike if alike.sum() >= _LEAST_LINES else outside
    inside, others = _shares(feed, positions), _shares(feed, np.flatnonzero(outside))
    fixed = set(_TOKEN.findall(feed.templates.names[feed.templates.codes[positions[0]]]))
    values = [
        value
        for value, share in inside.items()
        if share >= max(_DOMINANT, 2 * others.get(value, 0)) and value not in fixed
    ]
    values = sorted(values, key=lambda value: not _ADDRESS.fullmatch(value))[:2]
    patterns = [re.compile(rf"(?<![\w.@-]){re.escape(value)}(?![\w@]|[.-]\w)") for value in values]
    lines = [text_of(feed, at) for at in positions.tolist()] if values else []
    weights = feed.counts[positions]
    counts = [int(weights @ [bool(own.search(line)) for line in lines]) for own in patterns]
    return {value: n for value, n in zip(values, counts, strict=True) if n * 2 > weights.sum()}


def _shares(feed: Feed, lines: np.ndarray) -> dict[str, float]:
    """The share of some of these lines that holds each address, host or named value."""
    sample = lines[np.unique(np.linspace(0, len(lines) - 1, min(len(lines), _SAMPLE)).astype(int))]
    hosts = feed.log.attributes.get("host")
    counts: collections.Counter[str] = collections.Counter()
    for position in sample.tolist():
        text = text_of(feed, position)
        named = [value for value in _NAMED.findall(text) if not _FIGURE.fullmatch(value)]
        host = hosts.name(feed.rows[position]) if hosts else None
        counts.update(dict.fromkeys([*_ADDRESS.findall(text), *named, *filter(None, [host])], 1))
    return {value: count / len(sample) for value, count in counts.items()}


def text_of(feed: Feed, position: int) -> str:
    """The line, after its host: a table's message does not hold that."""
    hosts, row = feed.log.attributes.get("host"), feed.rows[position]
    return f"{(hosts and hosts.name(row)) or ''} {feed.messages.line(row)[:LONGEST_TEXT]}"
