"""The troubles of several metrics as one incident: which belong to it, and which leads it."""

import bisect
import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from narrative.claims.findings import gravity
from narrative.claims.outbreaks import GoesWith
from narrative.data.calendar import LENGTHS
from narrative.mining.companions import Companions
from narrative.noticing.metrics.metric import happenings
from narrative.noticing.metrics.spells import LAPSE
from narrative.noticing.metrics.weights import chance
from narrative.planning.crowds import Crowd
from narrative.planning.troubles import Trouble

Group = Sequence[Trouble]
_LATE = 0.5  # the weight that is left to a trouble that began well after the first; a judgement
_FOLLOWING = 0.7  # and to one that usually goes with another service's; chosen on the shop
_MOST_MINED = 200  # metrics of one incident; the pairs grow as their square


@dataclasses.dataclass(frozen=True)
class Outbreak:
    """The leading trouble comes first, and then the gravest of each other service."""

    troubles: Group
    rule: GoesWith | None = None


def outbreaks(troubles: Group, crowd: Crowd, earlier_only: bool) -> list[Outbreak]:
    """Those that were asked for, in time order. The others still show what goes with what."""
    groups = _groups([one for one in troubles if happenings(one.findings)], crowd)
    names = [set(_names(group)) for group in groups]
    found = [Outbreak([one]) for one in troubles if one.asked and not happenings(one.findings)]
    for n, group in enumerate(groups):
        if not any(one.asked for one in group):
            continue
        if len(names[n]) == 1:
            found.append(Outbreak(crowd.judged(group, borne_out=False)))
        else:
            others = range(n if earlier_only else len(groups))
            record = [groups[k] for k in others if k != n and names[k] & names[n]]
            found.append(_Network(group, record).outbreak(crowd))
    return sorted(found, key=lambda one: min(it.start for it in one.troubles))


class _Network:
    """The metrics of one incident, and the rules among them that the `record` of others shows."""

    def __init__(self, group: Group, record: Sequence[Group]) -> None:
        self.group, self.record, metric = group, record, group[0].metric
        names = _names(group)[:_MOST_MINED]
        self.places = {name: n for n, name in enumerate(names)}
        departed = [[name in theirs for name in names] for theirs in map(set, map(_names, record))]
        windows = (metric.last - metric.start) // _window(group[0])
        self.rules = Companions(np.array(departed, bool).reshape(-1, len(names)), windows)
        services = np.array([*map(_service, names)])
        # One that comes and goes with other services tells less of its own.
        follows = (
            (self.rules.usual | self.rules.usual.T) & (services[:, None] != services[None])
        ).any(0)
        self.followers = {name for name, n in self.places.items() if follows[n]}

    def outbreak(self, crowd: Crowd) -> Outbreak:
        # Metrics that usually go together, such as two quantiles of one latency, are one witness.
        firm = _names([one for one in self.group if not crowd.is_faint(one)])
        apart = (not (self._goes(firm[0], it) or self._goes(it, firm[0])) for it in firm[1:])
        troubles = self._ordered(crowd.judged(self.group, any(apart)), crowd)
        return Outbreak(troubles, self._rule(troubles))

    def _goes(self, name: str, other: str) -> bool:
        known = name in self.places and other in self.places
        return known and bool(self.rules.usual[self.places[name], self.places[other]])

    def _ordered(self, troubles: Group, crowd: Crowd) -> Group:
        """What departed first and most leads, unless it is what usually comes with the others."""
        first = min(one.start for one in troubles if one.severity == troubles[0].severity)

        def place(one: Trouble) -> tuple[int, bool, float]:
            late = one.start - first > LAPSE * one.metric.grid.calendar.slot_length
            share = _LATE**late * _FOLLOWING ** (one.metric.name in self.followers)
            return -gravity(one.severity), not crowd.is_firm(one), -share * _weight(one)

        ordered = sorted(troubles, key=place)
        firm = [ordered[0], *(one for one in ordered if not crowd.is_faint(one))]
        gravest = {_service(one.metric.name): one for one in reversed(firm)}
        return sorted(ordered, key=lambda one: gravest.get(_service(one.metric.name)) is not one)

    def _rule(self, troubles: Group) -> GoesWith | None:
        """The first from the leading metric to another."""
        lead, *others = _names(troubles)
        if (other := next((one for one in others if self._goes(lead, one)), None)) is None:
            return None
        row = self.places[lead]
        return GoesWith(
            **troubles[0].stretch.about,
            other=other,
            together=int(self.rules.joint[row, self.places[other]]),
            incidents=int(self.rules.own[row]),
            record=[[found for one in group for found in one.findings] for group in self.record],
        )


def _groups(troubles: Group, crowd: Crowd) -> list[list[Trouble]]:
    """Each trouble joins the graver one that began nearest to it, so that no chain forms."""
    widest = max(map(_window, troubles), default=0)
    starts, groups = list[int](), list[list[Trouble]]()

    def place(one: Trouble) -> tuple[bool, bool, int, float]:
        return crowd.is_faint(one), not crowd.is_firm(one), -gravity(one.severity), -_weight(one)

    for one in sorted(troubles, key=place):
        first, stop = (bisect.bisect(starts, one.start + n) for n in (-widest - 1, widest))
        near = [group for group in groups[first:stop] if _belongs(one, group, crowd)]
        if near:
            min(near, key=lambda group: abs(group[0].start - one.start)).append(one)
        else:
            at = bisect.bisect(starts, one.start)
            starts.insert(at, one.start)
            groups.insert(at, [one])
    return groups


def _belongs(one: Trouble, group: Group, crowd: Crowd) -> bool:
    """In a crowd, a trouble may be there by chance, and must then not stretch the incident."""
    seed, slot = group[0], one.metric.grid.calendar.slot_length
    start, end = min(it.start for it in group), max(it.end for it in group)
    onsets = (min(it.end, it.start + _window(it)) for it in (one, seed))
    inside = crowd and start <= one.start and one.end <= seed.end
    if max(one.start, seed.start) > min(onsets) and not inside:
        return False
    if crowd.is_faint(one) and not crowd.is_faint(seed):
        within = start - slot <= one.start and one.end <= end + slot
        return within and (one.over or not seed.over) and not one.shifted
    own = _service(one.metric.name) == _service(seed.metric.name) and one.end > seed.start
    return not crowd or own or one.start >= min(start, seed.start - max(_window(one) / 3, slot))


def _window(one: Trouble) -> int:
    """How long after its start another metric's trouble may begin, and still go with it."""
    calendar = one.metric.grid.calendar
    return max(LENGTHS[calendar.period] // 8, calendar.slot_length)


def _weight(one: Trouble) -> float:
    """It grows as the logarithm of the departure's size."""
    return -math.log10(max(min(map(chance, one.findings)), 1e-300))


def _names(troubles: Group) -> list[str]:
    return list(dict.fromkeys(one.metric.name for one in troubles))


def _service(name: str) -> str:
    """The reader names a series "service: column" where the rows are of several services."""
    return name.partition(": ")[0]
