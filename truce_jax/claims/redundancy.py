"""Which claims say the same thing, so that only one of them is given."""

from truce_jax.claims.patterns import Claim
from truce_jax.claims.places import WHOLE

_TOLD_BY_A_TREND = {
    Claim("increase", "beginning"): {Claim("lowest", "beginning")},
    Claim("decrease", "beginning"): {Claim("highest", "beginning")},
    Claim("increase", "end"): {Claim("highest", "end")},
    Claim("decrease", "end"): {Claim("lowest", "end")},
    Claim("increase", WHOLE): {
        Claim("lowest", "beginning"),
        Claim("highest", "end"),
        Claim("ends_higher", WHOLE),
    },
    Claim("decrease", WHOLE): {
        Claim("highest", "beginning"),
        Claim("lowest", "end"),
        Claim("ends_lower", WHOLE),
    },
}
_EXTREME_OF = {"peak": "highest", "dip": "lowest"}


def covers(fuller: Claim, other: Claim) -> bool:
    """Whether `fuller` leaves `other` nothing to add, and is the better way to say it."""
    if fuller == other:
        return False
    if fuller == Claim("flat", WHOLE):
        return True
    if fuller.locate == WHOLE and not fuller.record.placeless:
        return fuller.pattern == other.pattern or other in _TOLD_BY_A_TREND.get(fuller, ())
    if fuller.pattern in _EXTREME_OF:
        # A rise, a fall or swings in a peak's third are its sides.
        told = (_EXTREME_OF[fuller.pattern], "increase", "decrease", "volatile")
        return other.locate == fuller.locate and other.pattern in told
    return other in _TOLD_BY_A_TREND.get(fuller, ())
