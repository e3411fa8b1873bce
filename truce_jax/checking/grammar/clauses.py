"""Cuts a sentence into clauses, and pairs each clause's figures with their times and roles."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from truce_jax.checking.terms.figures import Figure
from truce_jax.checking.terms.statements import OF_TABLES, STANDINGS
from truce_jax.checking.terms.times import When
from truce_jax.checking.words.lexicon import tag_set
from truce_jax.checking.words.tokens import Token

WAYS = dict.fromkeys(tag_set("rise jump spike higher doubled tripled quadrupled multiplied"), 1)
WAYS |= dict.fromkeys(tag_set("fall drop dip lower halved"), -1)
EXTREMES = {"highest": 1, "peak": 1, "largest": 1, "lowest": -1, "trough": -1, "smallest": -1}
RANKS = ("lead", "rank_2", "rank_3", "rank_4", "rank_5", "trail", "overtake")
COPULAS = ("is", "stay", "reach", "exceed", "start", "end", "past")
VERBS = tag_set(
    "move level same swings range trendless trend cycle wave gap empty single zeros "
    "odd sum leaves_out total there steady"
).union(WAYS, EXTREMES, RANKS, STANDINGS, OF_TABLES, COPULAS)
_LINKS = tag_set("comma and but with when then anew except cause denial")
_MOVES = frozenset(["move", *WAYS])
_MAY_BREAK = _LINKS.union(WAYS, EXTREMES)
_ROLES = tag_set("from to until by at in on of between since after before than past")
_STRONG = tag_set("from to by than between past until")  # "Of" does not replace these.
AFTER_AT = ("quarter", "half", "hour", "minute", "second", "row")  # "à 15 h" is not "to 3 PM".
_NOUNS = ("word", "named")
_WEAK = tag_set("in on of at") | {""}


@dataclasses.dataclass(slots=True)
class Spot:
    """A figure, a time or both, as in "to a peak of 670 in November"."""

    role: str  # the preposition that it follows, or ""
    figure: Figure | None = None
    time: Token | None = None
    extreme: str | None = None
    fronted: bool = False  # It stands before the verb.
    behind: str = ""  # the tag before it and its preposition

    @property
    def when(self) -> When | None:
        return self.time.value if self.time else None


_NO_SPOT = Spot("", Figure(0, 0, 0))


@dataclasses.dataclass
class Clause:
    links: set[str]  # to the clause before
    tokens: list[Token]
    tags: list[str] = dataclasses.field(default_factory=list)  # those not yet understood
    spots: list[Spot] = dataclasses.field(default_factory=list)  # likewise
    said: set[str] = dataclasses.field(default_factory=set)  # all its tokens' tags, once filled
    reason: str | None = None  # why none of its statements can be run

    def unread(self) -> "Clause":
        """A copy with all its tags and spots."""
        return _Filler(Clause(self.links, self.tokens)).fill()

    def take(self, *tags: str) -> str | None:
        """The first of these that it has. All of them then count as understood."""
        if self.said.isdisjoint(tags):
            return None
        for tag in self.tags:
            if tag in tags:
                self.tags = [one for one in self.tags if one not in tags]
                return tag
        return None

    def take_each(self, tags: frozenset[str]) -> set[str]:
        if found := set(tags.intersection(self.tags)):
            self.tags = [tag for tag in self.tags if tag not in found]
        return found

    def take_spots(self, wanted: Callable[[Spot], Any]) -> list[Spot]:
        taken = list(filter(wanted, self.spots))
        if taken:
            self.spots = [one for one in self.spots if not wanted(one)]
        return taken

    def take_figures(self, *roles: str) -> list[Figure]:
        """Those that have no time, in these roles or else in any."""
        spots = self.take_spots(
            lambda one: one.figure and not one.time and (not roles or one.role in roles)
        )
        return [one.figure for one in spots if one.figure]

    def take_times(self, *roles: str) -> list[When]:
        if not self.spots:
            return []
        spots = self.take_spots(
            lambda one: one.role in roles and one.time and not (one.figure or one.extreme)
        )
        return [one.when for one in spots if one.when]

    def has(self, *tags: str) -> bool:
        """Whether one of these is still to be understood."""
        return not (self.said.isdisjoint(tags) or set(tags).isdisjoint(self.tags))

    def says(self, *tags: str) -> bool:
        return not self.said.isdisjoint(tags)

    def value(self, tag: str) -> Any:
        return next(one.value for one in self.tokens if one.tag == tag) if self.take(tag) else None

    def figures(self) -> list[Figure]:
        return [one.figure for one in self.spots if one.figure]

    def verbs(self) -> list[str]:
        return [one.tag for one in self.tokens if one.tag in VERBS]


def clauses_of(tokens: list[Token], *, table: bool) -> list[Clause]:
    """A part with no verb joins the clause before it, unless it opens the next."""
    parts, clauses, waiting = list(_parts(tokens)), list[Clause](), None
    for part, ahead in zip(parts, [*parts[1:], None], strict=False):
        tags = {one.tag for one in part.tokens}
        if waiting:
            joint = [Token(link) for link in sorted(part.links & {"comma", "and"})][:1]
            links = waiting.links | part.links - {"comma", "and"}
            part, waiting = Clause(links, waiting.tokens + joint + part.tokens), None
        is_likewise = table and clauses and "name" in tags and tags & {"figure", "time"}
        if is_likewise and tags & VERBS <= ({"is"} if "figure" not in tags else set()):
            part.links.add("likewise")  # "Tea was highest until 2007, and Coffee since 2008"
            clauses.append(part)
        elif _stands_alone(part, tags, clauses):
            clauses.append(part)
        elif ahead and (not clauses or _opens(part, tags, ahead)):
            waiting = part
        elif clauses and not _is_unknown(part, tags, clauses[-1]):
            clauses[-1].tokens += [Token("and" if "and" in part.links else "comma"), *part.tokens]
        else:
            clauses.append(part)
    return [_Filler(clause).fill() for clause in clauses]


def _parts(tokens: list[Token]) -> Iterator[Clause]:
    part, seen = Clause(set(), []), set[str]()
    tags = [one.tag for one in tokens]
    for token, before, following in zip(tokens, ["", *tags], [*tags[1:], ""], strict=False):
        tag = "comma" if token.text == ":" and following != "figure" else token.tag
        if tag not in _MAY_BREAK:
            part.tokens.append(token)
            seen.add(tag)
            continue
        ends_a_span = (
            tag == "and"
            and following in ("time", "figure")
            and "between" in [one.tag for one in part.tokens[-6:]]
            and "and" not in [one.tag for one in part.tokens[-3:]]
        )
        is_a_link = tag in _LINKS and not ends_a_span
        # A link may stand inside its clause, as in "it then fell" and "it fell after that".
        is_inside = seen <= {"it", "is", "named"} or following in _LINKS or not following
        breaks = is_a_link and not (tag in ("then", "anew") and is_inside)
        lacks_a_comma = before in ("time", "figure") and any(
            tag in group and not seen.isdisjoint(group) for group in (WAYS, EXTREMES)
        )
        follows_a_record = tag in WAYS and "time" in seen and seen & {"highest", "lowest"}
        breaks = breaks or bool(follows_a_record and not seen & WAYS.keys() and "is" in seen)
        if part.tokens and (breaks or (lacks_a_comma and _may_open(tag, part))):
            yield part
            part, seen = Clause(set() if is_a_link else {"comma"}, []), set()
        if is_a_link:
            part.links.add(tag)
        else:
            part.tokens.append(token)
            seen.add(tag)
    if part.tokens or "cause" in part.links:
        yield part


def _may_open(tag: str, part: Clause) -> bool:
    """It does not in "5% higher", nor in "below the 1991 peak"."""
    is_an_object = len(part.tokens) > 1 and part.tokens[-2].tag in ("than", "past", "from", "to")
    return tag not in ("higher", "lower") and not (tag in EXTREMES and is_an_object)


def _stands_alone(part: Clause, tags: set[str], clauses: list[Clause]) -> bool:
    verbs, before = tags & VERBS, {one.tag for last in clauses[-1:] for one in last.tokens}
    # "It rose 43%, from 4 to a peak of 6."
    is_a_tail = part.links == {"comma"} and part.tokens[0].tag in ("from", "to", "until", "of")
    gives_the_ends = is_a_tail and verbs <= EXTREMES.keys() and before & _MOVES
    corrects = "but" in part.links and "not" in before
    is_a_denial = "figure" in tags and ("not" in tags or "denial" in part.links or corrects)
    only_dates = verbs == {"start"} and "figure" not in tags  # "Starting in 2007,"
    has_a_verb = verbs and not (gives_the_ends or (only_dates and "time" in tags and not clauses))
    opens = "but" in part.links or (not clauses and "named" in tags)
    is_a_point = opens and {"figure", "time"} <= tags and part.tokens[0].tag != "from"
    is_apart = "hearsay" in tags or part.links & {"cause", "except"} or (clauses and "not" in tags)
    return bool(has_a_verb or is_a_denial or is_a_point or is_apart)


def _opens(part: Clause, tags: set[str], ahead: Clause) -> bool:
    if "figure" in tags:
        return False
    if "name" in tags and "time" not in tags:
        return True
    strong = part.links - {"comma"} and not (part.links == {"and"} and part.tokens[0].tag == "time")
    return bool(strong and ahead.links == {"comma"}) or "like" in tags


def _is_unknown(part: Clause, tags: set[str], last: Clause) -> bool:
    """Its verb may be among the words that are not known, so it is no tail of the clause before."""
    ends_in_a_noun = last.tokens[-1:] and last.tokens[-1].tag in _NOUNS
    is_a_list = part.links <= {"and", "comma"} and ends_in_a_noun and "unsure" not in tags
    is_a_tail = is_a_list or part.tokens[0].tag in (*_ROLES, "figure", "time")
    return bool(tags & {"word", "unsure"}) and not is_a_tail


def _opens_with_a_date(tokens: list[Token]) -> bool:
    """As what follows a figure does in "5 in 2010" and "5 (2010)", and not in "5, 2010: 6"."""
    tags = [one.tag for one in tokens if one.tag not in _NOUNS] + [""] * 4
    return tags[0] in ("in", "on", "comma") and tags[1] == "time" and "figure" not in tags[2:4]


class _Filler:
    """Sorts a clause's tokens into its `spots` and `tags`."""

    def __init__(self, clause: Clause) -> None:
        self._clause, self._spots = clause, clause.spots
        self._role, self._behind, self._fronted = "", "", True
        clause.said = {one.tag for one in clause.tokens}
        self._moves = clause.says(*_MOVES)

    def fill(self) -> Clause:
        tokens = self._clause.tokens
        for place, token in enumerate(tokens):
            tag, last = token.tag, self._spots[-1] if self._spots else _NO_SPOT
            if tag in _ROLES:
                keeps = self._role in _STRONG and (
                    tag in ("of", "on", "past") or self._role == "than"
                )
                self._role = self._role if keeps else tag
                self._fronted = self._fronted and tag != "past"
                continue
            if tag in ("and", "comma"):
                self._role = "and" if tag == "and" and last.role == "between" else ""
            elif tag == "figure":
                self._figure(token.value, last, tokens[place + 1 : place + 6])
            elif tag in ("time", "relative"):
                self._time(token, last)
            elif tag in EXTREMES and (last.figure or last.time):
                self._extreme(tag, last)
            else:
                self._word(tag)
            self._behind = tag
        return self._clause

    def _add(
        self, figure: Figure | None = None, time: Token | None = None, extreme: str | None = None
    ) -> None:
        self._spots.append(Spot(self._role, figure, time, extreme, self._fronted, self._behind))

    def _figure(self, figure: Figure, last: Spot, ahead: list[Token]) -> None:
        waiting = self._earliest(lambda one: one.figure is None) if self._role in _WEAK else None
        if last.extreme and not last.figure and self._role in (*_WEAK, "to", "past"):
            last.figure = figure
        elif waiting and self._fronted and self._behind == "comma" and not waiting.extreme:
            waiting.figure = figure  # "Sales in 2023 (240) were higher."
        elif (
            waiting
            and waiting.role in (*_WEAK, "by", "than")
            and not (waiting.fronted and (self._moves or _opens_with_a_date(ahead)))
        ):
            waiting.figure = figure
        else:
            self._add(figure=figure)
        self._role = ""

    def _time(self, token: Token, last: Spot) -> None:
        waiting = self._earliest(lambda one: one.time is None)
        ends_a_span = last.time and not last.figure and not last.extreme
        unit = token.value.unit if token.tag == "time" and token.value else None
        is_at = self._role == "to" and not ends_a_span and unit in AFTER_AT
        if self._role == "on" and last.behind in ("higher", "lower") and unit != "day":
            self._role = "than"  # "down 29% on November"
        is_by = self._role == "by" and waiting and not (self._moves and waiting.role in ("", "by"))
        if waiting and (self._role in _WEAK or is_by or is_at):
            waiting.time = token
        else:
            self._add(time=token)
        self._role = ""

    def _extreme(self, tag: str, last: Spot) -> None:
        is_dated = self._behind == "time" and last.role in ("than", "past", "from", "to")
        ends_a_span = len(self._spots) > 1 and last.role == "to" and not self._spots[-2].figure
        if is_dated and not (self._role or last.figure or last.extreme or ends_a_span):
            last.extreme = tag  # "below the 1991 peak of 9.63"
        else:
            self._add(extreme=tag)
        self._role, self._fronted = "", False
        self._clause.tags.append(tag)

    def _word(self, tag: str) -> None:
        if tag in ("word", "vague") and self._role in ("since", "until", "between", "after"):
            self._clause.tags.append("unsure")  # It names a time that we cannot read.
        if tag in ("reach", "as_far_as"):
            self._role = "to" if self._moves else ""
        elif tag == "is" and self._role == "than":
            pass  # "than it was in 2010"
        elif tag in VERBS or tag == "name" or (tag in _NOUNS and self._role not in ("than", "to")):
            self._role = ""
        self._fronted = self._fronted and tag not in VERBS
        self._clause.tags.append(tag)

    def _earliest(self, lacks: Callable[[Spot], bool]) -> Spot | None:
        """The first of the last few that lack something, so that two lists are paired in order."""
        found = None
        for spot in reversed(self._spots):
            if not lacks(spot):
                break
            if found and (found.role or spot.role not in _WEAK or found.extreme or spot.extreme):
                break
            found = spot
        return found
