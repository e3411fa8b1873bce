"""Event selection (§5.1): the events that the rules make hardest to guess."""

import collections
import dataclasses

from narrative.mining import Rule
from narrative.planning.network import Network


@dataclasses.dataclass(frozen=True, order=True)
class Likelihood:
    """The lowest probability that the network gives an event, and where it comes from."""

    probability: float
    reason: str


def likelihoods(network: Network) -> dict[int, Likelihood]:
    """For each event, the least probable association into or out of it.

    P(event | hour) also counts for an event that nothing implies. This follows the paper's prose
    and its example; Figure 5 ignores the associations out of an event that has one coming in.
    """
    found: dict[int, list[Likelihood]] = collections.defaultdict(list)
    implied = set(network.temporal)
    for position, rules in network.temporal.items():
        found[position] += [Likelihood(rule.confidence, _reason(rule)) for rule in rules]
    for edge in network.edges:
        if edge.probability is None:
            continue
        reason = _reason(edge.rule) if edge.rule else f"a manual rule gives {edge.probability:g}"
        for position in (edge.source, edge.target):
            found[position].append(Likelihood(edge.probability, reason))
        implied.add(edge.target)
    for position, (joint, left) in network.hourly.items():
        if position not in implied:
            reason = f"counted {joint} times for {left} events that start in that hour"
            found[position].append(Likelihood(joint / max(left, 1), reason))
    least = {position: min(found[position]) for position in network.positions}
    # Hours counted twice can give a confidence of up to 2.
    return {at: Likelihood(min(one.probability, 1.0), one.reason) for at, one in least.items()}


def _reason(rule: Rule) -> str:
    out_of = rule.right if rule.reverse else rule.left
    return f"{rule}: counted {rule.joint} times for {out_of}, p = {rule.p_value:.2g}"
