"""The judge's first half: reads an English caption into claims, without seeing the series.

Its vocabulary is closed: a caption is understood only if each word is read or claims nothing.
Frozen: scores of different systems are comparable only while these rules stay as they are.
"""

import dataclasses
import functools
import re


@dataclasses.dataclass(frozen=True)
class Assertion:
    """A pattern and where it is said to be.

    Patterns: rise, fall, peak, trough, dip (a fall or a trough), highest, lowest, flat, volatile,
    ends_higher, ends_lower, ends_same. Places: beginning, middle, end, first_half, second_half,
    throughout, and None where the caption names no place.
    Manners: small, large, fast, slow, steady.
    """

    pattern: str
    place: str | None = None
    manners: tuple[str, ...] = ()

    @property
    def canonical(self) -> tuple[str, str]:
        """The pair under which distinct claims are counted."""
        return "trough" if self.pattern == "dip" else self.pattern, self.place or "throughout"


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{alternatives})\b")


_HEDGE = (
    r"very|mostly|relatively|fairly|almost|nearly|about|quite|pretty|somewhat|generally|basically"
    r"|approximately|roughly|primarily|largely|virtually|practically|overall"
)
_CALM = (
    rf"(?:no|not|little|low|without|minimal|barely|non)(?: (?:{_HEDGE}|much|any|to|no)){{0,2}}? ?"
    r"(?:chang|volatil|variat|movement|fluctuat)\w*"
)
_EVEN = r"stead(?:y|ily)|constant|consist[ae]nt|stable|smooth|straight|level|even|uniform"

# In order: the words that a rule matches are hidden from the rules after it.
_PATTERNS = [
    ("flat", _words(_CALM)),
    ("volatile", _words(r"ups? and downs?|volat\w*|fluctuat\w*|irregular\w*|erratic\w*|jagged")),
    ("volatile", _words(r"bumpy|wavy|waves?|zigzag\w*|choppy|noisy|unst(?:able|eady)|oscillat\w*")),
    ("volatile", _words(r"swings|varies")),
    ("highest", _words(r"highest|max|maximum|high ?point|greatest|(?:largest|peak) value")),
    ("lowest", _words(r"lowest|min|minimum|low ?point|(?:smallest|least) value")),
    ("peak", _words(r"peak\w*|spik\w+|[bh]umps?|(?<!down )(?<!up )hill|climax\w*|crests?|tops?")),
    ("trough", _words(r"trough\w*|throughs|bottom\w*|valleys?|craters?")),
    ("dip", _words(r"dip(?:s|ped|ping)?")),
    ("rise", _words(r"incr(?!edib)\w+|ris(?:e|es|ing)|rose|raises?|climb\w*|grow\w*|grew|gain\w*")),
    ("rise", _words(r"inclin\w+|ascen\w+|jump\w*|surg\w+|soar\w*|up(?:tick|turn|swing|trend)s?")),
    ("rise", _words(r"recover\w*|rebound\w*")),
    ("fall", _words(r"decr\w+|declin\w+|fall\w*|fell|drop\w*|reduc\w+|descen\w+|lowers|slides?")),
    ("fall", _words(r"plummet\w*|plung\w+|dives?|sinks?|down(?:tick|turn|swing|trend)s?")),
    ("flat", _words(r"flat\w*|stagna\w+|plateau\w*|stabili[sz]\w+|unchanged|horizontal")),
    ("flat", _words(r"(?:level|even)\w* (?:off|out)|levels")),
]
# These name a pattern only where nothing above does: "a steady rise" is not flat.
_WEAK_PATTERNS = [
    ("rise", _words(r"up(?! (?:un)?til| to| with)|upwards?|uphill|positive(?:ly)?")),
    ("fall", _words(r"down|downwards?|downhill|negative(?:ly)?")),
    ("flat", _words(rf"(?:stay|remain|hold|keep)\w*(?: (?:{_HEDGE}|the))* (?:{_EVEN}|same)")),
    ("flat", _words(rf"(?!steadily)(?:{_EVEN})")),
]
_MANNERS = [
    ("small", _words(r"slight(?:ly)?|small|little|bit|tiny|minor|shallow(?:ly)?|subtle|barely")),
    ("small", _words(r"modest(?:ly)?|marginal(?:ly)?|mild(?:ly)?")),
    ("large", _words(r"large|big|huge|much|greatly|major|(?:significant|massive|strong)(?:ly)?")),
    ("large", _words(r"deep(?:ly)?|heav(?:y|ily)|(?:radical|drastic|dramatic)(?:al)?(?:ly)?")),
    ("fast", _words(r"(?:sharp|steep|rapid|quick|sudden|abrupt)(?:ly)?|fast|shoots")),
    ("slow", _words(r"(?:slow|gradual)(?:ly)?|gentl[ey]")),
    ("steady", _words(r"stead(?:y|ily)|stable|straight|even(?:ly)?|monoton(?:ous|ical)ly")),
    ("steady", _words(r"(?:constant|consist[ae]nt|smooth|uniform|linear|continuous)(?:ly)?")),
]
_SIZES, _PACES = {"small", "large"}, {"fast", "slow"}
# The manners that the judge can check of each pattern.
_CHECKED = {
    **dict.fromkeys(("rise", "fall", "dip"), _SIZES | _PACES | {"steady"}),
    **dict.fromkeys(("peak", "trough"), _SIZES | _PACES),
    **dict.fromkeys(("volatile", "ends_higher", "ends_lower"), _SIZES),
}
# Words that only repeat these patterns, as in "drops down to a lower level".
_ECHOES = [
    ({"rise", "peak", "highest"}, _words(r"up(?:wards?|hill)?|positive(?:ly)?|higher")),
    ({"fall", "dip", "trough", "lowest"}, _words(r"down(?:wards?|hill)?|negative(?:ly)?|lower")),
    ({"flat"}, _words(r"same")),
]
_EMPTY = _words(
    rf"{_HEDGE}|the|a|an|its?|this|there|is|was|has|had|does|and|with|of|for|as|also|out|off"
    r"|just|where|(?:y )?axis|vertical position|place|spot|area|span|course|duration|interval|tail"
    r"|direction|trajectory|movement|throughout|round"
    r"|at|in|on|near(?:ing)?|towards?|around|during|over|through|along|across|from|to|into"
    r"|(?:line|graph|plot|chart|curve|value|point|level|trend|slope|pattern|part|portion)s?"
    r"|series|section|period|time|way|manner|fashion|rate|pace|flow|path|position|mark|height"
    r"|(?:stay|remain|hold|keep|show|reach|head|trend|display|maintain)(?:e?s|ed|ing)?|go(?:es|ing)?"
    r"|(?:take|make|move|come|hit|incur|experience|include|contain|form|see|continue|occur)s?"
)

_START = r"(?:beg+in\w*|began|start\w*|initial\w*|outset)"
_MIDDLE = r"(?:middle|mid|midpoint|midway|half ?way|cent(?:er|re))"
_END = r"(?:end|ends|ending|ended|endpoint|finish\w*|final\w*)"
_UNTIL = r"(?:to|till?|until|through)(?: the)?(?: very)?"
_PART = r"(?:third|quarter|fourth|fifth|part|section|portion)"
_PLACES = [
    ("throughout", _words(rf"{_START} {_UNTIL} {_END}|th?r?ough? ?out(?! the (?:end|mid|beg))")),
    ("first_half", _words(rf"{_START} {_UNTIL} {_MIDDLE}")),
    ("second_half", _words(rf"{_MIDDLE}(?: point)? (?:{_UNTIL} {_END}|on|onwards?)")),
    ("second_half", _words(rf"(?:after|from|following|past)(?: the)? {_MIDDLE}")),
    ("first_half", _words(rf"(?:before|till?|until)(?: the)? {_MIDDLE}")),
    ("first_half", _words(r"(?:first|1st) (?:half|two ?thirds)|(?:second|2nd) quarter")),
    ("second_half", _words(r"(?:second|2nd|last|latter|final) (?:half|two ?thirds)")),
    ("second_half", _words(r"third quarter|two ?thirds?|three (?:quarter|fourth)s?")),
    ("first_half", _words(r"(?:one|a) ?(?:third|quarter)")),
    ("middle", _words(rf"{_MIDDLE}|second third")),
    ("end", _words(rf"(?<!\bto the )(?<!till the )(?<!til the )(?<!till )(?<!til ){_END}")),
    ("end", _words(rf"last(?: {_PART})?|late")),
    ("beginning", _words(rf"(?:the|at|in|from|near|after|to|very) {_START}|{_START} with")),
    ("beginning", _words(rf"beg+in+ing|initial\w*|early|(?:first|1st)(?: {_PART})?")),
]
_WEAK_PLACES = [
    ("beginning", _words(rf"{_START}(?! to\b)")),  # "starts rising at the end" is at the end.
    ("throughout", _words(rf"whole|entire\w*|everywhere|all the (?:way|time)|{_UNTIL} {_END}")),
]

_HIGHER = _words(r"higher|greater|larger|bigger|above")
_LOWER = _words(r"lower|smaller|less|below|beneath")
_SAME = _words(r"same|similar|equals?|(?:near|nearly|about|ends) where")
_LINK = _words(r"than|from|compar\w+|above|below|beneath")
_ANCHOR = _words(rf"(?P<start>(?:the)?{_START}|first)|(?P<end>{_END}|last)|(?P<middle>{_MIDDLE})")
_JOINT = re.compile(r"(,? ?\b(?:and then|then|followed by|and|but|while)\b|,)")
_PAIRS = _words(rf"ups? and downs?|{_START} and (?:the )?{_END}|{_END} and (?:the )?{_START}")
_UNREADABLE = _words(
    r"no|not|never|without|doesnt|didnt|isnt|except|unk"
    r"|stops|ceases|(?:after|before|from)(?: \w+){0,2} (?:peak|dip|trough|drop|rise)"
    r"|(?:the|a|an|at|in|of|to|than|from|near|towards?|and|then|with|is)$"
)
_REWORDINGS = [
    (_words(r"(?:close|next) to"), "near"),
    (_words(rf"(?:just|right|shortly) (?:before|after)(?! (?:the )?{_MIDDLE})"), "near"),
    (_words(r"(?:just|right|shortly) (at|before|after|in|around|from)"), r"\1"),
    (_words(r"(?<!goes )up (with|(?:un)?till?|the same|higher|lower)"), r"\1"),
    (_words(r"way (higher|lower)"), r"much \1"),
    (_words(r"only (?=slight|small|minor)"), ""),
    (_words(r"(higher|lower) then"), r"\1 than"),
    (_words(r"not much (higher|lower)"), r"slightly \1"),
    (_words(r"(thirds?|way|began|started) (?:in|at)$"), r"\1"),
]
_FILLER = _words(r"at|in|the|near|towards?|again|also")


@functools.lru_cache(maxsize=65536)
def read_claims(caption: str) -> tuple[Assertion, ...]:
    """Returns what a caption claims, or nothing if it is not understood.

    >>> read_claims("Rises sharply near the end.")
    (Assertion(pattern='rise', place='end', manners=('fast',)),)
    >>> read_claims("ends at the start")
    ()
    >>> read_claims("rises from 90 to 91")
    ()
    """
    text = re.sub(r"[-/]", " ", caption.lower()).replace(";", ",")
    text = " ".join(re.sub(r"[.!?:'’\"“”()]", "", text).split()).strip(", ")
    for wording, plainer in _REWORDINGS:
        text = wording.sub(plainer, text)
    if _UNREADABLE.search(re.sub(_CALM, "flat", text)):
        return ()
    claims: list[Assertion] = []
    clauses = _split_clauses(text)
    for index, (_, clause) in enumerate(clauses):
        comparison = _read_comparison(clause)
        if comparison is not None:
            found = comparison
        else:
            places = _read_places(clause)
            patterns = _read_patterns(clause)
            if not patterns and claims and _is_only_a_place(clause):
                patterns = [claims[-1].pattern]  # "dips in the middle and at the end"
            if len(places) > 1 or {"rise", "fall"} <= set(patterns):
                return ()
            place = places[0] if places else _implied_place(clauses, index, claims)
            found = [Assertion(pattern, place) for pattern in patterns]
        manners, unread = _read_rest(clause, found, compares=comparison is not None)
        found = [dataclasses.replace(claim, manners=manners) for claim in found]
        if unread or not found or not all(map(_makes_sense, found)):
            return ()
        claims += found
    return tuple(dict.fromkeys(claims))


def _read_rest(clause: str, found: list[Assertion], compares: bool) -> tuple[tuple[str, ...], str]:
    """The manners that a clause gives its claims, and the words that nothing accounts for."""
    patterns, rest = {claim.pattern for claim in found}, _match(_PATTERNS, clause)[1]
    if compares:
        read = [_ANCHOR, _HIGHER, _LOWER, _SAME, _LINK]
    else:
        read = [rule for _, rule in _PLACES + _WEAK_PLACES] + [_words(_START)]
        read += [echo for echoed, echo in _ECHOES if echoed & patterns]
    manners, rest = _match(_MANNERS, _match([("", rule) for rule in read], rest)[1])
    if patterns == {"flat"} and "steady" in manners:  # To be flat is to be steady.
        manners.remove("steady")
    return tuple(manners), _EMPTY.sub("", rest).replace("#", "").strip()


def _split_clauses(text: str) -> list[tuple[str, str]]:
    """Returns (joining word, clause) pairs. "Slow and steady rise" stays one clause."""
    pieces = _JOINT.split(_PAIRS.sub(lambda pair: pair[0].replace(" ", "_"), text))
    clauses: list[tuple[str, str]] = []
    for joint, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        clause = piece.replace("_", " ").strip()
        if clauses and not _is_sequence(joint):
            earlier_joint, earlier = clauses[-1]
            if _is_only_manner(earlier) or _is_only_manner(clause):
                clauses[-1] = earlier_joint, f"{earlier} {clause}"
                continue
        clauses.append((joint, clause))
    return clauses


def _is_sequence(joint: str) -> bool:
    return "then" in joint or "followed" in joint


def _is_only_manner(clause: str) -> bool:
    rules = [*_PATTERNS, *_WEAK_PATTERNS[:-1], *_PLACES]
    return not _match(rules, clause)[0] and _read_comparison(clause) is None


def _is_only_a_place(clause: str) -> bool:
    return not _FILLER.sub("", _match(_PLACES, clause)[1]).strip(" #")


def _match(rules: list[tuple[str, re.Pattern[str]]], text: str) -> tuple[list[str], str]:
    """Returns the names of the rules that match, and the text that they leave."""
    names = []
    for name, rule in rules:
        text, count = rule.subn("#", text)
        if count and name not in names:
            names.append(name)
    return names, text


def _read_patterns(clause: str) -> list[str]:
    weak = _match(_WEAK_PATTERNS, clause)[0]
    directions = [name for name in weak if name != "flat"]  # "steady upward trend"
    return _match(_PATTERNS, clause)[0] or directions or weak


def _read_places(clause: str) -> list[str]:
    return _match(_PLACES, clause)[0] or _match(_WEAK_PLACES, clause)[0][-1:]


def _read_comparison(clause: str) -> list[Assertion] | None:
    """Reads "ends higher than it starts". None: no comparison. Empty: one that makes no sense."""
    anchors = [match.lastgroup for match in _ANCHOR.finditer(clause)]
    higher, lower = bool(_HIGHER.search(clause)), bool(_LOWER.search(clause))
    same = bool(_SAME.search(clause)) and bool(anchors)
    if same and len(anchors) == 1 and re.search(r"\b(?:stay|remain)", clause):
        same = False  # "stays the same at the end" is flat.
    if not (higher or lower or same):
        return None
    others = _match(_PATTERNS, clause)[0]
    if others and len(anchors) < 2:
        return None  # "drops to a lower level at the end" is a fall.
    linked = same or bool(_LINK.search(clause))
    sensible = [["end"], ["start"], ["end", "start"], ["start", "end"]]
    if not linked:
        sensible = [["end"], ["start"], ["end", "end"]]  # "ends lower at the end"
    if higher + lower + same > 1 or anchors not in sensible or (same and anchors == ["start"]):
        return []
    if same:
        pattern = "ends_same"
    else:
        pattern = "ends_higher" if higher == (anchors[0] == "end") else "ends_lower"
    return [Assertion(pattern), *(Assertion(other) for other in others)]


def _implied_place(
    clauses: list[tuple[str, str]], index: int, earlier: list[Assertion]
) -> str | None:
    """Where a clause that names no place stands, going by its neighbours."""
    if index + 1 < len(clauses):
        joint, following = clauses[index + 1]
        places = [] if _read_comparison(following) else _read_places(following)
        if _is_sequence(joint):
            if earlier:
                return "middle"
            return "beginning" if places == ["middle"] else "first_half"
        if places and not earlier:
            return places[0]
    if not earlier or earlier[-1].place is None:
        return None
    return {"end": "end", "middle": "end", "throughout": "throughout"}.get(
        earlier[-1].place, "second_half"
    )


def _makes_sense(claim: Assertion) -> bool:
    if not set(claim.manners) <= _CHECKED.get(claim.pattern, set()):
        return False
    if claim.pattern in ("highest", "lowest"):
        return claim.place not in (None, "throughout")
    return claim.pattern not in ("peak", "trough") or claim.place != "throughout"
