"""Hides passwords, tokens, keys, card numbers and e-mail addresses in text, as it is read.

Each rule is tried only where one of its cues stands. It looks a bounded way around the cue, or
else masks all that it has looked at, so the cost is linear.
"""

from collections.abc import Callable, Container

from narrative.reading.masking import forms, names
from narrative.reading.masking.cues import Found, cued

_CUES_AND_RULES: dict[str, Callable[[bytes, int], Found]] = {
    # Many logs say "Failed password for" in every other line.
    "password[^ ]|password [^f]|password f[^o]|password fo[^r]|password for[^ ]|passwd|passphrase"
    "|passcode|secret|token[^si]|credential|authorization|cookie|signature=": names.named,
    "sessid|session[-_]id|sessionid|session=": names.named,
    "pass[^a-z]|auth[^a-z]|pwd|cv[vc]|pin[^a-z]|otp[^a-z]|key[^a-z]|sig=": names.named,
    "bearer|basic |github_pat_|glpat-|xox[a-s]-|xapp-|[sr]k_live|[sr]k_test|whsec_|ya29[.]|pypi-a"
    "|dop_v1_|shpat_|hooks[.]slack|-user[ =]|sshpass|identified by": forms.token,
    "eyj|gh[pousr]_|aiza|hvs[.]|sk-|npm_|hf_|sg[.]|a[ks]ia|-u |mysql": forms.token,
    "private key": forms.private_key,
    r"@|%40|%2540|[\\]u0040": forms.at_sign,
    "[^0-9a-z./-][2-6][0-9][0-9][0-9]" + "[0-9 -]" * 11: forms.card,
}
_CUES, _RULES = tuple(_CUES_AND_RULES), tuple(_CUES_AND_RULES.values())


def masked(data: bytes) -> bytes:
    """UTF-8 text without its secrets. It keeps its lines, and masking it again changes nothing.

    >>> masked(b"login failed: password=sesame")
    b'login failed: password=***'
    """
    pieces: list[bytes | memoryview] = []
    view, done = memoryview(data), 0
    for place, group in cued(data, _CUES):
        if place >= done and (found := _RULES[group](data, place)) and found[0] >= done:
            start, end, mask = found
            if b"\n" in mask:  # Other lines may stand among those of a private key.
                mask = masked(mask)
            pieces += (view[done:start], mask)
            done = end
    return b"".join([*pieces, view[done:]]) if pieces else data


def masked_text(text: str) -> str:
    return masked(b"\n" + text.encode(errors="replace"))[1:].decode(errors="replace")


def as_read(name: str, known: Container[object]) -> str:
    """A name that the user gave, as it stands in data that may have been masked."""
    return name if name in known else masked_text(name)
