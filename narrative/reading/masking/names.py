"""Which names tell of a secret, and which values look like one."""

import enum
import functools
import re

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Each of these patterns is for a name's words in lower case, with a space before each.
_ENDING = (
    r"(?: ?(?:hash|value|key|base|confirm(?:ation)?|v|b|old|new|prod(?:uction)?|staging|dev|test"
    r"|plain|text|string))*$"
)
_PASSWORD = r"pass(?:word|wd|phrase|code)s?|pwd| pw| psk| cv[vc]|mot ?de ?passe| mdp"
_SECRET = (
    r"(?:secret|token|credential|cookie)s?|authorization| jwt|(?:api|access|private|secret|auth"
    r"|client|account|app|master|license|signing|encryption|subscription) ?keys?"
)
_FIELD = r"(?<!by)(?<!com)(?<!er)pass|userpass|auth| pin| otp|sess(?:ion)? ?id"
_ANY = re.compile(rf"(?:{_PASSWORD}|{_SECRET}|{_FIELD}|key| pat| hmac| signature)\b")
_ABOUT = re.compile(  # what is said about a secret
    r" (?:name|file|path|dir|ur[il]|type|method|count|length|limit|ttl|timeout|expiry|policy"
    r"|enabled|host|user|service|provider|controller|filter|manager|exception|error)$"
)
COUNTING = re.compile(rb"(?i:max|min|per|num|total|put|prompt|completion|failed|tokens\b)")

_WORDS = re.compile(
    rb"(?!.*[b-df-hj-np-tv-xz]{5})\W*+"
    rb"(?:(?:[A-Z]?[a-z]{1,15}+(?:[A-Z][a-z]{2,15}+)*+|[A-Z]{1,15}+)(?:\W++|_|$))+"
)
_RUN = re.compile(rb"[A-Za-z\d]{10,}+")
# Addresses in memory, aliases, calls, paths, numbers, what is short, and host names.
_NO_KEY = re.compile(
    rb"0x|email-\d|.{0,5}[=(/:]|[a-z-]++/|[^A-Za-z]*$|.{0,5}$|[a-z\d.-]+\.[a-z]{2,}+(?::\d++)?$"
)


class Telling(enum.IntEnum):
    NOT = 0
    MAYBE = 1  # if its value looks random
    FIELD = 2  # as a field's name. In a sentence it is an ordinary word.
    SECRET = 3
    PASSWORD = 4  # whose value may well be a word


_AS_LAST = {
    Telling.PASSWORD: re.compile(f"(?:{_PASSWORD}){_ENDING}"),
    Telling.SECRET: re.compile(f"(?:{_SECRET}){_ENDING}"),
    Telling.FIELD: re.compile(f"(?:{_FIELD}){_ENDING}"),
}


@functools.lru_cache(1 << 12)
def telling(name: str) -> Telling:
    """A name tells if any of its words does, and most surely if its last does.

    >>> [telling(name).name for name in ("dbPassword", "SSH_KEY", "sort_key", "token_type")]
    ['PASSWORD', 'FIELD', 'MAYBE', 'NOT']
    """
    words = " ".join(["", *_WORD.findall(name)]).lower()
    for level, last in _AS_LAST.items():
        if last.search(words):
            return level
    if re.fullmatch(r"[?&](?:key|sig|session)|.*[-?&][Ss]ignature", name):
        return Telling.FIELD
    if _ABOUT.search(words) or not (_ANY.search(words) or name in ("?code", "&code")):
        return Telling.NOT
    return Telling.FIELD if name.isupper() and "_" in name else Telling.MAYBE


def is_wordy(value: bytes) -> bool:
    """Whether it is made of words, as "dial", "myAppConfig" and "Token.START" are."""
    return _WORDS.fullmatch(value) is not None


def could_be_a_key(value: bytes) -> bool:
    return not (_NO_KEY.match(value) or is_wordy(value))


def looks_random(value: bytes) -> bool:
    return any(could_be_a_key(run.rstrip(b"0123456789")) for run in _RUN.findall(value))
