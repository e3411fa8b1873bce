"""Rewrites the tags whose sense depends on their neighbours.

Each rule is a pattern over a sentence's tags, which each end in a space, and the tags that take the
place of its group.
"""

import re
from collections.abc import Callable

from truce_jax.checking.words.tokens import Token

_MANNER = "(?:sharply|much|slightly|steadily|steady|slowly)"
_NO_DURATION = "(?=figure (?!year |month |week |day ))"
_PERIOD = "(?:year|month|week|day)"
_THAN = "(?=(?:(?:word|named|it|in|time) ){0,9}than )"


def _rewriter(*rules: tuple[str, str]) -> Callable[[list[Token]], list[Token]]:
    compiled = [(re.compile(pattern), tags.split()) for pattern, tags in rules]
    cues = [set(re.findall(r"\w+", re.findall(r"\((?!\?)[^)]*", rule)[0])) for rule, _ in rules]

    def rewritten(tokens: list[Token]) -> list[Token]:
        line, present = "", {token.tag for token in tokens}
        for (pattern, tags), cue in zip(compiled, cues, strict=True):
            if present.isdisjoint(cue):
                continue
            line = line or " " + "".join(f"{token.tag} " for token in tokens)
            whole = [one for one in pattern.finditer(line) if line[one.start() - 1] == " "]
            for found in reversed(whole):
                start, stop = (line.count(" ", 1, place) for place in found.span(1))
                text = " ".join(token.text for token in tokens[start:stop])
                tokens[start:stop] = [Token(tag, text) for tag in tags]
            line = "" if whole else line
            present.update(tags)
        return tokens

    return rewritten


before_figures = _rewriter(
    # "Below the claimed figure of 5" and "in the year of the claim" quote no one.
    (r"(?:above|below|under|over|exceed|than|not) (the_claim (?:it )?(?:of )?)(?=figure )", ""),
    (r"(?:of|before|in) (the_claim )", ""),
    (r"(the_claim )", "hearsay"),
    (r"per (scale_\d+ )", "named"),
    (r"(aged (?:over |under )?figure (?:(?:to|dash|and) figure )?(?:year )?)", "word"),
    (r"(figure (?:(?:to|dash) figure )?(?:dash )?year aged )", "word"),
    (r"(figure dash figure year )(?!earlier )", "word"),
    (r"(aged )", "word"),
    (r"(?<=^ )(earlier )", "anew"),
    (r"(now of )(?=figure |date |year )", "in late"),
    (r"(opening of )(?=figure |date |year )", "early"),
    (r"(since )(?=comma |and |but |$)", "then"),
    (
        rf"(?:figure|percent|named|word) (a )(?={_PERIOD} (?!earlier |before |then |previous ))",
        "each",
    ),
    (r"end (higher )(?=comma at )", "lead"),
    (r"end (lower )(?=comma at )", "trail"),
    (r"(exceed )(?=name )", "higher than"),
    (rf"(?<!figure )(?<!percent )(higher than ){_NO_DURATION}", "above"),
    (rf"(?<!figure )(?<!percent )(lower than ){_NO_DURATION}", "below"),
    (rf"(?<!stay ){_MANNER} (and |but |comma |slash )(?=(?:fairly )?{_MANNER} )", ""),
    (
        r"(?:is|stay|fairly|much|a) (high |low )(?=it |levels |named |word |comma |and |but |$)",
        "vague",
    ),
    (r"(?:is|stay|fairly|much) (high |low )(?!of |at |figure )", "vague"),
    (r"(high )", "peak"),
    (r"(low )", "trough"),
)
after_times = _rewriter(
    (r"(per )", ""),
    (r"(figure slash figure )", "unsure"),
    (r"(slash )", ""),
    (r"(dash )", "to"),
    (r"(or )", "unsure"),
    (r"figure (?:comma )?(over )(?=time (?:it|levels) )", "than"),
    (r"(over )(?=time |relative |duration |overall )", "in"),
    (r"(of )(?=time to time )", "from"),  # "de 2010 à 2015"
    (r"(from )(?=time and time (?!to ))", "between"),
    (r"between time (to )(?=time )", "and"),
    (r"to (time levels )", "unsure"),  # "back to 2004 levels"
    (r"(next )(?=time )", "after"),
    (r"(levels )", "it"),
    (r"(same_as )", "same than"),
    (r"(overall )(?=time to time )", "overall from"),
    (r"(in )(?=time to time )", "from"),
    (r"(above )", "higher than"),
    (r"(below )", "lower than"),
    (rf"(?<!rise )(?<!fall )(more ){_THAN}", "higher"),
    (rf"(?<!rise )(?<!fall )(less ){_THAN}", "lower"),
    (r"(before )(?!time |relative )", "then"),
    (
        rf"(until )(?=(?:(?:it|named|name|a|{_MANNER}) ){{0,9}}(?:reach|rise|fall|drop|dip|is) )",
        "then",
    ),
    (r"(after )(?!time |relative |duration )", "anew"),
)
