"""Plain text or Markdown as paragraphs of sentences, and the language that they are in."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from narrative.errors import InputError
from narrative.files import printable
from narrative.language import LANGUAGES
from truce_jax.checking.lexicon import folded, lexicon_of

MOST_CHARACTERS = 1_000_000
LONGEST_SENTENCE = 2_000  # characters. A longer one is left unchecked.
_FENCE = re.compile(r" {0,3}(```|~~~)")
_BLOCK = re.compile(r"\s*(?:#{1,6} |[-*+] (?:\[[ xX]\] )?|\d{1,3}[.)] )")
_NO_PROSE = re.compile(r"\s*(?:[-=*_|: ]{3,}$|\[[^\]]{1,99}\]: |<!--.{0,999}-->\s*$)")
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()\s]{0,999}\)")
_EMPHASIS = re.compile(
    r"\\([^\w\s]|_)|\*{1,3}(?=\S)|(?<=\S)\*{1,3}|`|(?<!\w)_{1,3}|_{1,3}(?!\w)|~~"
)
_END = re.compile(r"(?<![.!?])[.!?]+[\"'”’)]?(?:\s+|(?=[A-Z][a-z]))")


def paragraphs_of(text: str, lang: str, names: Iterable[str] = ()) -> list[list[str]]:
    """Code is left out, and so are the marks of Markdown. No sentence ends inside a name.

    >>> paragraphs_of("# Sales\\nThey **rose**. In the U.S. they fell.\\n- A list.", "en")
    [['Sales'], ['They rose.', 'In the U.S. they fell.'], ['A list.']]
    """
    kept = set(lexicon_of(lang).abbreviations)
    kept.update(folded(word) for name in names for word in re.findall(r"(\w+)\. ", name))
    blocks = (_EMPHASIS.sub(r"\1", _LINK.sub(r"\1", block)) for block in _blocks(text))
    return [own for block in blocks if (own := list(_sentences(block, kept)))]


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"the text is of type {type(text).__name__}: give a string")
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters, and at most {MOST_CHARACTERS:,} are checked. "
            "Check it in parts."
        )


def _blocks(text: str) -> Iterator[str]:
    lines, fence = list[str](), None
    for line in [
        *printable(
            unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
        ).split("\n"),
        "",
    ]:
        line = line.lstrip("> \t")
        opens = _FENCE.match(line)
        if fence or opens:
            fence = None if fence and opens and opens[1] == fence else fence or (opens and opens[1])
            line = ""
        block, alone = _BLOCK.match(line), line.startswith(("#", "|"))
        if block or alone or not line.strip() or _NO_PROSE.match(line):
            yield " ".join(lines)
            lines = []
        if not _NO_PROSE.match(line):
            lines.append(line[block.end() if block else 0 :].strip())
        if alone:
            yield " ".join(lines)
            lines = []


def _sentences(block: str, abbreviations: set[str]) -> Iterator[str]:
    start = 0
    for end in _END.finditer(block):
        word = re.split(r"[^\w.]", folded(block[max(end.start() - 12, 0) : end.start()]))[-1]
        following = block[end.end() : end.end() + 1]
        initials = re.fullmatch(r"(?:[a-z]\.)+[a-z]", word) and not re.match(
            r"(?:It|The|In|This|They)\b", block[end.end() : end.end() + 5]
        )
        if end[0][0] == "." and (
            word in abbreviations
            or initials
            or (len(word) == 1 and word.isalpha() and not following.isupper())
        ):
            continue
        yield block[start : end.end()].strip()
        start = end.end()
    if block[start:].strip():
        yield block[start:].strip()


def language_of(text: str) -> str:
    """The one whose lexicon knows the most of its words."""
    words = re.findall(r"[^\W\d_]{2,}|à", folded(text[:5000]))
    return max(LANGUAGES, key=lambda lang: sum(word in lexicon_of(lang).phrases for word in words))
