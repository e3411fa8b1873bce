"""Groups messages into templates, with one setting for every log.

First, whatever looks like a value is masked: numbers, ids, addresses, paths, dates. Then a word is
masked where messages that are otherwise the same have many different words in its place.
"""

import collections
import functools
import re
from collections.abc import Sequence

import numpy as np

from narrative.data.groups import by_key
from narrative.data.log import Categories
from narrative.files import one_line
from narrative.reading.text_logs.levels import FAILURE
from narrative.reading.text_logs.lines import REQUEST_MARK
from narrative.reading.text_logs.stamps import ZONE_NAMES

VALUE = "<*>"
MOST_WORDS = 60  # later words play no part in grouping
# How many different words in one place make it a value. Chosen on the five shared Loghub logs.
_VARIED = 4
_VARIED_AFTER_CUE = 2  # after a word such as "user"
_VARIED_ANYWHERE = 12  # in the first place, or in a message of two words
_ROUNDS = 3
_MANY_ROUTES = 20  # steps under one path; past this many, the rare ones are values

_CUES = frozenset(["user", "username", "for", "host", "account", "by"])
_PIECES = re.compile(r"""((?:[\s,;()\[\]{}<>"'`=|]|\.{2,}(?!/)|[.:!?]++(?![^\s"')\]]))++)""")
_NAME_AND_VALUE = re.compile(r"([A-Za-z_]{2,}+:++)(?![/\\])(.+)", re.DOTALL)
_LOOKS_LIKE_VALUE = re.compile(
    r"0|(?<!\*)\*{3}(?!\*)"  # a digit, or a masked secret
    r"|^(?:~|\.{0,2}|[A-Za-z]:)[/\\].|[/\\].*[/\\.]|\w@\w|^[\w-]++\.[\w-]++\.\w|^[\w-]++\.[a-z]{2,4}$"
    r"|^(?:[a-f]{8,}|[A-F]{8,}|(?i:true|false|null|nil|localhost))$"
)
_NAME_OF_EVENT = re.compile(r"[\w.$]*(?:Exception|Error|[a-z]\.[A-Z_]{4,})")  # intent.SCREEN_ON
_QUOTED_FIELD = re.compile(r'(?<!\w)(\w++)=(?:"[^"]*+"|\'[^\']*+\')')
_DATE_WORD = re.compile("Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec")
_UNITS = re.compile(
    r"(?i:[kmgt]i?b(?:/s)?|b|bytes?|[mnu]?s|secs?|(?:milli)?seconds?|min|minutes?|%)|[AP]M|UTC|GMT"
    f"|{ZONE_NAMES}"
)
# The value of such a field says what happened, so it is kept.
_TELLING_FIELD = re.compile(
    "msg|message|event|action|op|operation|cmd|method|type|state|status|result|res|outcome|level"
    "|err|error|reason"
)
_TELLING_WORD = re.compile(r"\w{3,}(?:ed|ing)|ok|up|down|on|off|not?|success\w*|start|stop|done")

Key = tuple[str, ...]


def group(wordings: Sequence[str], counts: np.ndarray) -> Categories:
    """The template of each wording. `counts` says how many lines have each.

    >>> found = group(["took 0 ms", "took 0 s", "user al left", "user bo left"], np.ones(4))
    >>> found.codes.tolist(), found.names
    ([0, 0, 1, 1], ('took <*>', 'user <*> left'))
    """
    order = np.argsort(-counts, kind="stable").tolist()
    requests = [index for index in order if REQUEST_MARK in wordings[index]]
    templates = dict(
        zip(requests, _routes([wordings[i] for i in requests], counts[requests]), strict=True)
    )
    texts = {index: masked(wordings[index]) for index in order if index not in templates}
    keys = {text: _key(text) for text in texts.values()}
    for _ in range(_ROUNDS):
        places = _varied_places(set(keys.values()))
        if not places:
            break
        moved = {text: _masked_at(text, places[key]) for text, key in keys.items() if key in places}
        texts = {index: moved.get(text, text) for index, text in texts.items()}
        keys = {text: keys.get(text) or _key(text) for text in dict.fromkeys(texts.values())}
    commonest: dict[Key, str] = {}
    for index, text in texts.items():
        templates[index] = commonest.setdefault(keys[text], text)
    return Categories.of([templates[index] or "-" for index in range(len(wordings))])


def masked(wording: str) -> str:
    """A wording with <*> for each value, and one <*> for a run of them.

    >>> masked("read /etc/app.conf (0 KB) as user=root on Fri Jun 0 0:0:0")
    'read <*> as user=<*> on <*>'
    """
    wording = _QUOTED_FIELD.sub(
        lambda field: field[0] if _TELLING_FIELD.fullmatch(field[1].lower()) else f"{field[1]}=0",
        wording.replace(VALUE, "0"),
    )
    pieces = _PIECES.split(wording, MOST_WORDS)
    cut = len(pieces) > 2 * MOST_WORDS
    pieces = pieces[:-2] if cut else pieces
    out: list[str] = []
    swallowed = ""  # the punctuation inside the present run of values
    after_value = False
    for index in range(0, len(pieces), 2):
        word, gap = pieces[index], pieces[index - 1] if index else ""
        shown = _word(word)
        if word and (
            (after_value and _UNITS.fullmatch(word))
            or (_DATE_WORD.fullmatch(word) and _dates_follow(pieces[index + 2 : index + 5 : 2]))
            or (gap == "=" and not _TELLING_FIELD.fullmatch(pieces[index - 2].lower()))
        ):
            shown = VALUE
        if after_value and shown == VALUE:
            swallowed += gap
            continue
        if swallowed:
            gap, swallowed = _without_closers(gap, swallowed), ""
        out += (gap, shown)
        after_value = shown.endswith(VALUE)
    return "".join(out).strip() + " …" * cut


@functools.lru_cache(maxsize=1 << 16)
def _word(word: str) -> str:
    word = word[:200]
    if named := _NAME_AND_VALUE.fullmatch(word):
        return VALUE if _word(named[1].rstrip(":")) == VALUE else named[1] + _word(named[2])
    is_value = _LOOKS_LIKE_VALUE.search(word) and not _NAME_OF_EVENT.fullmatch(word)
    return VALUE if is_value or "0" in word else word


def _dates_follow(words: list[str]) -> bool:
    return any(word.startswith("0") for word in words)


def _without_closers(gap: str, swallowed: str) -> str:
    for opener, closer in ("()", "[]", "{}", "<>"):
        gap = gap.replace(closer, "", max(swallowed.count(opener) - swallowed.count(closer), 0))
    return gap


_KEY_WORD = re.compile(r"<\*>|\*{2,}|[^\W\d][\w.'$/-]*(?<![.'-])")


def _key(text: str) -> Key:
    """What two messages of one template share: their words, without punctuation."""
    words = _KEY_WORD.findall(text)
    return tuple(w for i, w in enumerate(words) if w != VALUE or not i or words[i - 1] != VALUE)


def _masked_at(text: str, words: set[str]) -> str:
    return masked(_KEY_WORD.sub(lambda word: "0" if word[0] in words else word[0], text))


def _varied_places(keys: set[Key]) -> dict[Key, set[str]]:
    """For each key that has any, the words that stand where other keys have many others."""
    found: dict[Key, set[str]] = collections.defaultdict(set)
    for length, alike in by_key(keys, len).items():
        for place in range(length if len(alike) > 1 and length > 1 else 0):
            siblings = collections.defaultdict(list)
            for key in alike:
                siblings[key[:place] + key[place + 1 :]].append(key)
            for rest, family in siblings.items():
                if len(family) > 1:
                    for key in _with_a_value(family, place, len(rest) - rest.count(VALUE)):
                        found[key].add(key[place])
    return found


def _with_a_value(family: list[Key], place: int, context: int) -> list[Key]:
    """Of keys that differ only at `place`, with `context` other words, those with a value there."""
    words = [key for key in family if key[place] != VALUE]
    plain = [key for key in words if not _tells(key[place])]
    cued = place > 0 and family[0][place - 1].lower() in _CUES
    if place == 0 or context < 2:
        needed = _VARIED_ANYWHERE
    else:
        needed = _VARIED_AFTER_CUE if cued else _VARIED
    # A message that already has a value there is as good as two more words.
    if not context or len(plain) + 2 * (len(family) - len(words)) < needed:
        return []
    if len(plain) >= (_VARIED if cued else _VARIED_ANYWHERE):  # Among so many, "staging" is a name.
        return [key for key in words if not FAILURE.search(key[place].lower())]
    return plain


def _tells(word: str) -> bool:
    """Whether a word says what happened, as "stopped" and "failed" do. Such words stay apart."""
    word = word.lower()
    return bool(_TELLING_WORD.fullmatch(word) or FAILURE.search(word))


def _routes(wordings: list[str], counts: np.ndarray) -> list[str]:
    """Requests as "GET /users/<*> 2xx". A rare step among many, such as a name, is a value."""
    requests = [wording.split(REQUEST_MARK) for wording in wordings]
    paths = [one_line(route).split("/", 8) for _, route, _ in requests]
    for depth in range(1, max(map(len, paths), default=0)):
        steps: dict[Key, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        deep = [
            (path, n) for path, n in zip(paths, counts.tolist(), strict=True) if len(path) > depth
        ]
        for path, count in deep:
            steps[tuple(path[:depth])][path[depth]] += count
        # A step keeps its name if it is over twice as common as the first past the limit.
        least = {
            parent: 2 * sorted(own.values(), reverse=True)[_MANY_ROUTES]
            for parent, own in steps.items()
            if len(own) > _MANY_ROUTES
        }
        for path, _ in deep:
            parent = tuple(path[:depth])
            if steps[parent][path[depth]] <= least.get(parent, -1):
                path[depth] = VALUE
    return [
        f"{method} {'/'.join(path)} {status}"
        for (method, _, status), path in zip(requests, paths, strict=True)
    ]
