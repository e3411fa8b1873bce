"""Plain text or Markdown as paragraphs of sentences, and the language that they are in."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from narrative.errors import InputError
from narrative.files import printable
from narrative.language import LANGUAGES
from truce_jax.checking.words.lexicon import folded, lexicon_of

MOST_CHARACTERS = 1_000_000
LONGEST_SENTENCE = 2_000  # characters. A longer one is left unchecked.
_LONGEST_LABEL = 60  # characters of a table's heading, which each of its cells repeats

# Every repeat here is bounded, or stops at its own opening mark, so that time stays linear.
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n)(?:.*\n){0,99}?(?:---|\.\.\.)\n")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_QUOTE = re.compile(r"[ \t]*(?:>(?![\d$€£=])[ \t]*)*")  # but ">50" is a figure
_FENCE = re.compile(r"`{3,}(?![^`]*`)|~{3,}")
_HEADING = re.compile(r"#{1,6}(?:[ \t]|$)")
_ITEM = re.compile(r"(?:[-*+•]|(?P<number>\d{1,3})[.)])[ \t]+(?:\[[ xX]\] )?|\[\^\w+\]: ")
_NO_PROSE = re.compile(r"[-=*_|: \t]*$|\[[^\]^]{1,99}\]: ")
_ADDRESS = r"\((?:[^()\n]|\([^()\n]{0,99}\)){0,999}\)|\[[^\[\]]{0,99}\]"
_LINK = re.compile(rf"!?\[([^\[\]]{{0,999}})\](?:{_ADDRESS})")
_WITHDRAWN = re.compile(r"\[\^\w{1,99}\]|~~[^~]{1,999}~~ ?")  # footnotes, and what is struck out
_EMPHASIS = re.compile(
    r"\\([^\w\s]|_)|(?<![\w*])\*{1,3}(?=[^\s*])|(?<=[^\s*])\*{1,3}(?![\w*])|`"
    r"|(?<!\w)_{1,3}(?=\S)|(?<=\S)_{1,3}(?!\w)"
)
_END = re.compile(
    r"(?=[.!?A-T])(?:(?<![.!?])[.!?]++(?:[\"'”’)]|\s»)?(?:\s+|(?=[A-Z][a-z]))"
    # Pasted lines often run on, as in "it fell in 2015It rose".
    r"|(?=(?:The|There|It|From|Between|After) )(?:(?<=[12]\d{3})|(?<=[a-z]{3})))"
)
_MARKS = frozenset("[~&\\*`_")
_INITIALS = re.compile(r"(?:[a-z]\.)+[a-z]")
_OPENING = re.compile(r"(?:It|The|In|This|They)\b")


def paragraphs_of(text: str, lang: str, names: Iterable[str] = ()) -> list[list[str]]:
    """Code is left out, and so are the marks of Markdown. No sentence ends inside a name.

    >>> paragraphs_of("# Sales\\nThey **rose**. In the U.S. they fell.\\n- A list.", "en")
    [['Sales'], ['They rose.', 'In the U.S. they fell.'], ['A list.']]
    """
    short = lexicon_of(lang).abbreviations
    stopped = [one for one in names if _END.search(f"{one} ")]
    return [own for one in _blocks(text) if (own := list(_sentences(_plain(one), short, stopped)))]


def check_length(text: str) -> None:
    if not isinstance(text, str):
        raise InputError(f"the text is of type {type(text).__name__}: give a string")
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"The text has {len(text):,} characters, and at most {MOST_CHARACTERS:,} are checked. "
            "Check it in parts."
        )


def language_of(text: str) -> str:
    """The one whose lexicon knows the most of its words, code aside."""
    prose = (" ".join(_prose_lines(text[:50_000])) if "\n" in text else text)[:5000]
    words = re.findall(r"[^\W\d_]{2,}|à", folded(prose))
    return max(LANGUAGES, key=lambda lang: sum(map(lexicon_of(lang).phrases.__contains__, words)))


def _prose_lines(text: str) -> Iterator[str]:
    """Each line without its indent and its marks of quotation. A block of code is a blank line."""
    text = printable("\n".join(unicodedata.normalize("NFC", text).splitlines()) + "\n")
    fence, indented, in_list = "", True, False  # `indented`: an indent here would make code
    for whole in _COMMENT.sub("", _FRONT_MATTER.sub("", text)).split("\n"):
        line = _QUOTE.sub("", whole, count=1).rstrip()
        if fence:
            fence = "" if line.startswith(fence) and not line.strip(fence[0]) else fence
        elif opening := _FENCE.match(line):
            fence = opening[0]
            yield ""
        elif not (indented and whole.startswith(("    ", "\t")) and _is_code(line, in_list)):
            indented = not line
            if line and not whole[0].isspace():
                in_list = bool(_ITEM.match(line))
            yield line


def _is_code(line: str, in_list: bool) -> bool:
    """Plain text is often indented too, so a line that reads as a sentence is kept."""
    return not (in_list or line[:1].isupper() or line.endswith("."))


def _blocks(text: str) -> Iterator[str]:
    """Paragraphs, headings, the items of lists and the cells of tables, each on one line."""
    lines, columns, in_item = list[str](), list[str](), False
    for line in _prose_lines(text):
        if columns and "|" in line:
            yield from _labelled(_cells(line), columns)
            continue
        blank, heading, item = _NO_PROSE.match(line), _HEADING.match(line), _ITEM.match(line)
        is_a_rule = blank and lines and "|" in line and "-" in line and "|" in lines[-1]
        columns = _cells(lines.pop()) if is_a_rule else []
        if item and lines and not in_item and item["number"] not in (None, "1"):
            item = None  # A paragraph was wrapped just before "120. Then".
        if blank or heading or item:
            yield " ".join(lines)
            lines, in_item = [], bool(item)
        if heading:
            yield line.strip("# \t")
        elif not blank:
            lines.append(line[item.end() :] if item else line)
    yield " ".join(lines)


def _cells(row: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|"))
    return [cell.strip() for cell in cells]


def _labelled(cells: list[str], columns: list[str]) -> Iterator[str]:
    """A cell means nothing without its column and its row: "Sales, 2020: 95"."""
    if len(cells) == 1 or len(cells[0]) > _LONGEST_LABEL:
        yield cells[0]
    for column, cell in zip(columns[1 : len(cells)], cells[1:], strict=False):
        labels = (one[:_LONGEST_LABEL] for one in (column, cells[0]) if one)
        yield cell and f"{', '.join(labels)}: {cell}"


def _plain(block: str) -> str:
    if _MARKS.isdisjoint(block):
        return block
    block = _LINK.sub(r"\1", _WITHDRAWN.sub("", block)).replace("&nbsp;", "\xa0")
    return _EMPHASIS.sub(r"\1", block)


def _sentences(block: str, abbreviations: frozenset[str], names: list[str]) -> Iterator[str]:
    start, blanked = 0, block
    for name in names:  # A stop at the end of a name is also the sentence's, before a capital.
        blanked = re.sub(rf"{re.escape(name)}(?! [A-Z])", "_" * len(name), blanked)
    for end in _END.finditer(blanked):
        if end[0][:1] != "." or not _is_abbreviation(block, end, abbreviations):
            yield block[start : end.end()].strip()
            start = end.end()
    if rest := block[start:].strip():
        yield rest


def _is_abbreviation(block: str, stop: re.Match[str], abbreviations: frozenset[str]) -> bool:
    word = re.split(r"[^\w.]", folded(block[max(stop.start() - 12, 0) : stop.start()]))[-1]
    following = block[stop.end() : stop.end() + 5]
    if word in abbreviations:
        return True
    if _INITIALS.fullmatch(word):
        return not _OPENING.match(following)
    return len(word) == 1 and word.isalpha() and not following[:1].isupper()
