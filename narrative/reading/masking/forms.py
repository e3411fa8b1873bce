"""Secrets that their own form gives away: tokens, private keys, addresses and card numbers."""

import functools
import hashlib
import re

from narrative.reading.masking.cues import LOOK_BACK, MASK, Found

_TOKEN = re.compile(
    rb"(?i:bearer)(?: |%20)(?![a-z]{1,15}\b(?![-.~+/=]\w))(?P<bearer>[\w.~+/=-]{6,}+)"
    rb"|Basic (?=[A-Za-z\d+/]{0,40}?[a-z\d][A-Z\d])(?P<basic>(?:[A-Za-z\d+/=]{4}){2,100}+)(?![\w=])"
    rb"|(?:(?<![A-Za-z\d])|(?<=\\n)|(?<=%\w\w))(?P<known>eyJ[\w-]{8,}+(?:\.[\w-]*+){0,4}"
    rb"|(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|AIza|ya29\."
    rb"|pypi-AgE|hvs\.|dop_v1_|shpat_)[\w-]{10,}+|(?:sk-|npm_|hf_)(?=[\w-]{0,40}[A-Z\d])"
    rb"(?:proj-|ant-[\w-]{6}|[A-Za-z\d]{20})[\w-]*+|SG\.[\w-]{16,}+\.?[\w-]*+|A[KS]IA[A-Z\d]{12,}+)"
    rb"|hooks\.slack\.com/services/(?P<hook>[\w/]++)"
    rb"|-(?:u|-user)[ =]['\"]?[^\s:\"]{1,64}+:(?!\d++\s)(?P<login>[^\s\"'\\]++)"
    rb"|(?:mysql\w{0,9} (?:[^\s\"]{1,64}+ ){0,9}?-p|sshpass -p ?)'?(?P<option>[^\s\"'\\]++)"
    rb"|(?i:identified by) '(?P<sql>[^'\"\\\n]++)"
)
_PRIVATE_KEY = re.compile(rb"PRIVATE KEY(?: BLOCK)?-----")
# A line of a key, which a logger may have put under a header or in a wrapper of its own.
_KEY_LINE = re.compile(
    rb"(?:(?<=\\[nr])|(?<![\w+/\\-]))(?:(?:[A-Za-z\d+/=]|\\/){40,}+"
    rb"|[A-Za-z\d+/=]{2,}+(?=(?:\\++[nr][^\n]{0,300}+|[\"}\r]{0,3})\n[^\n]{0,300}+\Z))"  # the last
)
_KEY_ON_ONE_LINE = re.compile(rb"(?:[\w+/=:, ]|-(?!-)|\\++[nr/]|#012)*+")
_KEY_END = re.compile(rb"(?:(?!-----)[^\0]){0,20000}+(?=-----END )")  # room for 8,192 bits
_KEY_CUT_SHORT = re.compile(rb"(?:\r?\n(?:[^\n]{0,200}?[ \t\"])?[A-Za-z\d+/=]{40,}+[^\n]*+)*+")

_LOGIN = re.compile(
    rb"://(?:[^\s:/\"\[]*+:(?!\d{1,5}[/?,])(?P<password>[^\s\"\\]+)|(?P<token>[\w-]{20,}+))(?=@)"
)
_GO_LOGIN = re.compile(rb'\w:([^\s:"\\]++)$')  # as in al:sesame@tcp(db:3306)
_LONGEST_LOGIN = 400  # bytes on each side of an @
_DOMAIN = re.compile(
    rb"(?:@|%40|%2540|\\u0040)((?:[A-Za-z\d\x80-\xff-]{1,63}+\.){1,9}(?:xn--\w++|[A-Za-z]{2,24}+))"
    rb"(?![\w-]|\.\w|:[\w~]*+/)"
)
_MAILBOX_REVERSED = re.compile(
    rb"[\w.+-]++(?![\\%'\x80-\xff])"  # quickly, where no escape stands before it
    rb"|(?:[Bb]2%|(?![nrt]\\|\w{4}u\\|\w\w%)[\w.+\x80-\xff-]|'(?=[A-Za-z]\b))++"
)
# Units of systemd, names inside a network, and files such as logo@2x.png.
_NOT_MAIL = re.compile(
    rb".*\.(?:service|socket|timer|mount|slice|scope|target|device|path|local|localdomain|internal"
    rb"|lan|png|jpe?g|gif|svg|webp|js|css)"
)

_CARD = re.compile(
    rb"(?<![\w./-])"
    rb"(?!2\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5])"  # a time, as in 240301235959
    rb"(?:(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|35\d\d|6[0245]\d\d)([ -]?)\d{4}\1\d{4}\1\d{4}"
    rb"|3[47]\d\d([ -]?)\d{6}\2\d{5})(?![\w-]|\.\d)"
)
_AS_ID = re.compile(rb'(?:(?<![al])id|I[dD])\\*+"?[=: ] ?\\*+"?$')  # but not "paid" or "valid"
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")


def token(data: bytes, place: int) -> Found:
    """What its own form or place shows to be a secret."""
    found = _TOKEN.match(data, place)
    return found and (*found.span(found.lastindex or 0), MASK)


def private_key(data: bytes, place: int) -> Found:
    opening = _PRIVATE_KEY.match(data, place)
    if not opening or b"BEGIN" not in data[max(place - 20, 0) : place]:
        return None
    start = opening.end()
    middle = _KEY_ON_ONE_LINE.match(data, start).end()  # type: ignore[union-attr]
    whole = _KEY_END.match(data, middle) or _KEY_CUT_SHORT.match(data, middle)
    end = whole.end() if whole else middle
    first = MASK if re.search(rb"[\w+/]{16}", data[start:middle]) else data[start:middle]
    return start, end, first + _KEY_LINE.sub(MASK, data[middle:end])


def at_sign(data: bytes, place: int) -> Found:
    """The credentials in a URL, which may hold an @ of their own, or else an e-mail address."""
    scheme = data.rfind(b"://", max(place - _LONGEST_LOGIN, 0), place)
    if scheme >= 0:
        login = _LOGIN.match(data, scheme, place + _LONGEST_LOGIN)
        if login and login.end() >= place:
            return *login.span(login.lastindex or 0), MASK
    domain = _DOMAIN.match(data, place)
    if not domain:
        is_go = data.startswith(b"@tcp(", place)
        login = _GO_LOGIN.search(data, max(place - LOOK_BACK, 0), place) if is_go else None
        return login and (*login.span(1), MASK)
    before = data[max(place - LOOK_BACK, 0) : place]
    mailbox = _MAILBOX_REVERSED.match(before[::-1])
    if not mailbox:
        return None
    start = place - mailbox.end()
    is_login = data.endswith(b"://", 0, start) or mailbox[0] in (b"toor", b"tig")  # root, git
    alias = None if is_login else _alias(data[start:place], domain[1])
    return (start, domain.end(), alias) if alias else None


@functools.lru_cache(1 << 14)
def _alias(mailbox: bytes, domain: bytes) -> bytes | None:
    """The same in every file, so that people stay apart and a history still knows them."""
    if _NOT_MAIL.fullmatch(domain):
        return None
    address = (mailbox + b"@" + domain).lower().replace(b"%2b", b"+")
    return b"email-%012d" % (int.from_bytes(hashlib.sha256(address).digest()[:8]) % 10**12)


def card(data: bytes, place: int) -> Found:
    """A number with an issuer's prefix and length, and Luhn's check digit. The cue precedes it."""
    found = _CARD.match(data, place + 1)
    before = data[max(place - 20, 0) : place + 1]
    if not found or _AS_ID.search(before):
        return None
    digits = found[0].translate(None, b" -")
    if sum(digit - ord("0") for digit in digits[::-2] + digits[-2::-2].translate(_DOUBLED)) % 10:
        return None
    start, end = found.span()
    key = re.search(rb'\w(\\*+"): ?$', before)  # A number in JSON.
    quote = key[1] if key and data[end : end + 1] in b" ,}\n" else b""
    return start, end, quote + MASK + quote
