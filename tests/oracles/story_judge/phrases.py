"""Reads a sentence into claims, by the phrases in `phrases.toml`."""

import dataclasses
import functools
import re
import tomllib
from collections.abc import Iterator
from importlib import resources
from typing import Any

from tests.oracles.story_judge.tokens import Tokens


class Unreadable(ValueError):
    pass


@dataclasses.dataclass
class Claim:
    kind: str
    sentence: int
    slots: dict[str, Any]


def claims_in(sentence: str, number: int, tokens: Tokens, lang: str) -> Iterator[Claim]:
    """The claims of a sentence, in which `tokens` has marked the times and figures."""
    rest, claim = sentence[:1].lower() + sentence[1:], None
    while rest := rest.lstrip():
        found = next(((m, k) for k, p in _compiled(lang) if (m := p.match(rest))), None)
        if found is None:
            raise Unreadable(f"cannot read {rest[:40]!r}")
        match, (kind, *fixed) = found
        rest = f"{match.groupdict().get('adverbs') or ''}{rest[match.end() :]}"
        slots: dict[str, Any] = {key: _typed(text) for key, text in (f.split("=") for f in fixed)}
        for key, text in match.groupdict().items():
            if text:
                slots[key] = tokens.found[int(text[2:-1])] if text[0] == "‹" else text
        for end in ("start", "stop") if "day" in slots else ():
            slots[end] = dataclasses.replace(
                slots[end], parts=slots["day"].parts | slots[end].parts
            )
        if kind == "+":
            if claim is None:
                raise Unreadable(f"{match[0]!r} belongs to nothing")
            if "span" in slots:
                slots = {"later" if "end" in claim.slots else "earlier": slots}
            # As in "to 9 on Monday and to 8 on Friday".
            if claim.kind == "spike" and "end" in claim.slots and "end" in slots:
                claim = Claim("spike", number, {"way": claim.slots["way"]})
                yield claim
            claim.slots |= slots
        elif kind not in ("subject", "link"):
            claim = Claim(kind, number, slots)
            yield claim


def _typed(text: str) -> Any:
    return text if text.isalpha() else float(text)


@functools.cache
def _compiled(lang: str) -> list[tuple[list[str], re.Pattern[str]]]:
    opening = "(?:(?:in|on|at) )?" if lang == "en" else "(?:(?:en|le|au|à) )?"
    about = "(?P<about>about )?" if lang == "en" else "(?P<about>environ )?"
    compiled = []
    listed = tomllib.loads(resources.files(__package__).joinpath("phrases.toml").read_text("utf-8"))
    for meaning, *patterns in listed["phrases"]:
        pattern = re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>‹N\\d+›)", patterns[lang == "fr"])
        pattern = re.sub(r"\[(\w+)\]", rf"{opening}(?P<\1>‹T\\d+›)", pattern)
        pattern = pattern.replace("de ~", "(?:de |d')~").replace("~", about)
        pattern = pattern.replace("@", r"(?P<adverbs>(?:\w+ment |encore )*)")
        compiled.append((meaning.split(), re.compile(rf"(?:{pattern})(?![\w'])")))
    return compiled
