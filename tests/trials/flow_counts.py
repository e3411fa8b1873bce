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

from narrative import mine
from narrative.domains import load_domain
from narrative.noticing.events.comparison import Comparison
from narrative.options import Options
from narrative.plan import mentions_of
from narrative.planning.chapters import chapters_of
from narrative.planning.paper import PaperPlanner
from narrative.planning.structuring import FLOWING, PAPER, structure
from narrative.planning.thread import flowing_thread, spanning_thread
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
    comparison = Comparison(source.log, mine(source.log), domain, Options(preset="paper"))
    totals, facts = np.zeros((2, 3)), 0
    for chapter in chapters_of(comparison.strands()[0]):
        distances = PaperPlanner(chapter, source.threshold).distances()
        facts += len(distances.nodes)
        for row, (weave, style) in enumerate([(flowing_thread, FLOWING), (spanning_thread, PAPER)]):
            paragraphs = structure(weave(distances), distances, style)
            told = [m for sentences in paragraphs for s in sentences for m in mentions_of(s)]
            topics = [domain.category(m.fact.label) or m.fact.label for m in told]
            starts = [m.fact.start for m in told if m.fact.start]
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
