"""Rewrites the tags whose sense depends on their neighbours.

Each rule is a pattern over a sentence's tags, and the tags that take the place of its group.
A last "=" keeps the group after them.
"""

import re
from collections.abc import Callable

from truce_jax.checking.words.tokens import Token

_TAG = re.compile(r"[a-z]\w*")
_MANNER = "(?:sharply|much|slightly|steadily|steady|slowly)"
_NO_DURATION = "(?=figure (?!year |month |week |day ))"
_WAY = "(?:rise|fall|drop|dip|jump|spike)"
_PERIOD = "(?:year|month|week|day)"
_ASIDE = "(?:is|not|fairly|mostly|only|half|cause|word|vague|forecast|slightly|much)"
_ENDS = "(?:(?:cause |comma |since )+|(?=and |but |$))"
_THAN = "(?=(?:(?:word|named|it|in|time) ){0,9}than )"


def _rewriter(*rules: tuple[str, str]) -> Callable[[list[Token]], list[Token]]:
    """Each tag is spelt as one letter, so that a place in a match is that of a token."""
    named = sorted({tag for pattern, _ in rules for tag in _TAG.findall(pattern)})
    letters = {tag: chr(0x100 + number) for number, tag in enumerate(named)}
    spelt = [(_TAG.sub(lambda tag: letters[tag[0]], one), tags.split()) for one, tags in rules]
    compiled = [(re.compile(pattern, re.VERBOSE), tags) for pattern, tags in spelt]

    def rewritten(tokens: list[Token]) -> list[Token]:
        line = "".join([letters.get(one.tag, "?") for one in tokens])
        for pattern, tags in compiled:
            if not pattern.search(line):
                continue
            for start, stop in reversed([found.span(1) for found in pattern.finditer(line)]):
                text = " ".join(token.text for token in tokens[start:stop])
                kept = tokens[start:stop] if "=" in tags else []
                tokens[start:stop] = [Token(tag, text) for tag in tags if tag != "="] + kept
            line = "".join([letters.get(one.tag, "?") for one in tokens])
        return tokens

    return rewritten


before_figures = _rewriter(
    # "Below the claimed figure of 5" and "in the year of the claim" quote no one.
    (r"(?:above|below|under|over|exceed|than|not) (the_claim (?:it )?(?:of )?)(?=figure )", ""),
    (r"(?:of|before|in) (the_claim )", ""),
    # "The claim is half true, because" and "which refutes the claim" say nothing of the data.
    (rf"(the_claim (?:{_ASIDE} ){{0,4}}(?:ruling|denial) (?:cause |comma |since )*)", "anew"),
    (rf"((?:not )?(?:ruling|denial) (?:with |to |by )?the_claim {_ENDS})", "anew"),
    (rf"(?:ruling|denial|with|to|than) (the_claim ){_ENDS}", ""),
    (r"(since )(?=(?:it|named|name) (?:(?:it|named|in|of|figure) ){0,5}is )", "cause"),
    (r"(?:above|below|under|over|than) (?:over )?figure (?:percent )?(hearsay |the_claim )", ""),
    (r"is (ruling )", "unsure"),
    (r"(ruling )", "word"),
    (r"(?:^|comma |but )(speaker )", "hearsay"),  # "According to the minister,"
    (r"(speaker )", "vague"),
    (r"(over a )(?=figure )", "a over"),
    (r"(about a )(?=figure )", "a about"),
    (r"(figure (?:year )?(?:plus|and over|and aged) )(?!figure )", "unsure"),
    (r"(plus )", "and"),
    (r"(the_series )", "named"),
    (r"(?:between|and|since|after|before) (on )(?=date |figure )", ""),  # "entre le 3 mai"
    (r"(otherwise )", "anew excepted"),
    (r"(spikes )", "spike several"),
    (r"(dips )", "dip several"),
    (r"(during (?:word ){1,4})", "untimed"),  # "during the war"
    (r"(during )", "in"),
    (r"(the_claim )", "hearsay"),
    (r"(per (?:scale_3|scale_6) )", "named"),
    (r"(aged (?:over |under )?figure (?:(?:to|dash|and) figure )?(?:year )?)", "word"),
    (r"(figure (?:(?:to|dash) figure )?(?:dash )?year aged )", "word"),
    (r"(figure dash figure (?:year|aged) )(?!earlier )", "word"),
    (r"(aged )", "word"),
    (r"^(earlier )", "anew"),
    (r"(now of )(?=figure |date |year )", "in late"),
    (r"(opening of )(?=figure |date |year )", "early"),
    (r"(since )(?=comma |and |but |$)", "then"),
    (
        rf"(?:figure|percent|named|word) (a )(?={_PERIOD} (?!earlier |before |then |previous ))",
        "per",
    ),
    (rf"(per {_PERIOD} )", "rate"),
    (r"end (higher )(?=comma at )", "lead"),
    (r"end (lower )(?=comma at )", "trail"),
    (r"(only )(?=figure |slightly |a |about |by |to |is |reach |rise |fall )", ""),
    (r"(only )", "vague"),
    (rf"{_WAY} (?:{_MANNER} )?(twice |figure times )(?!higher |lower |as_far_as )", "unsure"),
    (r"((?:rise|jump) and (?:fall|drop|dip) |(?:fall|drop|dip) and rise )(?!to |by )", "unsure"),
    (r"(peak of )(?=word )", "unsure"),  # "at the peak of the crisis"
    (r"(times )", "fold"),
    (r"figure percent (of name )", "unsure"),  # a share of its total
    (r"(?:higher|lower|more|less|faster|slower|same|fold) .{0,4}(que )", "than"),
    (r"(?:rise|fall|drop|jump|is|reach) (que )", "unsure"),  # "Elle n'a baissé qu'en 2020."
    (r"(que )", ""),
    (r"is (denial )(?=at |comma |but |$)", "not but"),  # "The claim that it rose is false."
    (r"name is (the_highest )", "highest definite"),
    (r"name is (the_lowest )", "lowest definite"),
    (r"(the_highest )", "highest"),
    (r"(the_lowest )", "lowest"),
    (r"(exceed )(?=name )", "higher than"),
    (rf"(?<!figure )(?<!percent )(higher than ){_NO_DURATION}", "above"),
    (rf"(?<!figure )(?<!percent )(lower than ){_NO_DURATION}", "below"),
    (rf"(?<!stay ){_MANNER} (and |but |comma |slash )(?=(?:fairly )?{_MANNER} )", ""),
    (r"a (high |low )(?=it |levels |named |word |comma |and |but |$)", "vague"),
    (r"(?:is|stay|fairly|much) (high |low )(?!of |at |figure )", "vague"),
    (r"(high )", "peak"),
    (r"(low )", "trough"),
)
after_times = _rewriter(
    (r"(per )", ""),
    (r"(comma )(?=than )", ""),
    (r"(in )(?=figure and figure )", "between"),
    (r"(figure slash figure )", "unsure"),
    (r"(slash )", ""),
    (r"time (is (?:year|month|day) (?:with|when) )", "is"),
    (r"(dash )", "to"),
    (r"(or )", "unsure"),
    (r"figure (?:comma )?(over )(?=time (?:it|levels) )", "than"),
    (r"(over )(?=time |relative |duration |overall )", "in"),
    (r"(of )(?=time to time )", "from"),  # "de 2010 à 2015"
    (r"(from )(?=time and time (?!to ))", "between"),
    (r"between time (to )(?=time )", "and"),
    # "back to 2004 levels"
    (r"(?<!higher )(?<!lower )to (?:its )?(time levels |levels (?:of |in )time )", "unsure"),
    (r"(next )(?=time )", "after"),
    (r"(levels )", "it"),
    (r"same in time (in )(?=time )", "than"),
    (r"(same_as )", "same than"),
    (r"(?:overall|duration) (time )(?=to time )", "from ="),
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
