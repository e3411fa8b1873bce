"""A page's addresses, and its index with the controls for search and order."""

import collections
import dataclasses
import datetime
import re
import unicodedata
from collections.abc import Sequence

from narrative.language import get_language
from narrative.showing import Exhibit
from narrative.showing.html import badge
from narrative.showing.markup import text, words

_LONGEST_NAME = 60  # characters of a name in an address


@dataclasses.dataclass(frozen=True, eq=False)
class Entry:
    exhibit: Exhibit
    address: str
    rank: int  # 0 for the gravest
    short_name: str  # empty if the title is short enough

    def link(self, name: str = "") -> str:
        return f'<a href="#{self.address}">{text(name or self.exhibit.title) or self.address}</a>'


def entries_of(exhibits: Sequence[Exhibit]) -> list[Entry]:
    """An address comes from the subject and the time, so it survives new rows in the file."""

    def gravity(n: int) -> tuple[bool, bool, float]:
        one = exhibits[n]
        return one.severity != "alert", one.severity != "note", -one.surprise

    ranks = {n: rank for rank, n in enumerate(sorted(range(len(exhibits)), key=gravity))}
    uses: collections.Counter[str] = collections.Counter()
    entries, several = [], len({exhibit.subject for exhibit in exhibits} - {None}) > 1
    for n, exhibit in enumerate(exhibits):
        address = _address(exhibit)
        uses[address] += 1
        # No name gives a "~", so a numbered address cannot be another's.
        numbered = address if uses[address] == 1 else f"{address}~{uses[address]}"
        entries.append(Entry(exhibit, numbered, ranks[n], _short_name(exhibit, several)))
    return entries


def index(entries: Sequence[Entry], lang: str) -> str:
    """The controls are hidden until the script shows them."""
    say = words("pages", lang)
    orders = ["given", "name"]
    if any(entry.exhibit.severity or entry.exhibit.surprise for entry in entries):
        orders.insert(1, "severity")
    options = "".join(f'<option value="{one}">{say(f"orders.{one}")}</option>' for one in orders)
    items = "".join(
        f"<li>{entry.link(entry.short_name)}{badge(entry.exhibit)}</li>" for entry in entries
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


def _short_name(exhibit: Exhibit, several_subjects: bool) -> str:
    """The titles of days and cases give their whole stretch, which is too long for a list."""
    if exhibit.kind == "case":
        return exhibit.subject or ""
    if exhibit.kind != "period" or exhibit.date is None:
        return ""
    date = get_language(exhibit.lang).date(exhibit.date)
    return f"{exhibit.subject}, {date}" if several_subjects and exhibit.subject else date


def _address(exhibit: Exhibit) -> str:
    """Such as `zimbabwe`, `anna.2024-03-16` or `incident.cpu.2024-05-01T0915`."""
    parts: list[str] = (
        [exhibit.kind] if exhibit.kind in ("comparison", "overview", "incident") else []
    )
    parts.append(_slug(exhibit.subject or ""))
    if exhibit.kind in ("series", "period", "incident"):
        parts.append(_when(exhibit))
    address = ".".join(filter(None, parts)) or exhibit.kind
    return f"{address}~" if address.startswith("page-") else address  # The page's own ids.


def _when(exhibit: Exhibit) -> str:
    if exhibit.date is not None and exhibit.kind == "period":
        return exhibit.date.isoformat()
    if exhibit.start is None:
        return ""
    clock = "" if exhibit.start.time() == datetime.time() else f"T{exhibit.start:%H%M}"
    return exhibit.start.date().isoformat() + clock


def _slug(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return "-".join(re.findall(r"\w+", unicodedata.normalize("NFC", plain)))[:_LONGEST_NAME]
