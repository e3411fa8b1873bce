"""Secrets that only their names give away, as in password=sesame."""

import re

from narrative.reading.masking import names
from narrative.reading.masking.cues import HIDDEN, LOOK_BACK, MASK, Found
from narrative.reading.masking.names import Telling

_FURTHEST = 4096  # bytes of a container, or of escaped text; a cookie's limit, by RFC 6265
# An escaped mark is respelled as the plain one, and padded to its length so that places hold:
# a quotation mark with backslashes, and any other with \1, which counts as a gap.
_ESCAPED = re.compile(
    rb"(?i:(?:%(?:25)?|\\++(?:x|u00)|&#x)(2[27c0]|3[ad]|[57][bd]);?|&(?:quot|#34|(apos|#0?39));)"
    rb"""|(?<![\s:,\[=\\])""|""(?=[^\s,}\]])|(?<=%3A)\+"""
)
_ESCAPE_FOLLOWS = re.compile(rb"[]=: ]{0,3}(?:%b)" % _ESCAPED.pattern)
_GAP, _QUOTE = r"[ \t\x01]{0,24}+", r"""\\{0,15}+["']"""
_HEAD_REVERSED = re.compile(
    rb"(?:(?!\w\w%|\w\wx\\|[nrt]\\)[\w.-]|(?<=\A) (?=[A-Za-z]{3,12}\b))*+[?&]?"
)
_TAIL = re.compile(rb"[?&]?([\w.-]{0,40}+)")
_PATH = re.compile(rb"(?<=[\w/]/)[\w.-]++[:\"'\\]|(?<=\()passwd:")  # or the program
_LINK = re.compile(
    rf"(?P<closed>{_QUOTE})?(?:\x01*+])?(?:"
    rf"(?P<pair>(?:,|</\w++>| type=\S++)?{_GAP}(?:{_QUOTE}|<)?(?:Parameter)?[Vv]alue"
    rf"(?P<reclosed>{_QUOTE})?{_GAP}[:=>])"
    rf"|(?P<equals>{_GAP}(?::?=>?|->)|(?<=[\"'\]]){_GAP}:"
    r"|(?: \w++=[^<>\n]{1,200}+)?>(?:<!\[CDATA\[|(?=[^<>\n]{1,200}</)))"
    rf"|(?P<colon>{_GAP}:|(?<=word) for (?:(?:invalid )?user )?[^\s:\"]{{1,99}}+:(?= ))"
    rf"|(?P<item>,(?={_GAP}(?:b?{_QUOTE}[^\"'\n]{{0,200}}+[\"'](?! ?:)|\w)))"
    r"|(?: [a-z]{1,12}+){0,4}?(?P<said>:| is| was|(?<=word|.set|nged) to)(?= )|(?=[ \t])"
    rf"){_GAP}(?:\w{{1,12}}+\((?={_QUOTE})|[bu](?={_QUOTE}))?".encode()
)
# The commonest case, which one match settles three times as fast.
_PLAIN = re.compile(
    rb'(?i:password|secret|token)(?:=((?![\d.]++\W|%)[\w%.+/-]{10,}+)[\s"]|": ?"([^"\\\n]++)")'
)
# A telling word that is surely given no value, whatever the line's digits are: a logger's name
# before a word, as in "shop.auth.Sessions: Session opened", or talk, as in "Failed password for".
_ONLY_TALK = re.compile(
    rb"auth\.[A-Za-z]{1,30}+: (?!(?i:bearer|basic|token|negotiate|ntlm|apikey) )[A-Za-z]{1,9}+ "
    rb"|(?<= )(?i:password|token|secret|key|credential|auth)s?+"
    rb"(?!(?: [^\s:]++){0,4}(?::| is | was | to )) (?!basic|token|ntlm|value)[a-z]{1,5}+ "
)
# The rest of a short line, with no run that is long enough for `names.looks_random`
_NOTHING_RANDOM = re.compile(rb"(?:(?![A-Za-z\d\xff]{10}).){0,300}+\n")
# Inside n layers of JSON, a quotation mark has 2**n - 1 backslashes, and one in its text has more.
_QUOTED = re.compile(
    rb"""(?P<escape>\\*+)(?:"(?P<double>(?:[^"\\\n]++|(?P=escape){2}\\[\\"]|\\++[^"\n])*+)"""
    rb"""|'(?P<single>(?:[^'"\\\n]++|(?!(?P=escape)')\\++[^"\n]|\\*+"(?![\s,}\]]))*+))"""
)
_OPENING = re.compile(
    rb"""(?P<box>[\[{(][\[{( \x01]{0,9}+)?(?P<mark>\\*+["'])(?P<closes>[\s,}\]])?"""
)
_PART = re.compile(rb"""[^\[\]{}()"'\\\n]*+(?:([\[{(])|([\]})])|(\\*+["']))""")
_BRACKETED = re.compile(rb"""(?:map)?[\[{(]([^\[\]{}()"\\\n]{1,400}+)[\]})](?![^\s,;.:"\\}\])])""")
_KEY = re.compile(rf"[\w.-]{{1,32}}+{_QUOTE}{_GAP}[:=]".encode())
# A mark ends a value where a space or the next field follows it.
_BARE = re.compile(
    rb"""(?:[^\s"'\\&,;<)}\]]++|\\++(?!["nrt]|u0026)|\\*+"(?=\w)"""
    rb"""|['&,;<)}\]]++(?![\s"\\/>]|[\w.%\[\]-]{1,40}=|$))++"""
)
_SCHEME = re.compile(rb"(?i:bearer|basic|token|negotiate|ntlm|apikey) ")
_REST_OF_HEADER = re.compile(  # with any other scheme
    rb"""(?:[A-Z][A-Za-z-]{1,15}+ |[\w-]{1,20}+ (?=\w++=|[A-Za-z]{0,9}\d\w{5}))?"""
    rb"""(?:[^\s"'\\\]]++|](?=\w)|(?<=[;,]) |(?<==)(\\*+")[^\s",}\]\\][^"\\\n]*+\1)++"""
)
_JSON_NUMBER = re.compile(rb"-?\d[\d.]*+(?= ?[,}\]\n])")
_NO_VALUE = re.compile(
    rb"(?i:null|none|nil|true|false|yes|no|undefined|[-{\[}\]]|\*+(?:@.*)?|<\*>|ok|failed|success)"
)
_SMALL_NUMBER = re.compile(rb"-?(?:\d{1,3}|\d++\.\d++)")
# What an error says after a colon, as in "cannot check password: connection refused".
_PROSE = re.compile(
    rb"(?i:not?|an?|the|is|was|has|too|must|(?:in)?valid|incorrect|wrong|bad|missing|empty|unknown"
    rb"|error|expired|failure|denied|required|revoked|rejected|unable|cannot|could|unexpected|dial"
    rb"|unauthorized|connection|context|permission|timeout|signature|token|password|eof|pam_.*"
    rb"|[a-z/]++\d{0,3}:)[.:]?(?: |$)"
)
_W3C_SECTION = re.compile(rb"(?m)^(#Fields:(.*)\n)((?:(?!#Fields:).*+\n?)*+)")


def named(data: bytes, place: int) -> Found:
    """The value under a telling name: in a field, a query, a header, JSON, a command or prose."""
    if _ONLY_TALK.match(data, place):
        return None
    if plain := _PLAIN.match(data, place):
        return *plain.span(plain.lastindex or 0), MASK
    name, end, level = _name(data, place)
    if not level or _PATH.match(data, end - len(name)):
        return None
    if not _ESCAPE_FOLLOWS.match(data, end):
        return _value(data, end, name, level)
    for reach in (_FURTHEST // 16, _FURTHEST):  # Most values are short.
        found = _value(_ESCAPED.sub(_respelled, data[end : end + reach]), 0, name, level)
        if not found or found[1] < reach // 2:
            break
    return found and (end + found[0], end + found[1], MASK)


def may_be_named(shape: bytes, place: int) -> bool:
    """Whether `named` could find anything in a line of this shape."""
    if _ONLY_TALK.match(shape, place):
        return False
    name, end, level = _name(shape, place)
    if level > Telling.MAYBE or HIDDEN in shape[max(end - len(name) - 1, 0) : end + 1]:
        return True
    return level is Telling.MAYBE and not _NOTHING_RANDOM.match(shape, end)


def _name(data: bytes, place: int) -> tuple[bytes, int, Telling]:
    """The name that holds a cue, its end, and how much it tells."""
    stem, end = _TAIL.match(data, place).span(1)  # type: ignore[union-attr]
    before = data[max(stem - LOOK_BACK, 0) : stem]
    name = data[stem - _HEAD_REVERSED.match(before[::-1]).end() : end]  # type: ignore[union-attr]
    if data[stem : stem + 3].lower() != b"key":  # as in "API key"
        name = name.rpartition(b" ")[2]
    return name, end, names.telling(name.decode(errors="replace"))


def without_secret_columns(data: bytes) -> bytes:
    """A W3C log, such as IIS writes, names its columns once, as in cs(Cookie)."""

    def section(found: re.Match[bytes]) -> bytes:
        rows = found[3]
        for index, name in enumerate(found[2].decode(errors="replace").split()):
            if names.telling(name) >= Telling.SECRET:
                rows = re.sub(rb"(?m)^((?:\S++[ \t]){%d})(?!-\s)\S++" % index, rb"\1" + MASK, rows)
        return found[1] + rows

    return _W3C_SECTION.sub(section, data) if b"#Fields:" in data[:_FURTHEST] else data


def _respelled(escape: re.Match[bytes]) -> bytes:
    mark = bytes.fromhex(escape[1].decode()) if escape[1] else b"'" if escape[2] else b'"'
    if escape[0] == b"+" or mark == b" ":
        return b"\1" * len(escape[0])
    return mark.rjust(len(escape[0]), b"\\" if mark in b"\"'" else b"\1")


def _value(data: bytes, end: int, name: bytes, level: Telling) -> Found:
    link = _LINK.match(data, end)
    if not link:
        return None
    start, closed = link.end(), link["reclosed"] or link["closed"]
    is_header = name.lower().rstrip(b"s").endswith((b"authorization", b"cookie"))
    is_flag = name.startswith(b"-") and not link["said"] and data[start : start + 1] != b"-"
    assigned = bool(link["equals"] or link["pair"] or is_flag or (link["item"] and is_header))
    if not (
        assigned or link["colon"] or (level >= Telling.SECRET and (link["item"] or not closed))
    ):
        return None
    mask, rest, in_json = MASK, None, closed and link[0].rstrip().endswith(b":")
    if opening := _OPENING.match(data, start):
        if opening["closes"] and opening["mark"] != closed:
            return None  # The mark closes the text around the name.
        if opening["box"]:
            is_secret = level >= Telling.SECRET or (level, opening["box"]) == (Telling.FIELD, b"(")
            return _contents(data, start, opening["mark"]) if is_secret else None
        start, end = _quoted(data, start)
        assigned |= bool(link["colon"] or (level is Telling.PASSWORD and not link["item"]))
    elif in_json and (number := _JSON_NUMBER.match(data, start)):
        end, mask = number.end(), closed + MASK + closed
    elif in_json and data[start : start + 1] in b"[{":
        return None
    elif bracketed := _BRACKETED.match(data, start):
        start, end = bracketed.span(1)
        assigned |= bool(link["colon"])
    else:
        start = scheme.end() if (scheme := _SCHEME.match(data, start)) else start
        # A value that may be harmless is looked at only so far, as the next cue may lie inside it.
        rest = _REST_OF_HEADER if is_header else _BARE
        end = bare.end() if (bare := rest.match(data, start, start + LOOK_BACK)) else start
    value = data[start : min(end, start + LOOK_BACK)]
    if not value or _is_harmless(name, level, value):
        return None
    if level is Telling.MAYBE:
        pair = _LINK.match(data, end)  # In key=APIToken value=sesame, the key is a name.
        is_secret = names.looks_random(value) and not (pair and pair["pair"])
    else:
        is_secret = assigned or _is_given_away(name, level, link, value, data[end : end + 1])
    whole = is_secret and rest and rest.match(data, start)
    return (start, whole.end() if whole else end, mask) if is_secret else None


def _is_harmless(name: bytes, level: Telling, value: bytes) -> bool:
    """Whether it is no value, a measure, or the working directory."""
    if value.isdigit() and names.COUNTING.search(name):
        return level < Telling.PASSWORD or name.lower().startswith(b"failed")
    if _SMALL_NUMBER.fullmatch(value):
        return level < Telling.PASSWORD
    return bool(_NO_VALUE.fullmatch(value)) or (name.endswith(b"PWD") and value.startswith(b"/"))


def _is_given_away(
    name: bytes, level: Telling, link: re.Match[bytes], value: bytes, after: bytes
) -> bool:
    """Whether what follows a telling word in a sentence, or after a colon, is its value."""
    if level is Telling.FIELD or (level is Telling.SECRET and link["said"]):
        return names.looks_random(value) or (level is Telling.FIELD and value.isdigit())
    if not link["colon"]:
        return names.could_be_a_key(value)
    if _PROSE.match(value) or level is Telling.PASSWORD:
        return not _PROSE.match(value)
    if link[0] == b":" and re.match(rb"\d{4,5}\b", value):  # a host and its port
        return False
    # Errors are chained with colons, as in "fetch token: dial tcp".
    is_chained = name.isalpha() and name.islower() and after == b" " and value.isalpha()
    return not (is_chained and names.is_wordy(value))


def _contents(data: bytes, start: int, mark: bytes) -> Found:
    """Every text in a list or a record, but for its keys."""
    pieces: list[bytes] = []
    depth, done, at = 0, start, start
    while (part := _PART.match(data, at, start + _FURTHEST)) and part[3] in (None, mark):
        depth, at = depth + bool(part[1]) - bool(part[2]), part.end()
        if part[3]:
            first, last = _quoted(data, part.start(3))
            if not _KEY.match(data, first):
                pieces += (data[done:first], MASK)
                done = last
            at = last + len(mark)
        if not depth or (part[3] and not data.startswith(mark, last)):
            break
    return (start, done, b"".join(pieces)) if pieces else None


def _quoted(data: bytes, mark: int) -> tuple[int, int]:
    found = _QUOTED.match(data, mark)
    assert found and found.lastindex
    return found.span(found.lastindex)
