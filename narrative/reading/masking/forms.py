"""Secrets that their own form gives away: tokens, private keys, addresses and card numbers."""

import hashlib
import re

from narrative.reading.masking.cues import HIDDEN, LOOK_BACK, MASK, Found
from narrative.reading.masking.names import looks_random

_LONGEST_LOGIN = 400  # bytes on each side of an @
_TOKEN = re.compile(
    rb"(?i:bearer)(?: |%20)(?![a-z]{1,15}\b(?![-.~+/=]\w))(?P<bearer>[\w.~+/=-]{6,}+)"
    rb"|Basic (?=[A-Za-z\d+/]{0,40}?[a-z\d][A-Z\d])(?P<basic>(?:[A-Za-z\d+/=]{4}){2,100}+)(?![\w=])"
    rb"|(?:(?<![A-Za-z\d])|(?<=\\n)|(?<=%\w\w))(?P<known>eyJ[\w-]{8,}+(?:\.[\w-]*+){0,4}"
    rb"|(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_|AIza|ya29\."
    rb"|pypi-AgE|hvs\.|dop_v1_|shpat_)[\w-]{10,}+|(?:sk-|npm_|hf_)(?=[\w-]{0,40}[A-Z\d])"
    rb"(?:proj-|ant-[\w-]{6}|[A-Za-z\d]{20})[\w-]*+|SG\.[\w-]{16,}+\.?[\w-]*+|A[KS]IA[A-Z\d]{12,}+)"
    rb"|(?:hooks\.slack\.com/services/|/webhooks/\d{9,}+/|/bot\d{6,}+(?::|%3A))(?P<hook>[\w/-]{20,}+)"
    rb"|(?i:identified (?:with \w++ )?by) (?:'|\\*+\"(?![\s,}\]]))(?P<sql>[^'\"\\\n]++)"
)
# The flag that takes a password in each common client. Any program's -u may hold one.
_OPTION = re.compile(
    rb"(?:(?:mysql(?!d\b)|mariadb(?!d\b)).* -p"
    rb"|(?:(?:docker|podman|az|oc) login|mongo\w*|sshpass) (?:.* )?-p ?"
    rb"|redis-cli.* -a |(?:sqlcmd|bcp) .*-P ?|ldap\w+ .*-w )\Z"
)
_ARGUMENT = re.compile(
    rb" -(?:(?:u[ =]?|-user[ =])['\"]?(?P<user>[^\s:\"]{1,64}+):(?!\d++\s|(?P=user)\s)|[pPaw] ?)"
    rb"(?P<quote>'|\\*+\"(?=\w))?(?P<value>[^\s\"'\\-][^\s\"'\\]*+)"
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

_COLON = re.compile(rb":|%3A")
_LOGIN = re.compile(
    rb"(?::(?:\\*+/){2}|%3A%2F%2F)(?:(?:(?!%3A)[^\s:/\"\[])*+(?::|%3A)(?!\d{1,5}[/?,;])"
    rb"(?P<password>(?:[^\s\"\\]|\\++/)+)|(?P<token>[\w-]++))(?=@|%40)"
)
# A login without a scheme, as in al:sesame@tcp(db:3306), al:sesame@proxy:3128 and Oracle's.
_BARE_LOGIN = re.compile(rb'(?:(?P<oracle>(?:thin|oci):\w++/)|\w:)(?P<password>[^\s:"\\]++)$')
_SERVER = re.compile(rb"@(?:tcp\(|(?!sha\d)[\w.-]{1,99}+:\d++\b)")
_NAMED_HOST = re.compile(rb"@(?!\d++\b(?!\.)|[\da-f]{6,}+\b|sha\d)\w")  # and no line number or hash
_DOMAIN = re.compile(
    rb"(?:@|%40|%2540|\\u0040|&#64;|&#x40;)((?:[A-Za-z\d\x80-\xff-]{1,63}+\.){1,9}"
    rb"(?:xn--\w++|[A-Za-z]{2,24}+|(?:[\xc3-\xdf].|[\xe3-\xed]..){2,24}+))(?![A-Za-z\d])"
)
# What may be a user at a host: a name inside a network, under a domain, or with a path or port.
_HOST = re.compile(
    rb"[^.]++\.(?:(?:local|localdomain|internal|lan)\b|(?!\w{2,3}\.\w\w\b)[A-Za-z\d-]++\.\w|\w++[:-][\w~/])"
)
_MAILBOX_REVERSED = re.compile(
    rb"[\w.+-]++(?![\\%'\x80-\xff])"  # quickly, where no escape stands before it
    rb"|(?:[Bb]2%|(?![nrt]\\|\w{4}u\\|\w\w%)[\w.+\x80-\xff-]|'(?=[A-Za-z]\b))++"
)
# Units of systemd, files such as logo@2x.png, and versions.
_NOT_MAIL = re.compile(
    rb"[^.]*\.(?:service|socket|timer|mount|slice|scope|target|device|path|png|jpe?g|gif|svg|webp"
    rb"|js|css|log|csv|json|txt)|v?\d+\.\d.*"
)
_NO_PERSON = re.compile(rb"root|git|email-\d{12}")  # at what may be a host

# These also fit a shape, where the a to f of a name may be hidden, if a dash joins it to a digit.
_N, _C, _A, _D = (rf"[{letters}\xff]" for letters in ("0-9", "Cc", "Aa", "Dd"))
_LONG_NUMBER = re.compile(
    rf"(?<!{_N}{{3}}-)(?:{_N}{{13,19}}+|{_N}{{4}}[ .-]{_N}{{4,6}}(?:[ .-]{_N}{{1,5}}){{1,3}})"
    r"(?![\w\xff])".encode()
)
_CARD_NAME = re.compile(
    rf"(?i:{_C}{_A}r{_D}s?|(?-i:(?<![a-z\d\xff]))(?:pan|{_C}{_C}))"
    r"(?i:[-_ ]?n(?:o|um|umber))?[-_/=: \"'\\]{1,20}+\Z".encode()
)
_CARD = re.compile(
    rf"(?<![\w./-])(?:{_N}{{4}}([ -]?){_N}{{4}}\1{_N}{{4}}\1{_N}{{4}}"
    rf"|{_N}{{4}}([ -]?){_N}{{6}}\2{_N}{{5}})(?![\w\xff-]|\.\d)".encode()
)
_ISSUED = re.compile(
    rb"(?!2\d[01]\d[0-3]\d[0-2]\d[0-5]\d[0-5])"  # a time, as in 240301235959
    rb"(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}"
)
_AS_ID = re.compile(rb'(?:(?<![al\xff])id|I[dD])\\*+"?[=: ] ?\\*+"?$')  # but not "paid" or "valid"
_DOUBLED = bytes.maketrans(b"0123456789", b"0246813579")


def token(data: bytes, place: int) -> Found:
    """What its own form or place shows to be a secret."""
    found = _TOKEN.match(data, place)
    return (*found.span(found.lastindex or 0), MASK) if found else _private_key(data, place)


def option(data: bytes, place: int) -> Found:
    found = _ARGUMENT.match(data, place)
    if not found:
        return None
    end = found.start("quote" if found["quote"] else "value")
    command = data[max(place - _LONGEST_LOGIN, 0) : end].rpartition(b"\n")[2]
    return (*found.span("value"), MASK) if found["user"] or _OPTION.search(command) else None


def _private_key(data: bytes, place: int) -> Found:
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
    domain, first = _DOMAIN.match(data, place), max(place - _LONGEST_LOGIN, 0)
    if _COLON.search(data, first, place):
        scheme = max(data.rfind(start, first, place) for start in (b"://", b":\\", b"%3A%2F%2F"))
        login = _LOGIN.match(data, scheme, place + _LONGEST_LOGIN) if scheme >= 0 else None
        if login and login.end() >= place:
            is_user = (user := login["token"]) and len(user) < 20 and not looks_random(user)
            return None if is_user else (*login.span(login.lastindex or 0), MASK)
        if login := _BARE_LOGIN.search(data, max(place - LOOK_BACK, 0), place):
            at_host = not domain and _NAMED_HOST.match(data, place) and looks_random(login[2])
            if at_host or login["oracle"] or _SERVER.match(data, place):
                return *login.span("password"), MASK
    mailbox = _MAILBOX_REVERSED.match(data[max(place - LOOK_BACK, 0) : place][::-1])
    if not domain or not mailbox or _NOT_MAIL.fullmatch(domain[1]):
        return None
    name = mailbox[0][::-1]
    start = place - len(name)
    keeps_host = _HOST.match(data, domain.start(1)) or data.endswith(b"://", 0, start)
    is_service = name.endswith(b"." + domain[1].lower())  # as in Kerberos
    if is_service or (keeps_host and _NO_PERSON.fullmatch(name)):
        return None
    # The same in every file, so that people stay apart and a history still knows them.
    address = (name + b"@" + domain[1]).lower().replace(b"%2b", b"+")
    alias = b"email-%012d" % (int.from_bytes(hashlib.sha256(address).digest()[:8]) % 10**12)
    return start, place if keeps_host else domain.end(), alias


def card(data: bytes, place: int) -> Found:
    """A number that is named as a card, or else has a card's form. The cue precedes it."""
    start = place + 1
    number = _LONG_NUMBER.match(data, start)
    if not (number and _CARD_NAME.search(data, max(start - 40, 0), start)):
        number = _CARD.match(data, start)
        if not number or _AS_ID.search(data, max(start - 20, 0), start) or not _is_valid(number[0]):
            return None
    # JSON stays valid where the mask of a number has the quotation marks of its key.
    key = re.search(rb'\w(\\*+"): ?$', data[max(start - 21, 0) : start])
    quote = key[1] if key and data[number.end() : number.end() + 1] in b" ,}\n" else b""
    return start, number.end(), quote + MASK + quote


def _is_valid(number: bytes) -> bool:
    """Whether it has an issuer's prefix and length, and Luhn's check digit. A shape may have."""
    digits = number.translate(None, b" -")
    total = sum(digit - ord("0") for digit in digits[::-2] + digits[-2::-2].translate(_DOUBLED))
    return HIDDEN in digits or bool(_ISSUED.fullmatch(digits) and total % 10 == 0)
