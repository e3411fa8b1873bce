"""Plain text as JSON Lines, Markdown or HTML, and the words that charts add to it."""

import functools
import html
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from narrative.files import printable
from narrative.language import Phrasebook
from narrative.language.grammar import one_line

# Hebrew, Arabic and the other scripts that are written from right to left, with their marks.
_LETTER = (
    "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
_RIGHT_TO_LEFT = re.compile(f"{_LETTER}+(?: {_LETTER}+)*")
_INLINE_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]")
_BLOCK_MARKUP = re.compile(r"^(\d*)([-+.)=])")
_BREAKS = re.compile(r"[\t\n\u2028\u2029]+")


def json_lines(records: Iterable[Mapping[str, Any]]) -> str:
    # These two are valid in JSON, but many readers of lines would split on them.
    lines = (json.dumps(record, ensure_ascii=False, allow_nan=False) for record in records)
    return "\n".join(lines).replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


def markdown(text: str) -> str:
    """One line of plain text that Markdown shows as it is."""
    escaped = _INLINE_MARKUP.sub(r"\\\g<0>", _BREAKS.sub(" ", printable(text)))
    is_decimal = re.match(r"\d+\.\d", escaped)
    return escaped if is_decimal else _BLOCK_MARKUP.sub(r"\1\\\2", escaped)


def attribute(plain: str) -> str:
    """Text for a quoted attribute or a `<title>`, without control codes or direction overrides."""
    return html.escape(one_line(printable(plain)))


def text(plain: str) -> str:
    """Text for an element. Right-to-left words are isolated, or they would swap nearby figures.

    >>> text("<b>\\u202eA & B")
    '&lt;b&gt;A &amp; B'
    """
    return _RIGHT_TO_LEFT.sub(
        r"<bdi>\g<0></bdi>", html.escape(one_line(printable(plain)), quote=False)
    )


def linked(plain: str, names: Sequence[str], addresses: Mapping[str, str]) -> str:
    """As `text`, with links. A name that stands there more often than in `names` gets none.

    >>> linked("In 2019, 2019 led US & EU.", ["2019", "US & EU"], {"2019": "a", "US & EU": "b"})
    'In 2019, 2019 led <a href="#b">US &amp; EU</a>.'
    """
    spelled = [one_line(name) for name in names]
    address_of = {one: addresses[name] for one, name in zip(spelled, names, strict=True) if one}
    longest_first = "|".join(map(re.escape, sorted(address_of, key=len, reverse=True)))
    parts = re.split(rf"(?<!\w)({longest_first})(?!\w)", plain) if address_of else [plain]
    return "".join(
        f'<a href="#{address_of[part]}">{text(part)}</a>'
        if n % 2 and parts[1::2].count(part) <= spelled.count(part)
        else " " * part.startswith(" ") + text(part) + " " * (part.endswith(" ") and len(part) > 1)
        for n, part in enumerate(parts)
    )


@functools.cache
def words(book: str, lang: str) -> Callable[[str], str]:
    """Looks up a book's stock phrases, with their slots still open."""
    return Phrasebook(lang, book).text
