"""What a text about a server's log states, in the log's own times and lines."""

import dataclasses
import datetime
from typing import Any

import numpy as np

from narrative.data.log import Level
from narrative.data.times import SECOND
from narrative.files import one_line
from narrative.noticing.servers.feed import ENOUGH_HISTORY, Feed
from narrative.noticing.servers.signs import Sign, Weighed, What
from narrative.noticing.servers.values import dominant_values
from narrative.plan import Fact, Kind, Oddity
from narrative.reading.text_logs.lines import REQUEST_MARK
from narrative.reading.text_logs.records import unescaped
from narrative.reading.text_logs.templates import VALUE

_LONGEST_QUOTE, _LONGEST_LINE = 160, 1000
_KINDS = {
    What.BURST: Kind.BURST,
    What.LINES: Kind.EVENT,
    What.SHARE: Kind.TREND,
    What.MISSED: Kind.MISSING,
    What.SILENCE: Kind.SILENCE,
    What.ERRORS: Kind.COUNT,
    What.VOLUME: Kind.COUNT,
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Quote:
    """A real line."""

    file: str
    line: int
    text: str
    message: str  # the part of it that a sentence quotes
    level: Level
    stated: bool
    is_request: bool
    time: datetime.datetime

    @classmethod
    def of(cls, feed: Feed, position: int) -> "Quote | None":
        """None for a line of the history."""
        row, messages = int(feed.rows[position]), feed.log.messages
        if row < 0 or messages is None:
            return None
        text = messages.line(row)[:_LONGEST_LINE]
        message = messages.message(row)[:_LONGEST_LINE].strip() or text
        if text.startswith("{") and not message.startswith("{"):
            message = unescaped(message).strip().partition("\n")[0]
        return cls(
            file=messages.file_names[messages.files[row]],
            line=int(messages.numbers[row]),
            text=text,
            message=message if len(message) <= _LONGEST_QUOTE else f"{message[:_LONGEST_QUOTE]}…",
            level=Level(messages.levels[row]),
            stated=bool(messages.stated[row]),
            is_request=REQUEST_MARK in (messages.wordings.name(row) or ""),
            time=moment(feed, int(feed.times[position])),
        )

    def to_json(self) -> dict[str, Any]:
        return {"file": self.file, "line": self.line, "quote": self.text}


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class ServerFact(Fact):
    """`label` is a template, or empty if the fact is about several. `amount` counts lines."""

    start: datetime.datetime
    end: datetime.datetime
    sign: Sign = dataclasses.field(repr=False)
    quote: Quote | None
    basis: str = "usual"  # what it is set against: with a short history, the "rest" or "before"
    values: tuple[tuple[str, int], ...] = ()  # those that dominate, with their counts of lines

    @classmethod
    def of(cls, feed: Feed, found: Weighed) -> "ServerFact":
        sign = found.fact
        many = sign.what in (What.BURST, What.SHARE) and not sign.repeats_others
        values = dominant_values(feed, sign.positions, sign.template) if many else []
        short = "before" if feed.earlier_only else "rest"
        return cls(
            kind=_KINDS[sign.what],
            label=_label(feed, sign),
            start=moment(feed, sign.start),
            end=moment(feed, sign.end),
            unusual=found.severity is not None,
            severity=found.severity,
            probability=sign.probability,
            reason=_reason(sign),
            oddity=Oddity.NEW if sign.new else None,
            amount=sign.count,
            sign=sign,
            quote=Quote.of(feed, _typical(feed, sign)) if len(sign.positions) else None,
            basis=short if feed.history(sign.start) < ENOUGH_HISTORY else "usual",
            values=tuple(values),
        )

    def to_json(self) -> dict[str, Any]:
        sign = self.sign
        figures = {
            What.BURST: {"rate": rate_of(sign) * 60, "usual_rate": sign.usual and sign.usual * 60},
            What.SHARE: {"share": sign.count / max(sign.total, 1), "usual_share": sign.usual},
            What.MISSED: {"every": sign.usual},
            What.SILENCE: {"usual_lines": sign.usual},
            What.VOLUME: {"usual_lines": sign.usual},
        }
        return {
            **super().to_json(),
            "level": sign.level.name.lower(),
            "over": sign.over,
            **figures.get(sign.what, {}),
            **(self.quote.to_json() if self.quote else {}),
            **({"values": dict(self.values)} if self.values else {}),
        }


def moment(feed: Feed, time: int) -> datetime.datetime:
    """An instant on the log's clock, with its offset where the log has one."""
    offset = int(feed.offset(time))
    wall: Any = np.datetime64(time + offset, "us").item()
    zone = datetime.timezone(datetime.timedelta(microseconds=offset))
    return wall if feed.log.start_offsets is None else wall.replace(tzinfo=zone)


def rate_of(burst: Sign) -> float:
    """Lines a second."""
    return burst.count * SECOND / max(burst.end - burst.start, SECOND)


def _label(feed: Feed, sign: Sign) -> str:
    if sign.what is What.MISSED:  # Other jobs of its template may well have run.
        wording = feed.wordings.name(int(sign.positions[0])) or ""
        if REQUEST_MARK not in wording:
            return one_line(wording.replace("0", VALUE))[:_LONGEST_QUOTE]
    return "" if sign.template is None else feed.templates.names[sign.template]


def _typical(feed: Feed, sign: Sign) -> int:
    """The first of the log's own lines that has the sign's commonest template."""
    own = sign.positions[feed.rows[sign.positions] >= 0]
    own = own if len(own) else sign.positions
    templates = feed.templates.codes[own]
    return int(own[(templates == np.bincount(templates).argmax()).argmax()])


def _reason(sign: Sign) -> str:
    seconds, usual = (sign.end - sign.start) / SECOND, sign.usual or 0
    return {
        What.BURST: f"{sign.count} lines in {seconds:.0f} s, where {usual * seconds:.2g} are usual",
        What.LINES: "never seen before" if sign.new else f"{sign.count} at this level",
        What.SHARE: f"{sign.count} errors in {sign.total} lines, where {usual:.2%} is usual",
        What.MISSED: f"due every {usual:.0f} s, and absent {sign.count} of those times",
        What.SILENCE: f"no line for {seconds:.0f} s",
        What.ERRORS: f"{sign.count} errors with this template",
        What.VOLUME: f"{sign.count} lines, where {usual:.0f} are usual",
    }[sign.what]
