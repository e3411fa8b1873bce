"""A stretch of a server's log, some of the lines in it, and the one that is quoted."""

import collections
import dataclasses
import functools
import re
from typing import Any, Self

import numpy as np

from narrative.claims.claim import Claim, unstated
from narrative.data.log import Level
from narrative.history.feed import Feed
from narrative.reading.text_logs.records import unescaped

LONGEST_QUOTE, _LONGEST_LINE = 160, 1000
_MOST_WORDS, _MOST_WORDS_OF_EXCEPTION = 28, 12  # judgements, to keep an incident's text short
_LONGEST_TRACE = 50_000  # characters that are searched, from its end
_SAMPLE = 50  # stack traces that are read to find the commonest exception
_EXCEPTION = re.compile(
    r'(?:^[ \t]*+|Caused by: |\\n|: ?")'
    r"((?:[\w$]++\.)*+[A-Z][\w$]*(?:Error|Exception|Throwable|Timeout|Exit|Interrupt|NotExist)"
    r'(?::(?:(?!\\n|"[,}]).)*+|(?=\\n|"|$)))',
    re.MULTILINE,
)


def shortened(text: str, words: int = _MOST_WORDS) -> str:
    ends = [word.end() for word in re.finditer(r"\S+", text[:LONGEST_QUOTE])]
    stop = ends[words - 1] if len(ends) > words else LONGEST_QUOTE
    return text if len(text) <= stop else f"{text[:stop]}…"


@dataclasses.dataclass(frozen=True)
class Quote:
    """One of the log's own lines."""

    feed: Feed = dataclasses.field(repr=False)
    position: int

    @property
    def row(self) -> int:
        return int(self.feed.rows[self.position])

    @property
    def message(self) -> str:
        """The part of the line that a sentence quotes."""
        text = self.place["quote"]
        message = self.feed.messages.message(self.row)[:_LONGEST_LINE].strip() or text
        if text.startswith("{") and not message.startswith("{"):
            message = unescaped(message).strip().partition("\n")[0]
        return shortened(message)

    @functools.cached_property
    def exception(self) -> str | None:
        """The last that its stack trace names, unless the message names it too."""
        if self.feed.levels[self.position] < Level.WARNING:
            return None
        found = _EXCEPTION.findall(self.feed.messages.entry(self.row)[-_LONGEST_TRACE:])
        if not found or found[-1].partition(":")[0] in self.message:
            return None
        return shortened(found[-1].strip(), _MOST_WORDS_OF_EXCEPTION)

    @functools.cached_property
    def place(self) -> dict[str, Any]:
        messages = self.feed.messages
        return {
            "file": messages.file_names[messages.files[self.row]],
            "line": int(messages.numbers[self.row]),
            "quote": messages.line(self.row)[:_LONGEST_LINE],
        }

    def to_json(self) -> dict[str, Any]:
        return self.place | ({"exception": self.exception} if self.exception else {})


class Stretch(Claim):
    """About the time from `start` to `end`, both included."""

    feed: Feed = unstated()
    start: int
    end: int

    @property
    def within(self) -> np.ndarray:
        """The positions of all its lines."""
        return np.arange(*self.feed.times.searchsorted([self.start, self.end + 1]))

    def written(self, name: str, field: Any) -> Any:
        return self.feed.moment(field) if name in ("start", "end", "since") else field


class Lines(Stretch):
    """About `amount` lines at a `level`. With no `template`, they are at that level or above."""

    amount: int
    level: Level = unstated(default=Level.INFO)
    template: int | None = unstated(default=None)
    positions: np.ndarray = unstated()  # for an absence, the last line before
    over: bool = True

    @classmethod
    def of(cls, feed: Feed, positions: np.ndarray, **fields: Any) -> Self:
        """From the first of these lines to the last, unless the `fields` give other times."""
        start, end = feed.times[positions[[0, -1]]].tolist()
        own: Any = {"start": start, "end": end, "amount": int(feed.counts[positions].sum())}
        return cls(feed=feed, positions=positions, **own | fields)

    @property
    def label(self) -> str:
        return "" if self.template is None else self.feed.templates.names[self.template]

    @property
    def reason(self) -> str:
        return f"{self.amount} at this level"

    @functools.cached_property
    def quote(self) -> Quote | None:
        """Its first line with the commonest template, status and exception, outside the history."""
        feed = self.feed
        own = self.positions[feed.rows[self.positions] >= 0]
        if not len(own):
            return None
        own = own[_is_commonest(feed.templates.codes[own])]
        own = own[_is_commonest(feed.messages.statuses[feed.rows[own]])]
        quotes = [Quote(feed, at) for at in own[:: -(-len(own) // _SAMPLE)].tolist()]
        names = [(quote.exception or "").partition(":")[0] for quote in quotes]
        return quotes[names.index(collections.Counter(names).most_common(1)[0][0])]

    def alike(self, positions: np.ndarray) -> np.ndarray:
        """Those of the lines that are of its sort."""
        feed, levels = self.feed, self.feed.levels[positions]
        if self.template is None:
            graver = (levels >= self.level) | (self.level <= Level.INFO)
            return positions[graver & feed.heeded[positions]]
        own = feed.templates.codes[positions] == self.template
        return positions[own & (levels == self.level)]

    def holds(self) -> bool:
        return 0 < self.amount == self.feed.count(self.alike(self.within))

    def evidence(self) -> list[Quote]:
        return [self.quote] if self.quote else []

    def stated(self) -> dict[str, Any]:
        return super().stated() | {"label": self.label, "level": self.level.name.lower()}

    def as_fact(self) -> dict[str, Any]:
        fact = super().as_fact()
        fact |= {"oddity": "new"} if fact.pop("new", False) else {}
        return fact | (self.quote.to_json() if self.quote else {})


def _is_commonest(codes: np.ndarray) -> np.ndarray:
    return codes == np.bincount(codes).argmax()
