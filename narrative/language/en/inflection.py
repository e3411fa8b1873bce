"""English morphology: verb forms, and the choice between "a" and "an"."""

import functools
import re

# The base, the past and, where it differs, the past participle.
_IRREGULAR_ROWS = """
arise arose arisen, awake awoke awoken, be was been, bear bore borne, beat beat beaten,
become became become, begin began begun, bend bent, bind bound, bite bit bitten, bleed bled,
blow blew blown, break broke broken, bring brought, broadcast broadcast, build built,
burst burst, buy bought, cast cast, catch caught, choose chose chosen, come came come, cost cost,
creep crept, cut cut, deal dealt, dig dug, do did done, draw drew drawn, drink drank drunk,
drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
find found, flee fled, fly flew flown, forbid forbade forbidden, forecast forecast,
forget forgot forgotten, forgive forgave forgiven, freeze froze frozen, get got,
give gave given, go went gone, grind ground, grow grew grown, hang hung, have had, hear heard,
hide hid hidden, hit hit, hold held, hurt hurt, keep kept, kneel knelt, know knew known,
lay laid, lead led, leave left, lend lent, let let, lie lay lain, light lit, lose lost,
make made, mean meant, meet met, pay paid, put put, quit quit, read read, ride rode ridden,
ring rang rung, rise rose risen, run ran run, say said, see saw seen, seek sought, sell sold,
send sent, set set, sew sewed sewn, shake shook shaken, shed shed, shine shone, shoot shot,
show showed shown, shrink shrank shrunk, shut shut, sing sang sung, sink sank sunk, sit sat,
sleep slept, slide slid, speak spoke spoken, speed sped, spend spent, spin spun, split split,
spread spread, spring sprang sprung, stand stood, steal stole stolen, stick stuck,
strike struck, sweep swept, swim swam swum, swing swung, take took taken, teach taught,
tear tore torn, tell told, think thought, throw threw thrown, wake woke woken, wear wore worn,
weep wept, win won, wind wound, write wrote written, breed bred, rid rid, sting stung,
swear swore sworn, weave wove woven
"""
_IRREGULAR = {row[0]: (row[1], row[-1]) for row in map(str.split, _IRREGULAR_ROWS.split(","))}
_PREFIX = re.compile(r"(?:re|under|un|over|out|mis|with|up)-?(?=..)")
_FALSE_COMPOUNDS = {"relay", "rebe"}
# Longer verbs double their last letter only when it ends a stressed syllable.
_STRESSED_LAST = re.compile(
    r"(mit|[^f]fer|cur|trol|pel|gin|get|bid|gret|quip|quit|bug|format|program|set|[^aeiou]el|[^aeiou]al|ual"
    r"|(re|un|over|under|out)(run|plan|map|tag|plug|zip|wrap|lap|scan|stop|pin))$"
)
_UNSTRESSED = {"limit", "delimit", "vomit", "target", "budget", "pilfer"}


def _irregular(verb: str) -> tuple[str, str] | None:
    if verb in _IRREGULAR:
        return _IRREGULAR[verb]
    prefix = _PREFIX.match(verb)
    if prefix and verb not in _FALSE_COMPOUNDS and verb[prefix.end() :] in _IRREGULAR:
        past, participle = _IRREGULAR[verb[prefix.end() :]]
        return prefix.group() + past, prefix.group() + participle
    return None


def is_irregular_past(word: str) -> bool:
    """Whether a word can only be a past form, as "took" and "taken" are."""
    also_plain = word in _IRREGULAR or word in ("bore", "found", "ground", "saw", "wound")
    return not also_plain and any(word in forms for forms in _IRREGULAR.values())


def _stem(verb: str) -> str:
    """The verb as it is spelled before -ed and -ing."""
    one_syllable = re.fullmatch(r"(?:[^aeiou]*|s?qu)[aeiou][^aeiouwxy]", verb)
    if one_syllable or (_STRESSED_LAST.search(verb) and verb not in _UNSTRESSED):
        return verb + verb[-1]
    return verb + "k" if verb.endswith("ic") else verb


@functools.lru_cache(maxsize=1024)
def past(verb: str, *, plural: bool = False) -> str:
    if verb == "be" and plural:
        return "were"
    if forms := _irregular(verb):
        return forms[0]
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ied"
    return verb + "d" if verb.endswith("e") else _stem(verb) + "ed"


def past_participle(verb: str) -> str:
    forms = _irregular(verb)
    return forms[1] if forms else past(verb)


def present(verb: str, *, plural: bool = False) -> str:
    if verb == "be":
        return "are" if plural else "is"
    if plural:
        return verb
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(s|x|z|ch|sh|[^o]o)$", verb) else "s")


@functools.lru_cache(maxsize=1024)
def gerund(verb: str) -> str:
    if verb.endswith("ie"):
        return verb[:-2] + "ying"
    if verb != "be" and re.search(r"[^eoy]e$", verb):
        return verb[:-1] + "ing"
    return _stem(verb) + "ing"


_SILENT_H = re.compile(r"hour|honest|honou?r|heir")
_SOUNDS_LIKE_YOU = re.compile(r"eu|ewe|once|one\b|uni(?![nmd])|u[bcfklrstv][aeiou]")
_SPOKEN_ACRONYMS = {"RAM", "ROM", "RAID", "LAN", "NAT", "NAS", "SIM", "REST", "SOAP", "SQLITE"}


@functools.lru_cache(maxsize=1024)
def starts_with_vowel_sound(word: str) -> bool:
    """Whether a word takes "an": an hour, an 11:30 AM snack, an SSH login, but a user."""
    word = word.lstrip("\"'“‘(")
    if digits := re.match(r"\d+", word):
        number = digits.group()
        return number[0] == "8" or (number[:2] in ("11", "18") and len(number) % 3 == 2)
    letters = re.match(r"[A-Z]+(?![a-z])", word)
    if letters and letters.group() not in _SPOKEN_ACRONYMS:
        spelled_out = len(letters.group()) <= 3 or not re.search("[AEIOU]", letters.group()[1:])
        if spelled_out:
            return word[0] in "AEFHILMNORSX"
    word = word.lower()
    if _SILENT_H.match(word):
        return True
    return word[:1] in tuple("aeiouéè") and not _SOUNDS_LIKE_YOU.match(word)
