"""Which claims say the same thing or opposite things, so that only one of them is given."""

import functools

from truce_jax.claims.patterns import Claim
from truce_jax.claims.places import PLACES, THIRDS, WHOLE

_EXTREME_OF = {"peak": "highest", "dip": "lowest"}

# What a reader takes from each pattern about its stretch: its slope, whether it is calm, on which
# side of the rest it lies, and whether the series ends above its start.
_PICTURED = {
    "increase": {"slope": 1},
    "decrease": {"slope": -1},
    "flat": {"slope": 0, "calm": 1},
    "volatile": {"calm": 0},
    "peak": {"side": 1, "calm": 0},
    "dip": {"side": -1, "calm": 0},
    "highest": {"side": 1},
    "lowest": {"side": -1},
    "ends_higher": {"ending": 1},
    "ends_lower": {"ending": -1},
    "ends_same": {"ending": 0},
}


def excludes(one: Claim, other: Claim) -> bool:
    """Whether the two are never given together."""
    (start, end), (first, last) = PLACES[one.locate].stretch, PLACES[other.locate].stretch
    repeats = one.pattern == other.pattern and start <= first and last <= end
    return repeats or covers(one, other) or contradicts(one, other)


def contradicts(one: Claim, other: Claim) -> bool:
    """Whether a reader who takes each claim to be of its whole stretch cannot believe both.

    Both may pass their checks, since one third can hold the highest point and the lowest too.
    """
    ours, theirs = _pictured(one), _pictured(other)
    return any(theirs.get(aspect, way) != way for aspect, way in ours.items())


@functools.cache
def _pictured(claim: Claim) -> dict[tuple[str, str], int]:
    """What a claim says of each third, with what follows from that."""
    own = _PICTURED.get(claim.pattern, {})
    start, end = PLACES[claim.locate].stretch  # It speaks of each third whose centre it holds.
    ranks = {third: n for n, third in enumerate(THIRDS, -1) if start < 1 / 2 + n / 3 < end}
    pictured = {(aspect, third): way for aspect, way in own.items() for third in ranks}
    ending = None
    if claim.locate == WHOLE and (ending := own.get("slope")) is not None:
        pictured |= {("side", third): ending * rank for third, rank in ranks.items()}
    elif claim.pattern in _EXTREME_OF.values():
        ending = own["side"] * ranks.get(claim.locate, 0) or None
    return pictured if ending is None else pictured | {("ending", one): ending for one in THIRDS}


def covers(fuller: Claim, other: Claim) -> bool:
    """Whether `fuller` leaves `other` nothing to add, and is the better way to say it."""
    if fuller == other or fuller == Claim("flat", WHOLE):
        return fuller != other
    here, ours, theirs = other.locate == fuller.locate, _pictured(fuller), _pictured(other)
    if fuller.pattern in _EXTREME_OF:  # A rise, a fall or swings in a peak's third are its sides.
        return here and other.pattern in (
            _EXTREME_OF[fuller.pattern],
            "increase",
            "decrease",
            "volatile",
        )
    if fuller.locate == WHOLE:
        return fuller.pattern == other.pattern or bool(theirs and theirs.items() <= ours.items())
    # A move in the first or the last third tells of the extreme at that end.
    slope = ours.get(("slope", fuller.locate), 0)
    return here and theirs.get(("ending", fuller.locate)) == slope
