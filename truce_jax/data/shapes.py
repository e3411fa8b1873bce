"""Generated training series for the bundled model, as it will meet them: reduced to 12 points.

STOCK and SYNTH seldom fill their axis, and have no spikes, cycles or noise bands. These do.
Their captions are drawn from the claims that hold, the more marked ones more often.
"""

from collections.abc import Iterable

import numpy as np

from truce_jax.claims import all_claims
from truce_jax.data import shapes_curves
from truce_jax.data.corpus import Example
from truce_jax.series import scaling
from truce_jax.series.profile import Profile

_CAPTIONS = 3


def generate(count: int, seed: int, modules: Iterable[str] = ()) -> tuple[Example, ...]:
    """`count` captioned series of 12 points. The same seed gives the same examples."""
    rng = np.random.default_rng([seed, 1])
    # Nothing can be said of a few series, so more are drawn than are needed.
    drawn = []
    for heights in shapes_curves.batches(count + count // 4 + 50, seed):
        reduction = rng.integers(len(scaling.Reduction), size=len(heights))
        drawn.append(scaling.reductions(heights)[reduction, np.arange(len(heights))])
    series = rng.permutation(np.concatenate(drawn))

    profile, claims = Profile(series), all_claims(modules)
    weights = np.stack([claim.worth(profile) for claim in claims], axis=1)
    kept = np.flatnonzero(weights.any(1))[:count]
    shares = weights[kept].cumsum(1)
    draws = rng.random((len(kept), _CAPTIONS, 1)) * shares[:, None, -1:]
    chosen = (draws >= shares[:, None]).sum(-1)
    words = [claim.words() for claim in claims]
    return tuple(
        Example(id=f"shape-{seed}-{n}", series=series[row], captions=tuple(words[c] for c in told))
        for n, (row, told) in enumerate(zip(kept, chosen, strict=True))
    )
