"""A story's outline: its thread cut into sentences (§5.2.2), with Table 2's relations (§5.2.3)."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from narrative.claims import remarks
from narrative.claims.events.amounts import Count, Missing
from narrative.claims.events.pauses import NotOver
from narrative.data.times import DAY
from narrative.domains.associations import Association
from narrative.planning.mentions import Alert, Gaps, Link, Mention, Passage, Relation
from narrative.planning.network import Edge
from narrative.planning.planner import PARAGRAPH, Outline, Section
from narrative.planning.thread import Distances, flowing_thread, spanning_thread

RELATIONS = {
    Association.EXPECTED_SEQUENCE: (Relation.SEQUENCE,),
    Association.UNEXPECTED_SEQUENCE: (Relation.SEQUENCE, Relation.CONTRAST),
    Association.INSTEAD: (Relation.INSTEAD,),
    Association.CONJUNCTION: (Relation.CONJUNCTION,),
    Association.REPETITION: (Relation.REPETITION,),
    Association.SAME_CATEGORY: (Relation.CONJUNCTION,),
    Association.SIMILARITY: (Relation.CONJUNCTION,),
    Association.MANUAL: (Relation.SEQUENCE,),
    Association.PROXIMITY: (),
}
# The mean events of a sentence, the mean sentences of a paragraph, and a sentence's most clauses.
_PAPERS_LENGTHS = 1.25, 1.6, 3  # These give Figure 7.
_OWN_LENGTHS = 1.5, 3.5, 2


def story_outline(edges: Sequence[Edge], *, paper: bool) -> Outline:
    """The alerts lead. Then comes the thread, between the remarks that open and close it."""
    limits = remarks.RecordEnds, remarks.Untold, remarks.ShortHistory, remarks.Unjudged
    return [
        Section(Alert, arrange=lambda alerts: [Passage.of(alerts)] if alerts else []),
        PARAGRAPH,
        Section((remarks.Empty, remarks.Ordinary, remarks.RecordStarts)),
        Section(Mention, arrange=functools.partial(_passages, edges, paper)),
        PARAGRAPH,
        Section(remarks.Gap, arrange=lambda gaps: [Gaps(gaps)] if gaps else []),
        Section((NotOver, *limits)),
    ]


def _passages(edges: Sequence[Edge], paper: bool, nodes: list[Mention]) -> Iterator[Passage | None]:
    """Only the paper's thread branches, and so may have to restate an event told before."""
    if not nodes:
        return
    distances = Distances(nodes, edges, 1 if paper else DAY)
    thread = (spanning_thread if paper else flowing_thread)(distances)
    told = [
        dataclasses.replace(nodes[node], link=_link(distances, parent, node, paper))
        for node, parent in thread.items()
    ]
    # It breaks where the mentions told one after the other are farthest apart.
    steps = np.array([distances.between(a, b) for a, b in itertools.pairwise(thread)])
    farthest = (np.argsort(-steps, kind="stable") + 1).tolist()
    sentences = _sentence_starts(told, farthest, paper)
    paragraphs = _paragraph_starts(told, [at for at in farthest if at in sentences], paper)
    sentence_main = paragraph_main = told[0].claim
    for place, mention in enumerate(told):
        link, opens, starts = mention.link, place in paragraphs, place in sentences
        if starts and link and link.relations:
            if not paper:  # a new paragraph is a new topic, and takes no marker
                link = dataclasses.replace(link, relations=()) if opens else link
            elif link.parent.claim is not (paragraph_main if opens else sentence_main):
                link = dataclasses.replace(link, refers_back=True)
        paragraph_main = mention.claim if opens else paragraph_main
        sentence_main = mention.claim if starts else sentence_main
        told[place] = dataclasses.replace(mention, link=link, carries_on=not starts)
    for start, stop in itertools.pairwise([*sorted(paragraphs), len(told)]):
        yield Passage.of(told[start:stop])
        yield PARAGRAPH


def _sentence_starts(told: list[Mention], farthest: list[int], paper: bool) -> set[int]:
    events, _, most_clauses = _PAPERS_LENGTHS if paper else _OWN_LENGTHS
    starts, last = {0, *farthest[: max(round(len(told) / events), 1) - 1]}, 0
    for place, (before, mention) in enumerate(itertools.pairwise(told), 1):
        link = mention.link
        joins = link and link.parent.claim is before.claim and place - last < most_clauses
        if link and not paper:
            joins = joins and Relation.SEQUENCE in link.relations
        if place in starts or not joins or before.duration or mention.duration:
            starts.add(last := place)
    return starts


def _paragraph_starts(told: list[Mention], candidates: list[int], paper: bool) -> set[int]:
    """`candidates` are the starts of all sentences but the first."""
    _, sentences, _ = _PAPERS_LENGTHS if paper else _OWN_LENGTHS
    wanted, starts = round((len(candidates) + 1) / sentences), {0}
    for place in candidates:
        one, other = told[place - 1].claim, told[place].claim
        listed = one.kind == other.kind and isinstance(one, Count | Missing)
        lone = place == len(told) - 1 or not starts.isdisjoint((place - 1, place + 1))
        if len(starts) < wanted and (paper or not (listed or lone)):
            starts.add(place)
    return starts


def _link(distances: Distances, parent: int, child: int, paper: bool) -> Link | None:
    if parent == child:
        return None
    earlier, later = distances.nodes[parent], distances.nodes[child]
    associations = [association for _, association in distances.associations(parent, child)]
    association, shared = associations[0], None
    relations = list(RELATIONS[association])
    if Association.REPETITION in associations[1:] and Relation.REPETITION not in relations:
        relations.append(Relation.REPETITION)
    if not (paper or later.severity):
        relations = [r for r in relations if r is not Relation.CONTRAST]
    # `later` must be told at a time after all that `earlier` tells.
    events = earlier.is_event and later.is_event and earlier.claim.repeats == 1
    if not (events and later.span[0] > earlier.span[0] and later.span[0] >= earlier.told_at):
        relations = [r for r in relations if r not in (Relation.SEQUENCE, Relation.REPETITION)]
    if association is Association.SIMILARITY:
        shared = next(pair for pair in earlier.attributes if pair in later.attributes)
    return Link(parent=earlier, association=association, relations=tuple(relations), shared=shared)
