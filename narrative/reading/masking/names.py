"""Secrets that only their names give away, as in password=sesame."""

import re

from narrative.reading.masking.cues import LOOK_BACK, MASK, Found

_PASSWORD = r"pass(?:word|wd|phrase|code)|pwd"
_KINDS_OF_KEY = (
    *("api", "access", "private", "secret", "auth", "client", "account", "app", "master"),
    *("license", "signing", "encryption", "subscription"),
)
_KEY = f"key(?:{'|'.join(f'(?<={kind}key)|(?<={kind}[-_. ]key)' for kind in _KINDS_OF_KEY)})"
_HEADER = r"authorization|cookies?"  # whose values have several words
_STRONG = rf"secret|token|credentials?|{_KEY}"
_ITEM = r""", ?(?=\\*+["'][^"'\n]{0,200}+["'](?! ?:))"""  # next in a list, and not a record's key
# These are secrets only as a field's name. In a sentence they are ordinary words.
_WEAK = (
    r"(?:(?<![a-z])|(?-i:(?=[A-Z][a-z])))(?:pass|auth|cv[vc]|pin|otp)|sess(?:ion)?[-_]?id"
    r"|(?<=[?&])(?:key|sig|session)|(?<=[-?&])signature"
)
_ENDING = (
    r"(?:[-_.]?(?:hash|value|key|base|confirm(?:ation)?|v?\d|old|new|prod(?:uction)?|staging|dev"
    r"|test|plain|text|string|b64)){0,9}+"
)
_NAME = re.compile(
    r"(?!(?<=[/(])passwd:)"  # the file, or the program
    rf"(?:(?P<password>{_PASSWORD})|(?P<header>{_HEADER})|{_STRONG}|(?P<weak>{_WEAK})){_ENDING}"
    r"""(?:(?P<closed>\\{0,15}+["'])]?|])?"""
    r"""(?:(?P<equals> ?=>? ?|%3D|(?<=["'\]]) ?: ?|>(?=[^<>\n]{1,200}</))"""
    r"|(?P<colon> ?:[ \t]{0,9})"
    rf"""|(?<=["']){_ITEM}| (?:is )?)""".encode(),
    re.IGNORECASE,
)
# The commonest case, which one match settles three times as fast.
_PLAIN = re.compile(rb'(?i:password|secret|token)(?:=([\w%.+/-]{10,}+)[\s"]|": ?"([^"\\\n]++)")')
# Inside n layers of JSON, a quotation mark has 2**n - 1 backslashes, and one in its text has more.
_QUOTED = re.compile(
    rb"""b?(?P<escape>\\*+)(?:"(?P<double>(?:[^"\\\n]++|(?P=escape){2}\\[\\"]|\\++[^"\n])*+)"""
    rb"""|'(?P<single>(?:[^'"\\\n]++|\\++[^"\n]|\\*+"(?![\s,}\]]))*+))"""
)
_OPENING = re.compile(rb"""b?(?P<mark>\\*+["'])(?P<closes>[\s,}\]])?""")
# A mark ends a value where a space or the next field follows it.
_BARE = re.compile(
    rb"""(?:[^\s"'\\&,;<)}\]]++|\\++(?!["nrt]|u0026)|\\*+"(?=\w)"""
    rb"""|['&,;<)}\]]++(?![\s"\\/]|[\w.%\[\]-]{1,40}=|$))++"""
)
_SCHEME = re.compile(rb"(?i:bearer|basic|token|negotiate|ntlm|apikey) ")
_REST_OF_HEADER = re.compile(
    rb"""(?:[\w-]++ (?=\w++=))?(?:[^\s"'\\]++|(?<=[;,]) |(?<==)(\\*+")[^\s",}\]\\][^"\\\n]*+\1)++"""
)
_JSON_LIST = re.compile(rb"""\[ ?(?=\\*+["'])""")
_NEXT_ITEM = re.compile(rf"""\\*+["']{_ITEM}""".encode())
_JSON_NUMBER = re.compile(rb"-?\d[\d.]*+(?= ?[,}\]\n])")
_NO_VALUE = re.compile(rb"(?i:null|none|nil|true|false|yes|no|undefined|[-{\[]|\*+|<\*>)")
# What an error says after a colon, as in "cannot refresh token: connection refused".
_PROSE = re.compile(
    rb"(?i:not?|an?|the|is|was|has|ok|(?:in)?valid|incorrect|wrong|bad|missing|empty|unknown|error"
    rb"|expired|failed|failure|denied|required|revoked|rejected|unable|cannot|could|unexpected"
    rb"|unauthorized|connection|context|permission|timeout|signature|token|password|pam_.*)[.:]?"
)
_UNLIKE_A_WORD = re.compile(
    rb"(?!0x)(?=[^=(/:]{6})(?=.*[A-Za-z])(?:.*\d|.+[A-Z][a-z]|.*[a-z][A-Z])"
)
_FLAG = re.compile(rb"""(?<![\w-])--?(?:\w++-)*+\w*+\Z""")
_TELLING_NAME = re.compile(rf"(?:({_PASSWORD}|\bcv[vc])|{_STRONG}|{_HEADER}){_ENDING}$", re.I)


def names_a_secret(name: str) -> bool:
    return _TELLING_NAME.search(name[-LOOK_BACK:]) is not None


def named(data: bytes, place: int) -> Found:
    """The value under a telling name: in a field, a query, a header, JSON or a command."""
    if plain := _PLAIN.match(data, place):
        return *plain.span(plain.lastindex or 0), MASK
    name = _NAME.match(data, place)
    if not name:
        return None
    start, assigned = name.end(), name["equals"] is not None
    is_sure = assigned or (name["colon"] is not None and not name["weak"])
    if not is_sure:
        if _FLAG.search(data, max(place - LOOK_BACK, 0), place) and data[start : start + 1] != b"-":
            is_sure = True
        elif name["weak"] or name["header"] or name["closed"]:
            return None
    if items := _JSON_LIST.match(data, start):
        start = items.end()
    if opening := _OPENING.match(data, start):
        # A mark that has punctuation after it closes the text around the name.
        if opening["closes"] and opening["mark"] != name["closed"]:
            return None
        if not is_sure and not name["password"]:
            return None
        start, end = _quoted(data, start)
        mark = opening["mark"]
        while items and (more := _NEXT_ITEM.match(data, end)) and more[0].startswith(mark):
            end = _quoted(data, more.end())[1]
        return (start, end, MASK) if start < end else None
    if name["closed"] and b":" in name[0]:  # JSON, which must stay valid
        if number := _JSON_NUMBER.match(data, start):
            quote = name["closed"]
            return start, number.end(), quote + MASK + quote
        if data[start : start + 1] in b"[{":
            return None
    if scheme := _SCHEME.match(data, start):
        start = scheme.end()
    # A value that may be harmless is looked at only so far, as the next cue may lie inside it.
    value = _BARE.match(data, start, start + LOOK_BACK)
    if not value or _NO_VALUE.fullmatch(word := value[0]):
        return None
    if not assigned and (_PROSE.fullmatch(word) or not (is_sure or _UNLIKE_A_WORD.match(word))):
        return None
    if name[0].startswith(b"PWD=") and word.startswith(b"/"):  # the working directory
        return None
    value = (_REST_OF_HEADER if name["header"] else _BARE).match(data, start) or value
    return start, value.end(), MASK


def _quoted(data: bytes, mark: int) -> tuple[int, int]:
    found = _QUOTED.match(data, mark)
    assert found and found.lastindex
    return found.span(found.lastindex)
