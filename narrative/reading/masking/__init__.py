"""Hides passwords, tokens, keys, card numbers and e-mail addresses in text, as it is read.

Each rule is tried only where one of its cues stands. It looks a bounded way around the cue, or
else masks all that it has looked at, so the cost is linear.
"""

import functools
import re
from collections.abc import Callable, Container, Iterable

from narrative.reading.masking import fields, forms
from narrative.reading.masking.cues import MASK, Found, cued

_DIGIT = "[0-9]"
_CUES_AND_RULES: dict[str, Callable[[bytes, int], Found]] = {
    "password|passwd|secret|token[^si]|tokens[^=_]|tokens=[^0-9]|cookie": fields.named,
    "sessid|session[-_]id|sessionid|session=|signature=|[?&]code=|authcode|passphrase|passcode"
    "|credential|authorization|passe[^a-z]|mdp": fields.named,
    "pass[^a-z]|auth[^a-z]|pwd|cv[vc]|pin[^a-z]|otp[^a-z]|key[^a-z]|sig="
    "|pw[^a-z]|psk|_pat[^a-z]|jwt|hmac|keys[:=]|keys[\"']:": fields.named,
    "bearer|basic |github_pat_|glpat-|xox[a-s]-|xapp-|[sr]k_live|[sr]k_test|whsec_|ya29[.]|pypi-a"
    "|dop_v1_|shpat_|hooks[.]slack|/webhooks/|/bot[0-9]|identified |private key": forms.token,
    "eyj|gh[pousr]_|aiza|hvs[.]|sk-|npm_|hf_|sg[.]|a[ks]ia": forms.token,
    " -[upaw]| --user[ =]": forms.option,
    r"%40|%2540|[\\]u0040|&#64;|&#x40;": forms.at_sign,
    f"[^0-9a-z][2-6]{_DIGIT * 12}|[^0-9a-z][2-6]{_DIGIT * 3}[ .-]{_DIGIT * 4}": forms.card,
}
_CUES, _RULES = tuple(_CUES_AND_RULES), tuple(_CUES_AND_RULES.values())
_TESTS_OF_SHAPES: dict[object, Callable[[bytes, int], object]] = {
    fields.named: fields.may_be_named,
    forms.card: forms.card,
}
_LONG = 512  # bytes; a shorter piece costs less to copy than to view
_AT, _AT_SIGN = re.compile(b"@"), _RULES.index(forms.at_sign)
_FROM_AT = re.compile(rb'(@[^\s"]*+)')
# Broken quoting can part the lines of a key from its first, each into a cell of its own.
_LONE_KEY_LINE = re.compile(rb"\n(?=[^\n]{0,60}[a-z][A-Z])[A-Za-z\d+/]{64,76}+(?![^\n\r,;\"])")


def masked(data: bytes) -> bytes:
    """UTF-8 text without its secrets. It keeps its lines, and masking it again changes nothing.

    >>> masked(b"login failed: password=sesame")
    b'login failed: password=***'
    """
    pieces = _FROM_AT.split(fields.without_secret_columns(data))
    hidden = functools.cache(_without_addresses)  # The same addresses come again and again.
    for index in range(1, len(pieces), 2):
        before = pieces[index - 1]
        word = max(before.rfind(b" "), before.rfind(b'"'), before.rfind(b"\n")) + 1
        pieces[index - 1], pieces[index] = before[:word], hidden(before[word:] + pieces[index])
    data = b"".join(pieces)
    return _applied(data, cued(data, _CUES))


def suspects(shapes: bytes) -> list[int]:
    """The places in some lines' shapes where a line of that shape may have a secret.

    A shape has `HIDDEN` for each digit, and for each of a to f in a run with one.

    >>> suspects(b"took \\xff\\xff ms to send the password for al\\n pin=\\xff\\n")
    [40]
    """
    places = [sign.start() for sign in _AT.finditer(shapes)]
    for place, group in cued(shapes, _CUES):
        test = _TESTS_OF_SHAPES.get(_RULES[group])
        if test is None or test(shapes, place):
            places.append(place)
    return places


def reaches_other_lines(text: bytes) -> bool:
    """Whether one of these lines, or of their shapes, makes secrets of the lines after it."""
    return b"PRIVATE KEY" in text or b"#Fields:" in text


def masked_text(text: str) -> str:
    data = masked(b"\n" + text.encode(errors="replace"))
    return _LONE_KEY_LINE.sub(b"\n" + MASK, data)[1:].decode(errors="replace")


def _without_addresses(word: bytes) -> bytes:
    return _applied(word, [(sign.start(), _AT_SIGN) for sign in _AT.finditer(word)])


def _applied(data: bytes, cues: Iterable[tuple[int, int]]) -> bytes:
    pieces: list[bytes | memoryview] = []
    view, done = memoryview(data), 0  # A large text is copied only once.
    for place, group in cues:
        if place >= done and (found := _RULES[group](data, place)) and found[0] >= done:
            start, end, mask = found
            if mask is not MASK and ord("\n") in mask:  # Other lines may lie in a private key.
                mask = masked(mask)
            pieces += (view[done:start] if start - done > _LONG else data[done:start], mask)
            done = end
    return b"".join([*pieces, view[done:]]) if pieces else data


def as_read(name: str, known: Container[object]) -> str:
    """A name that the user gave, as it stands in data that may have been masked."""
    return name if name in known else masked_text(name)
