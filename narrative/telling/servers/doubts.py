"""What a stretch of a server's log leaves unjudged. Calm is claimed only where nothing is."""

import dataclasses

import numpy as np

from narrative.data.log import Doubt, Level
from narrative.noticing.servers.feed import Feed
from narrative.telling.servers.facts import moment
from narrative.telling.servers.sentences import Words
from narrative.writing.sentences import Sentence


@dataclasses.dataclass(frozen=True)
class Doubts:
    lines: dict[str, int]  # under the key of each reason's phrase
    now: int
    allow_calm: bool

    @classmethod
    def of(cls, feed: Feed, later: np.ndarray, start: int, end: int) -> "Doubts":
        """`later` has the levels of the lines after now, which the last stretch reports."""
        assert feed.log.messages is not None
        messages, rows = feed.log.messages, feed.rows_within(start, end)
        lines = {"unread": int(messages.unread_after[rows].sum())}
        for doubt in (Doubt.LEVEL, Doubt.MESSAGE, Doubt.TAIL):
            own = rows[messages.doubts[rows] & doubt.value > 0]
            lines[str(doubt.name).lower()] = int(messages.counts[own].sum())
        later = later if end > feed.end else later[:0]
        allow_calm = not any(lines.values()) and not (later >= Level.ERROR).any()
        return cls(lines | {"later": len(later)}, feed.end, allow_calm)

    def told(self, words: Words, feed: Feed) -> list[Sentence]:
        now = words.language.time(moment(feed, self.now))
        return [
            words.sentence(words.numbered(count, f"doubt.{reason}", now=now))
            for reason, count in self.lines.items()
            if count
        ]
