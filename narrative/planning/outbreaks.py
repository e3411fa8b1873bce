"""The troubles of several metrics as one incident: which belong to it, and which leads it."""

import bisect
import dataclasses
import math
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.claims.findings import Finding, gravity
from narrative.claims.metrics import News, NoValues, Stuck
from narrative.claims.outbreaks import GoesWith
from narrative.data.calendar import LENGTHS
from narrative.mining.companions import Companions
from narrative.noticing.metrics.metric import happenings
from narrative.noticing.metrics.spells import LAPSE
from narrative.noticing.metrics.weights import ALERT, chance, reweighed
from narrative.planning.troubles import Trouble

FEW = 12  # metrics. Among more, one or another is always out by chance.
# These were chosen on the shop: docs/metrics.md has the trial.
_SLIGHT = 0.1  # of the usual level
_FLIMSY = 5  # times over, the correction is made for what is brief or slight
_LATE = 0.5  # the weight that is left to a trouble that began well after the first
_FOLLOWING = 0.5  # and to one that usually goes with another service's
_MOST_MINED = 200  # metrics of one incident; the pairs grow as their square


@dataclasses.dataclass(frozen=True)
class Outbreak:
    """The leading trouble comes first, and then the gravest of each other service."""

    troubles: Sequence[Trouble]
    rule: GoesWith | None = None


def outbreaks(troubles: Sequence[Trouble], crowd: float, earlier_only: bool) -> list[Outbreak]:
    """Those that were asked for, in time order. The others still show what goes with what.

    `crowd` is the number of metrics, as a multiple of `FEW` that is at least 1.
    """
    groups = _groups([one for one in troubles if happenings(one.findings)], crowd)
    names = [{one.metric.name for one in group} for group in groups]
    found = [Outbreak([one]) for one in troubles if one.asked and not happenings(one.findings)]
    for n, group in enumerate(groups):
        if any(one.asked for one in group):
            stop = n if earlier_only else len(groups)
            others = ((groups[k], names[k]) for k in range(stop) if k != n and len(names[n]) > 1)
            record = [other for other, theirs in others if theirs & names[n]]
            found.append(_led(_eased(group, crowd), record, crowd))
    return sorted(found, key=lambda one: _start(one.troubles))


def _groups(troubles: Sequence[Trouble], crowd: float) -> list[list[Trouble]]:
    """Each trouble joins the graver one that began nearest to it, so no chain of them forms."""
    widest = max(map(_window, troubles), default=0)
    starts, groups = list[int](), list[list[Trouble]]()
    for one in sorted(troubles, key=lambda one: (_is_faint(one, crowd), -_weight(one))):
        first, stop = (bisect.bisect(starts, one.start + n) for n in (-widest - 1, widest))
        near = [group for group in groups[first:stop] if _belongs(one, group[0], crowd)]
        if near:
            min(near, key=lambda group: abs(group[0].start - one.start)).append(one)
        else:
            place = bisect.bisect(starts, one.start)
            starts.insert(place, one.start)
            groups.insert(place, [one])
    return groups


def _belongs(one: Trouble, seed: Trouble, crowd: float) -> bool:
    """In a crowd, a trouble may be there by chance, and must then not stretch the incident."""
    if max(one.start, seed.start) > min(min(it.end, it.start + _window(it)) for it in (one, seed)):
        return False
    slot = one.metric.grid.calendar.slot_length
    if not _is_faint(one, crowd) or _is_faint(seed, crowd):
        return crowd == 1 or seed.start - one.start <= max(_window(one) / 3, slot)
    within = seed.start - slot <= one.start and one.end <= seed.end + LAPSE * slot
    return within and (one.over or not seed.over) and not one.shifted


def _window(one: Trouble) -> int:
    """How long after its start another metric's trouble may begin, and still go with it."""
    calendar = one.metric.grid.calendar
    return max(LENGTHS[calendar.period] // 8, calendar.slot_length)


def _is_faint(one: Trouble, crowd: float) -> bool:
    """Whether, in a crowd, it is too weak to bear another out."""
    firm = any(chance(found) <= ALERT and _is_firm(found.claim, one) for found in one.findings)
    return crowd > 1 and not firm and not _stands_alone(one, crowd)


def _is_firm(claim: News, trouble: Trouble) -> bool:
    """Whether it is more than a moment, a slight move, or a value that stands still."""
    calendar = trouble.metric.grid.calendar
    if isinstance(claim, Stuck) or claim.end - claim.start < LENGTHS[calendar.period] / 24:
        return False
    usual, value = getattr(claim, "usual", None), getattr(claim, "value", None)
    level = (usual.low + usual.high) / 2 if usual else getattr(claim, "before", None)
    return value is None or level is None or abs(value - level) > _SLIGHT * abs(level)


def _stands_alone(one: Trouble, crowd: float) -> bool:
    """Whether it is an alert after a correction for the number of metrics, as Bonferroni's.

    A silence is no chance departure, and needs none.
    """

    def tests(claim: News) -> float:
        return (
            1 if isinstance(claim, NoValues) else crowd ** (1 if _is_firm(claim, one) else _FLIMSY)
        )

    return any(chance(found) * tests(found.claim) <= ALERT for found in one.findings)


def _eased(group: list[Trouble], crowd: float) -> list[Trouble]:
    """In a crowd, an incident is a note unless one trouble stands alone, or two are firm."""
    firm = {one.metric.name for one in group if not _is_faint(one, crowd)}
    if crowd == 1 or len(firm) > 1 or any(_stands_alone(one, crowd) for one in group):
        return group

    def eased(found: Finding[News]) -> Finding[News]:
        return reweighed(found, max(chance(found), ALERT * 1.01))

    return [dataclasses.replace(one, findings=[*map(eased, one.findings)]) for one in group]


def _weight(one: Trouble) -> float:
    """It grows as the logarithm of the departure's size."""
    return -math.log10(max(min(map(chance, one.findings)), 1e-300))


def _start(troubles: Sequence[Trouble]) -> int:
    return min(one.start for one in troubles)


def _service(name: str) -> str:
    """The reader names a column "service: column" where rows belong to several services."""
    return name.partition(": ")[0]


def _led(group: list[Trouble], record: list[list[Trouble]], crowd: float) -> Outbreak:
    """What departed first and most leads, unless the `record` shows that it merely follows."""
    if len(group) == 1:
        return Outbreak(group)
    names = list(dict.fromkeys(one.metric.name for one in group))[:_MOST_MINED]
    theirs = ({one.metric.name for one in other} for other in record)
    departed = np.array([[name in other for name in names] for other in theirs], bool)
    metric = group[0].metric
    windows = (metric.last - metric.start) // _window(group[0])
    rules = Companions(departed.reshape(-1, len(names)), windows)
    services = np.array([*map(_service, names)])
    follows = (rules.followed & (services[:, None] != services[None])).any(0)
    followers = {name for name, it in zip(names, follows, strict=True) if it}
    first = _start([one for one in group if one.severity == group[0].severity])

    def place(one: Trouble) -> tuple[int, bool, float]:
        late = one.start - first > LAPSE * one.metric.grid.calendar.slot_length
        weight = _weight(one) * _LATE**late * _FOLLOWING ** (one.metric.name in followers)
        flimsy = crowd > 1 and not any(_is_firm(claim, one) for claim in one.claims)
        return -gravity(one.severity), flimsy, -weight

    ordered = sorted(group, key=place)
    gravest = {_service(one.metric.name): one for one in reversed(ordered)}
    ordered.sort(key=lambda one: gravest[_service(one.metric.name)] is not one)
    return Outbreak(ordered, next(_rules_of(ordered, names, rules, record), None))


def _rules_of(
    troubles: Sequence[Trouble], names: list[str], rules: Companions, record: list[list[Trouble]]
) -> Iterator[GoesWith]:
    """Those from the leading metric to the others, in their order."""
    lead, places = troubles[0], {name: n for n, name in enumerate(names)}
    if (row := places.get(lead.metric.name)) is None:
        return
    for one in troubles:
        column = places.get(one.metric.name)
        if column is not None and rules.usual[row, column]:
            yield GoesWith(
                **lead.stretch.about,
                other=one.metric.name,
                together=int(rules.joint[row, column]),
                incidents=int(rules.own[row]),
                record=[[found for it in other for found in it.findings] for other in record],
            )
