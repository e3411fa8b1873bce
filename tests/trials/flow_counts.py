"""Counts the discontinuities in the default thread and in the paper's, on the same events.

The events are those that the paper's preset selects. A backward jump is a fact told at an earlier
time than the one before it. A reference back restates an event told before. A change of topic is a
fact of another category than the one before it.
"""

import argparse
import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from narrative.domains import load_domain
from narrative.options import Options
from narrative.planning.planner import plan
from narrative.planning.structuring import story_outline
from narrative.telling.path import topic_of
from tests.trials.planted_changes import Source, sources
from truce_jax.evaluation.tables import markdown_table


class Flow(NamedTuple):
    """Each for one fact."""

    backward_jumps: float
    references_back: float
    changes_of_topic: float


def flows(source: Source) -> tuple[Flow, Flow]:
    """The default's, and the paper's."""
    domain = load_domain(source.domain)
    options = Options(domain=domain, preset="paper", threshold=source.threshold)
    totals, facts = np.zeros((2, 3)), 0
    for account in topic_of(source.log, None, options).periods():
        mentions = account.draft.mentions
        facts += len(mentions)
        for row, paper in enumerate([False, True]):
            paragraphs = plan(mentions, story_outline(account.draft.edges, paper=paper))
            told = [mention for (passage,) in paragraphs for mention in passage.mentions]
            topics = [domain.category(m.claim.label) or m.claim.label for m in told]
            starts = [m.claim.start for m in told]
            totals[row] += (
                sum(later < earlier for earlier, later in itertools.pairwise(starts)),
                sum(m.link.refers_back for m in told if m.link),
                sum(one != other for one, other in itertools.pairwise(topics)),
            )
    return Flow(*totals[0] / facts), Flow(*totals[1] / facts)


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="?", type=Path)
    rows = []
    for source in sources(parser.parse_args().data):
        cells = (f"{ours:.3f} ({papers:.3f})" for ours, papers in zip(*flows(source), strict=True))
        rows.append([source.name, *cells])
    names = [name.replace("_", " ") for name in Flow._fields]
    print(markdown_table(["For each fact (the paper's thread)", *names], rows))
