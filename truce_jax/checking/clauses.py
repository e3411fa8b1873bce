"""Cuts a sentence into clauses, and pairs each clause's figures with their times and roles."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from truce_jax.checking.figures import Figure
from truce_jax.checking.tokens import Token

WAYS = {"rise": 1, "jump": 1, "spike": 1, "higher": 1, "fall": -1, "drop": -1, "dip": -1}
WAYS |= {"lower": -1, "doubled": 1, "tripled": 1, "quadrupled": 1, "multiplied": 1, "halved": -1}
EXTREMES = {"highest": 1, "peak": 1, "largest": 1, "lowest": -1, "trough": -1, "smallest": -1}
STANDINGS = ("near_highest", "near_lowest", "usual", "recent", "above_usual", "below_usual")
OF_TABLES = ("units", "apart", "starts_differ", "ends_differ", "both_differ", "long_gaps")
_VERBS = frozenset(
    ["move", "level", "same", "swings", "range", "trendless", "trend", "cycle", "wave", "gap", "empty", "single", "zeros", "overtake", "lead", "trail", "odd", "sum", "leaves_out", "is", "stay", "reach", "exceed", "start", "end", "total", "there", "steady", "past"]
).union(WAYS, EXTREMES, STANDINGS, OF_TABLES)
_LINKS = frozenset(["comma", "and", "but", "with", "then", "anew", "except", "cause", "denial"])
_ROLES = frozenset(["from", "to", "until", "by", "at", "in", "on", "of", "between", "since", "after", "before", "than", "past"])
_STRONG = frozenset(["from", "to", "by", "than", "between", "past", "until"])  # "Of" does not replace these.
_WEAK = frozenset(["", "in", "on", "of", "at"])


@dataclasses.dataclass(slots=True)
class Spot:
    """A figure, a time or both, as in "to a peak of 670 in November"."""

    role: str  # the preposition that it follows, or ""
    figure: Figure | None = None
    time: Token | None = None
    extreme: str | None = None
    fronted: bool = False  # It stands before the verb.
    comma: bool = False  # and after a comma


@dataclasses.dataclass
class Clause:
    links: set[str]  # to the clause before
    tokens: list[Token]
    tags: list[str] = dataclasses.field(default_factory=list)  # those not yet understood
    spots: list[Spot] = dataclasses.field(default_factory=list)

    def take(self, *tags: str) -> str | None:
        """The first of these that it has. All of them then count as understood."""
        found = next((tag for tag in self.tags if tag in tags), None)
        if found:
            self.tags = [tag for tag in self.tags if tag not in tags]
        return found

    def has(self, *tags: str) -> bool:
        return any(tag in self.tags for tag in tags)

    def value(self, tag: str) -> Any:
        return (
            next((one.value for one in self.tokens if one.tag == tag), None)
            if self.take(tag)
            else None
        )

    def verbs(self) -> list[str]:
        return [one.tag for one in self.tokens if one.tag in _VERBS]


def clauses_of(tokens: list[Token], *, table: bool) -> list[Clause]:
    """A part with no verb joins the clause before it, unless it opens the next."""
    parts, clauses, waiting = list(_parts(tokens)), list[Clause](), None
    for number, part in enumerate(parts):
        tags, ahead = {one.tag for one in part.tokens}, parts[number + 1 : number + 2]
        if waiting:
            joint = [Token(link) for link in part.links & {"comma", "and"}][:1]
            links = waiting.links | part.links - {"comma", "and"}
            part, waiting = Clause(links, waiting.tokens + joint + part.tokens), None
        if (
            not tags.isdisjoint(_VERBS)
            or {"not", "figure"} <= tags
            or part.links & {"cause", "except"}
        ):
            clauses.append(part)
        elif clauses and table and "name" in tags and tags & {"figure", "time"}:
            part.links.add("likewise")  # "Tea was highest until 2007, and Coffee since 2008"
            clauses.append(part)
        elif ahead and (not clauses or _opens(part, tags, ahead[0])):
            waiting = part
        elif clauses:
            clauses[-1].tokens += [Token("and" if "and" in part.links else "comma"), *part.tokens]
        else:
            clauses.append(part)
    for clause in clauses:
        _fill(clause)
    return clauses


def _parts(tokens: list[Token]) -> Iterator[Clause]:
    part, moved = Clause(set(), []), False
    for place, token in enumerate(tokens):
        following = tokens[place + 1].tag if place + 1 < len(tokens) else ""
        before = part.tokens[-1].tag if part.tokens else ""
        tag = (
            "then" if token.tag == "before" and following not in ("time", "relative") else token.tag
        )
        if (
            tag == "and"
            and before in ("time", "figure")
            and following in ("time", "figure")
            and "between" in [one.tag for one in part.tokens[-4:]]
        ):
            part.tokens.append(token)
        elif tag in _LINKS or (tag == "at" and token.text == ":" and following != "figure"):
            # A link may follow its subject, as in "it then fell".
            if any(one.tag not in ("it", "is") for one in part.tokens) or tag not in (
                "then",
                "anew",
            ):
                if part.tokens:
                    yield part
                    part, moved = Clause(set(), []), False
            part.links.add("comma" if tag == "at" else tag)
        else:
            if (
                tag in WAYS
                and moved
                and before in ("time", "figure")
                and tag not in ("higher", "lower")
            ):
                yield part  # The writer left the comma out.
                part = Clause({"comma"}, [])
            moved = moved or tag in WAYS
            part.tokens.append(token)
    if part.tokens or part.links & {"cause"}:
        yield part


def _opens(part: Clause, tags: set[str], ahead: Clause) -> bool:
    if "figure" in tags:
        return False
    if "name" in tags and "time" not in tags:
        return True
    strong = part.links - {"comma"} and not (part.links == {"and"} and part.tokens[0].tag == "time")
    return bool(strong and ahead.links == {"comma"}) or "like" in tags


def _fill(clause: Clause) -> None:
    spots, role, fronted, comma = clause.spots, "", True, False
    moves = any(one.tag in WAYS or one.tag == "move" for one in clause.tokens)
    for token in clause.tokens:
        tag, last = token.tag, spots[-1] if spots else None
        if tag in _ROLES:
            role = role if tag in ("of", "past") and role in _STRONG else tag
        elif tag in ("and", "comma"):
            comma = tag == "comma"
            role = "and" if tag == "and" and last and last.role == "between" else ""
        elif tag == "figure":
            waiting = _earliest(spots, lambda one: one.figure is None) if role in _WEAK else None
            if last and last.extreme and last.figure is None and role in (*_WEAK, "to", "past"):
                last.figure = token.value
            elif (
                waiting
                and waiting.role in (*_WEAK, "by", "than")
                and not (moves and waiting.fronted)
            ):
                waiting.figure = token.value
            else:
                spots.append(Spot(role, token.value, None, None, fronted, comma))
            role, comma = "", False
        elif tag in ("time", "relative"):
            spanned = any(
                one.role in ("from", "of", "in", "") and one.figure is None and not one.extreme
                for one in spots[-1:]
            )
            waiting = _earliest(spots, lambda one: one.time is None)
            if waiting and (
                role in (*_WEAK, "by") or (role == "to" and not spanned and len(token.text) > 4)
            ):
                waiting.time = token
            else:
                spots.append(Spot(role, None, token, None, fronted, comma))
            role, comma = "", False
        elif tag in EXTREMES and not (last and last.extreme and not (last.figure or last.time)):
            if (
                last
                and not last.extreme
                and last.figure is None
                and last.role in ("than", "past", "from", "to")
                and not role
                and tag in ("peak", "trough")
            ):
                last.extreme = tag  # "below the 1991 peak of 9.63"
            else:
                spots.append(Spot(role, None, None, tag, fronted))
            role, fronted = "", False
            clause.tags.append(tag)
        else:
            if tag in _VERBS or tag in ("name", "named", "word"):
                role = "than" if tag in ("higher", "lower") and last and last.figure else ""
            fronted = fronted and tag not in _VERBS
            clause.tags.append(tag)


def _earliest(spots: list[Spot], lacks: Any) -> Spot | None:
    """The first of the last few that lack something, so that two lists are paired in order."""
    run: list[Spot] = []
    for spot in reversed(spots):
        if not lacks(spot) or (
            run
            and (
                run[-1].role not in ("", "and")
                or spot.role not in _WEAK
                or run[-1].extreme
                or spot.extreme
            )
        ):
            break
        run.append(spot)
    return run[-1] if run else None
