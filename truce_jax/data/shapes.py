"""Generated training series for the bundled model, as it will meet them: reduced to 12 points.

STOCK and SYNTH seldom fill their axis, and have no spikes, cycles or noise bands. These do.
Their captions are drawn from the claims that hold, the more marked ones more often.
"""

import numpy as np

from truce_jax.claims import checks as claims
from truce_jax.claims.checks import CLAIMS, WHOLE, Claim
from truce_jax.data import shapes_curves
from truce_jax.data.corpus import Example
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

_CAPTIONS = 3
_PATTERN_WORDS = {
    "increase": "increases",
    "decrease": "decreases",
    "peak": "peaks",
    "dip": "dips",
    "highest": "is highest",
    "lowest": "is lowest",
    "flat": "stays flat",
    "volatile": "fluctuates",
    "ends_higher": "ends higher than it started",
    "ends_lower": "ends lower than it started",
    "ends_same": "ends about the same as it started",
}
_LOCATE_WORDS = {
    "beginning": "at the beginning",
    "middle": "in the middle",
    "end": "at the end",
    WHOLE: "throughout",
}
# How much a claim tells a reader, at equal strength. The model's prior learns its order from this.
_INTEREST = {
    "increase": 3.0,
    "decrease": 3.0,
    "peak": 5.0,
    "dip": 5.0,
    "highest": 1.0,
    "lowest": 1.0,
    "flat": 0.6,
    "volatile": 1.0,
    "ends_higher": 0.5,
    "ends_lower": 0.5,
    "ends_same": 0.5,
}
_INTEREST_OF_THE_WHOLE = 3.0


def plain_words(claim: Claim) -> str:
    """The claim in English, with nothing added."""
    if claim.pattern in claims.COMPARISONS:
        return _PATTERN_WORDS[claim.pattern]
    return f"{_PATTERN_WORDS[claim.pattern]} {_LOCATE_WORDS[claim.locate]}"


def generate(count: int, seed: int) -> tuple[Example, ...]:
    """`count` captioned series of 12 points. The same seed gives the same examples."""
    rng = np.random.default_rng([seed, 1])
    # Nothing can be said of a few series, so more are drawn than are needed.
    drawn = []
    for heights in shapes_curves.batches(count + count // 4 + 50, seed):
        view = rng.integers(len(scaling.Reduction), size=len(heights))
        drawn.append(scaling.reductions(heights)[view, np.arange(len(heights))])
    series = rng.permutation(np.concatenate(drawn))

    profile = Profile(series)
    weights = np.stack([_interest(c) * claims.strength(c, profile) for c in CLAIMS], axis=1)
    kept = np.flatnonzero(weights.any(1))[:count]
    shares = weights[kept].cumsum(1)
    draws = rng.random((len(kept), _CAPTIONS, 1)) * shares[:, None, -1:]
    chosen = (draws >= shares[:, None]).sum(-1)
    words = [plain_words(claim) for claim in CLAIMS]
    return tuple(
        Example(id=f"shape-{seed}-{n}", series=series[row], captions=tuple(words[c] for c in told))
        for n, (row, told) in enumerate(zip(kept, chosen, strict=True))
    )


def _interest(claim: Claim) -> float:
    whole = claim.locate == WHOLE and claim.pattern not in claims.COMPARISONS
    return _INTEREST[claim.pattern] * (_INTEREST_OF_THE_WHOLE if whole else 1.0)
