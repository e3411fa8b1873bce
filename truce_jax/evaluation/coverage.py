"""Coverage against correctness as sampling widens (§6.2, Figure 4)."""

from collections.abc import Sequence

import numpy as np

from truce_jax.data.corpus import Example
from truce_jax.evaluation.claims import read_claims
from truce_jax.evaluation.judge import Panel

SAMPLES = 12  # the paper's L
TOP_P = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0)


def coverage_and_correctness(
    examples: Sequence[Example], samples: Sequence[Sequence[str]], panel: Panel
) -> dict[str, float]:
    """`coverage` of the references that the judge understands, and the `true` share of samples.

    A reference is covered if each of its canonical claims is made by some sample of its series.
    """
    covered, true = [], []
    for index, (example, texts) in enumerate(zip(examples, samples, strict=True)):
        said = {claim.canonical for text in texts for claim in read_claims(text)}
        for claims in filter(None, map(read_claims, example.captions)):
            covered.append(all(claim.canonical in said for claim in claims))
        true += [panel.true_of(text)[index] for text in texts]
    return {"coverage": sum(covered) / max(len(covered), 1), "true": float(np.mean(true))}
