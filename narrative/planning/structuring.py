"""From a thread to paragraphs and sentence plans (§5.2.2), with Table 2's relations (§5.2.3)."""

import dataclasses
import itertools
import math

import numpy as np

from narrative.domains.associations import Association
from narrative.history.record import Node
from narrative.plan import Kind, Link, Mention, Paragraph, Phrase, Relation, Role, Sentence
from narrative.planning.thread import Distances, Thread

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


@dataclasses.dataclass(frozen=True, kw_only=True)
class Style:
    """The paper's two target averages, and whether a marker may restate its antecedent."""

    events_per_sentence: float
    sentences_per_paragraph: float
    most_clauses: int
    refers_back: bool


PAPER = Style(
    events_per_sentence=1.25, sentences_per_paragraph=1.6, most_clauses=3, refers_back=True
)
FLOWING = Style(
    events_per_sentence=1.5, sentences_per_paragraph=3.5, most_clauses=2, refers_back=False
)
LEADING = dataclasses.replace(FLOWING, events_per_sentence=1, sentences_per_paragraph=math.inf)


def structure(thread: Thread, distances: Distances, style: Style) -> tuple[Paragraph, ...]:
    """Breaks the thread where the facts told one after the other are farthest apart."""
    order, nodes = thread.order, distances.nodes
    steps = [distances.between(a, b) for a, b in itertools.pairwise(order)]
    links = {
        child: _link(distances, parent, child, style) for child, parent in thread.parents.items()
    }
    sentence_starts, paragraph_starts = _breaks(thread, distances, links, steps, style)
    paragraphs: list[list[Sentence]] = []
    sentence_main = paragraph_main = order[0]
    for start, stop in itertools.pairwise([*sentence_starts, len(order)]):
        main, opens = order[start], start in paragraph_starts
        link = links.get(main)
        if link and link.relations:
            if not style.refers_back:  # a new paragraph is a new topic, and takes no marker
                link = dataclasses.replace(link, relations=()) if opens else link
            elif thread.parents[main] != (paragraph_main if opens else sentence_main):
                link = dataclasses.replace(link, refers_back=True)
        clauses = [
            dataclasses.replace(nodes[i].mention, link=link if i == main else links[i])
            for i in order[start:stop]
        ]
        if opens:
            paragraphs.append([])
            paragraph_main = main
        paragraphs[-1].append(_assemble(clauses, steps[start : stop - 1]))
        sentence_main = main
    return tuple(tuple(paragraph) for paragraph in paragraphs)


def _breaks(
    thread: Thread, distances: Distances, links: dict[int, Link], steps: list[float], style: Style
) -> tuple[list[int], set[int]]:
    """The places in the order of mention at which sentences start, and paragraphs."""
    order = thread.order
    ranked = (np.argsort(-np.array(steps), kind="stable") + 1).tolist()
    wanted = set(ranked[: max(round(len(order) / style.events_per_sentence), 1) - 1])
    starts = [0]
    for place in range(1, len(order)):
        before, node = order[place - 1], order[place]
        joinable = thread.parents[node] == before and place - starts[-1] < style.most_clauses
        if not style.refers_back:
            joinable &= Relation.SEQUENCE in links[node].relations
            joinable &= not any(distances.nodes[i].mention.duration for i in (before, node))
        if place in wanted or not joinable:
            starts.append(place)
    paragraphs = max(round(len(starts) / style.sentences_per_paragraph), 1)
    begun = set(starts)
    candidates = [place for place in ranked if place in begun]
    if style.refers_back:
        return starts, {0, *candidates[: paragraphs - 1]}
    chosen, lone = {0}, {1, len(order) - 1}  # no paragraph of a single clause
    facts = [distances.nodes[i].mention.fact for i in order]
    for place in candidates:
        one, other = facts[place - 1 : place + 1]
        alike = one.kind is other.kind and one.kind in (Kind.COUNT, Kind.MISSING)  # make one list
        if len(chosen) < paragraphs and place not in lone and not alike:
            chosen.add(place)
            lone |= {place - 1, place + 1}
    return starts, chosen


def _assemble(clauses: list[Mention], steps: list[float]) -> Sentence:
    """Groups clauses by two, the closest first."""
    if not steps:
        return clauses[0]
    widest = len(steps) - 1 - int(np.argmax(steps[::-1]))
    return Phrase(
        _assemble(clauses[: widest + 1], steps[:widest]),
        _assemble(clauses[widest + 1 :], steps[widest + 1 :]),
    )


def _link(distances: Distances, parent: int, child: int, style: Style) -> Link:
    earlier, later = distances.nodes[parent], distances.nodes[child]
    associations = [association for _, association in distances.associations(parent, child)]
    association = associations[0]
    relations = list(RELATIONS[association])
    facts = earlier.mention.fact, later.mention.fact
    in_order = _in_order(earlier, later)
    repeated = Association.REPETITION in associations
    if not style.refers_back:
        # "In addition to the snack, they had a snack" becomes "they had a snack again".
        repeated = earlier.label == later.label
        one_is_missing = (facts[0].kind is Kind.MISSING) != (facts[1].kind is Kind.MISSING)
        # Nor would "also" sound like an ending.
        if repeated or one_is_missing or facts[1].role is not Role.MIDDLE:
            relations = [r for r in relations if r is not Relation.CONJUNCTION]
        if not facts[1].unusual:
            relations = [r for r in relations if r is not Relation.CONTRAST]
    if repeated and Relation.REPETITION not in relations:
        relations.append(Relation.REPETITION)
    if not in_order:
        relations = [r for r in relations if r not in (Relation.SEQUENCE, Relation.REPETITION)]
    shared = None
    if association is Association.SIMILARITY:
        shared = next(pair for pair in facts[0].attributes if pair in facts[1].attributes)
    return Link(parent=facts[0], association=association, relations=tuple(relations), shared=shared)


def _in_order(earlier: Node, later: Node) -> bool:
    """Whether both are events, and `later` is told at a time after all that `earlier` tells."""
    one, other = earlier.mention.fact, later.mention.fact
    if one.kind is not Kind.EVENT or other.kind is not Kind.EVENT or one.repeats > 1:
        return False
    return later.start > earlier.start and later.start >= earlier.told_at
