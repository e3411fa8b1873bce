"""A story's outline: its thread cut into sentences (§5.2.2), with Table 2's relations (§5.2.3)."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from narrative.claims.events.amounts import Count, Missing
from narrative.claims.events.occurrences import Role
from narrative.claims.events.pauses import NotOver
from narrative.claims.remarks import (
    Empty,
    Gap,
    Ordinary,
    RecordEnds,
    RecordStarts,
    ShortHistory,
    Unjudged,
    Untold,
)
from narrative.data.times import DAY
from narrative.domains.associations import Association
from narrative.planning.mentions import Alert, Draft, Gaps, Link, Mention, Passage, Relation
from narrative.planning.network import Edge
from narrative.planning.planner import PARAGRAPH, Outline, Section
from narrative.planning.thread import (
    Distances,
    Thread,
    flowing_thread,
    given_thread,
    spanning_thread,
)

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
class Threading:
    """How mentions are threaded, with the paper's two target averages."""

    weave: Callable[[Distances], Thread]
    events_per_sentence: float
    sentences_per_paragraph: float
    most_clauses: int
    refers_back: bool  # whether a marker may restate its antecedent
    shortest: int  # the least length of time that distances are relative to


PAPER = Threading(
    weave=spanning_thread,
    events_per_sentence=1.25,
    sentences_per_paragraph=1.6,
    most_clauses=3,
    refers_back=True,
    shortest=1,
)
FLOWING = Threading(
    weave=flowing_thread,
    events_per_sentence=1.5,
    sentences_per_paragraph=3.5,
    most_clauses=2,
    refers_back=False,
    shortest=DAY,
)
_LEADING = dataclasses.replace(
    FLOWING, weave=given_thread, events_per_sentence=1, sentences_per_paragraph=math.inf
)


def story_outline(draft: Draft, style: Threading) -> Outline:
    """The alerts lead. Then comes the thread, between the remarks that open and close it."""
    times = [time for mention in draft.mentions for time in mention.span] or [0]
    arrange = functools.partial(
        _passages, draft.edges, max(max(times) - min(times), style.shortest)
    )
    return [
        Section(Alert, arrange=functools.partial(arrange, _LEADING)),
        PARAGRAPH,
        Section((Empty, Ordinary, RecordStarts)),
        Section(Mention, arrange=functools.partial(arrange, style)),
        PARAGRAPH,
        Section(Gap, arrange=lambda gaps: [Gaps(gaps)] if gaps else []),
        Section((NotOver, RecordEnds, Untold, ShortHistory, Unjudged)),
    ]


def _passages(
    edges: Sequence[Edge], length: int, style: Threading, nodes: list[Mention]
) -> Iterator[Passage | None]:
    """Breaks the thread where the mentions told one after the other are farthest apart."""
    if not nodes:
        return
    distances = Distances(nodes, edges, length)
    thread = style.weave(distances)
    links = {
        child: _link(distances, parent, child, style) for child, parent in thread.parents.items()
    }
    sentence_starts, paragraph_starts = _breaks(thread, distances, links, style)
    paragraphs: list[list[Mention]] = []
    sentence_main = paragraph_main = thread.order[0]
    for place, node in enumerate(thread.order):
        link, opens, starts = links.get(node), place in paragraph_starts, place in sentence_starts
        if starts and link and link.relations:
            if not style.refers_back:  # a new paragraph is a new topic, and takes no marker
                link = dataclasses.replace(link, relations=()) if opens else link
            elif thread.parents[node] != (paragraph_main if opens else sentence_main):
                link = dataclasses.replace(link, refers_back=True)
        if opens:
            paragraphs.append([])
            paragraph_main = node
        sentence_main = node if starts else sentence_main
        paragraphs[-1].append(dataclasses.replace(nodes[node], link=link, carries_on=not starts))
    for mentions in paragraphs:
        yield Passage([one for mention in mentions for one in mention.findings], tuple(mentions))
        yield PARAGRAPH


def _breaks(
    thread: Thread, distances: Distances, links: dict[int, Link], style: Threading
) -> tuple[set[int], set[int]]:
    """The places in the order of mention at which sentences start, and paragraphs."""
    order = thread.order
    steps = [distances.between(a, b) for a, b in itertools.pairwise(order)]
    ranked = (np.argsort(-np.array(steps), kind="stable") + 1).tolist()
    wanted = set(ranked[: max(round(len(order) / style.events_per_sentence), 1) - 1])
    starts = [0]
    for place in range(1, len(order)):
        before, node = order[place - 1], order[place]
        joinable = thread.parents[node] == before and place - starts[-1] < style.most_clauses
        if not style.refers_back:
            joinable &= Relation.SEQUENCE in links[node].relations
            joinable &= not any(distances.nodes[i].duration for i in (before, node))
        if place in wanted or not joinable:
            starts.append(place)
    paragraphs = max(round(len(starts) / style.sentences_per_paragraph), 1)
    begun = set(starts)
    candidates = [place for place in ranked if place in begun]
    if style.refers_back:
        return begun, {0, *candidates[: paragraphs - 1]}
    chosen, lone = {0}, {1, len(order) - 1}  # no paragraph of a single clause
    claims = [distances.nodes[i].claim for i in order]
    for place in candidates:
        one, other = claims[place - 1 : place + 1]
        alike = one.kind == other.kind and isinstance(one, Count | Missing)  # they make one list
        if len(chosen) < paragraphs and place not in lone and not alike:
            chosen.add(place)
            lone |= {place - 1, place + 1}
    return begun, chosen


def _link(distances: Distances, parent: int, child: int, style: Threading) -> Link:
    earlier, later = distances.nodes[parent], distances.nodes[child]
    associations = [association for _, association in distances.associations(parent, child)]
    association = associations[0]
    relations = list(RELATIONS[association])
    in_order = _in_order(earlier, later)
    repeated = Association.REPETITION in associations
    if not style.refers_back:
        # "In addition to the snack, they had a snack" becomes "they had a snack again".
        repeated = earlier.claim.code == later.claim.code
        one_is_missing = isinstance(earlier.claim, Missing) != isinstance(later.claim, Missing)
        # "Also" suits neither an absence beside an event, nor a story's first or last event.
        if repeated or one_is_missing or later.role is not Role.MIDDLE:
            relations = [r for r in relations if r is not Relation.CONJUNCTION]
        if not later.unusual:
            relations = [r for r in relations if r is not Relation.CONTRAST]
    if repeated and Relation.REPETITION not in relations:
        relations.append(Relation.REPETITION)
    if not in_order:
        relations = [r for r in relations if r not in (Relation.SEQUENCE, Relation.REPETITION)]
    shared = None
    if association is Association.SIMILARITY:
        shared = next(pair for pair in earlier.attributes if pair in later.attributes)
    return Link(parent=earlier, association=association, relations=tuple(relations), shared=shared)


def _in_order(earlier: Mention, later: Mention) -> bool:
    """Whether both are events, and `later` is told at a time after all that `earlier` tells."""
    if not (earlier.is_event and later.is_event) or earlier.claim.repeats > 1:
        return False
    return later.span[0] > earlier.span[0] and later.span[0] >= earlier.told_at
