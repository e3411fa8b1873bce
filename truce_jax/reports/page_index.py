"""A page's addresses, and its index with the controls for search and order."""

import collections
import dataclasses
import datetime
import re
import unicodedata
from collections.abc import Sequence

from narrative.language import get_language
from narrative.planning.ranking import ranked
from narrative.reading.values.time_shapes import plain_word
from narrative.showing.html import badge
from narrative.showing.markup import text, words
from narrative.showing.results import Result

_LONGEST_NAME = 60  # characters of a name in an address


@dataclasses.dataclass(frozen=True, eq=False)
class Entry:
    result: Result
    address: str
    rank: int  # 0 for the gravest
    short_name: str  # empty if the title is short enough

    def link(self, name: str = "") -> str:
        return f'<a href="#{self.address}">{text(name or self.result.title) or self.address}</a>'


def entries_of(results: Sequence[Result]) -> list[Entry]:
    """An address comes from the subject and the time, so it survives new rows in the file."""
    ranks = {result: rank for rank, result in enumerate(ranked(results))}
    uses: collections.Counter[str] = collections.Counter()
    entries, several = [], len({result.subject for result in results} - {None}) > 1
    for result in results:
        address = _address(result)
        uses[address] += 1
        # No name gives a "~", so a numbered address cannot be another's.
        numbered = address if uses[address] == 1 else f"{address}~{uses[address]}"
        entries.append(Entry(result, numbered, ranks[result], _short_name(result, several)))
    return entries


def index(entries: Sequence[Entry], lang: str) -> str:
    """The controls are hidden until the script shows them."""
    say = words("pages", lang)
    orders = ["given", "name"]
    if any(entry.result.severity or entry.result.surprise for entry in entries):
        orders.insert(1, "severity")
    options = "".join(f'<option value="{one}">{say(f"orders.{one}")}</option>' for one in orders)
    items = "".join(
        f"<li>{entry.link(entry.short_name)}{badge(entry.result)}</li>" for entry in entries
    )
    return f"""<nav id="page-index" aria-labelledby="page-index-title" tabindex="-1">
<h2 id="page-index-title">{say("index")}</h2>
<form role="search" hidden>
<label>{say("search")} <input type="search" autocomplete="off" aria-keyshortcuts="/"></label>
<label>{say("order")} <select autocomplete="off">{options}</select></label>
<output data-template="{say("found")}"></output>
</form>
<a class="skip" href="#page-details">{say("skip")}</a>
<ol>{items}</ol>
</nav>"""


def is_a_day(result: Result) -> bool:
    """Whether it covers about a day, and so has a place in a calendar."""
    return result.details.get("period") in ("day", "sleep")


def kind_of(result: Result) -> str:
    """What a page calls it."""
    return "day" if result.kind == "period" and is_a_day(result) else result.kind


def _short_name(result: Result, several_subjects: bool) -> str:
    """The titles of days and cases are too long for a list."""
    if result.kind == "case":
        return result.subject or ""
    if not (result.date and is_a_day(result)):
        return ""
    with result.dates_shown.applied():
        date = get_language(result.lang).date(result.date)
    return f"{result.subject}, {date}" if several_subjects and result.subject else date


def _address(result: Result) -> str:
    """Such as `zimbabwe`, `anna.2024-03-16` or `incident.cpu.2024-05-01T0915`."""
    named = result.kind in ("comparison", "overview", "incident")
    parts = [result.kind if named else "", _slug(result.subject or "")]
    if result.kind in ("series", "period", "incident"):
        parts.append(_when(result))
    address = ".".join(filter(None, parts)) or result.kind
    return f"{address}~" if address.startswith("page-") else address  # The page's own ids.


def _when(result: Result) -> str:
    if result.date and is_a_day(result):
        return result.date.isoformat()
    if result.start is None:
        return ""
    clock = "" if result.start.time() == datetime.time() else f"T{result.start:%H%M}"
    return result.start.date().isoformat() + clock


def _slug(name: str) -> str:
    plain = unicodedata.normalize("NFC", plain_word(name))
    return "-".join(re.findall(r"\w+", plain))[:_LONGEST_NAME]
