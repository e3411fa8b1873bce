"""The connecting associative thread (§5.2.1), and one that follows time instead."""

import collections
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from narrative.claims.events.amounts import Count, Missing
from narrative.claims.events.occurrences import Role
from narrative.domains.associations import PREFERENCES, Association
from narrative.planning.mentions import Mention
from narrative.planning.network import Edge

# Among facts of one moment, the opening comes first and the close last.
_PRECEDENCE = {Role.FIRST: -1, Role.WAKING: -1, Role.MIDDLE: 0, Role.LAST: 1, Role.RETIRING: 1}
# The nodes in the order in which they are told, each with its parent. The first is its own.
Thread = dict[int, int]


class Distances:
    """The mean of the best association's preference and the time between two nodes.

    That time is relative to the span of all the nodes, or to `shortest` if that is longer.
    """

    def __init__(self, nodes: Sequence[Mention], edges: Iterable[Edge], shortest: int) -> None:
        self.nodes, record = nodes, nodes[0].claim.period.record
        self._preferences = PREFERENCES | dict(record.domain.preferences)
        self._start, self._end = np.array([node.span for node in nodes]).T
        self._length = max(int(self._end.max() - self._start.min()), shortest)
        # Nodes with equal keys are associated. A label with no category is a category of its own.
        labels = [record.timeline.labels[node.claim.code] for node in nodes]
        keys: list[tuple[Association, list[Hashable]]] = [
            (Association.SAME_CATEGORY, [record.domain.category(one) or (one,) for one in labels]),
            (Association.CONJUNCTION, [isinstance(n.claim, Missing) or n for n in nodes]),
        ]
        for column in record.columns:
            keys.append(
                (Association.SIMILARITY, [dict(n.attributes).get(column, n) for n in nodes])
            )
        self._groups = [(kind, _codes(own)) for kind, own in keys]
        index = {node.position: i for i, node in enumerate(nodes)}
        self._listed: dict[int, dict[int, list[Edge]]] = collections.defaultdict(dict)
        for edge in edges:
            if edge.source in index and edge.target in index:
                a, b = index[edge.source], index[edge.target]
                self._listed[a].setdefault(b, []).append(edge)
                self._listed[b].setdefault(a, []).append(edge)

    def associations(self, a: int, b: int) -> list[tuple[float, Association]]:
        """Every association between two nodes with its preference, the preferred one first."""
        found = [(self._preference(e), e.association) for e in self._listed[a].get(b, [])]
        shared = [kind for kind, codes in self._groups if codes[a] == codes[b]]
        found += [(self._preferences[kind], kind) for kind in (*shared, Association.PROXIMITY)]
        return sorted(found, key=lambda item: item[0])

    def between(self, a: int, b: int) -> float:
        one, other = self.nodes[a].span, self.nodes[b].span
        apart = max(one[0] - other[1], other[0] - one[1], 0)
        return (self.associations(a, b)[0][0] + apart / self._length) / 2

    def from_node(self, a: int) -> np.ndarray:
        """`between(a, b)` for every b."""
        best = np.full(len(self.nodes), self._preferences[Association.PROXIMITY])
        for kind, codes in self._groups:
            np.minimum(best, self._preferences[kind], out=best, where=codes == codes[a])
        for b in self._listed[a]:
            best[b] = self.associations(a, b)[0][0]
        apart = np.maximum(np.maximum(self._start[a] - self._end, self._start - self._end[a]), 0)
        return (best + apart / self._length) / 2

    def _preference(self, edge: Edge) -> float:
        preference = self._preferences[edge.association]
        if edge.association is Association.MANUAL and edge.probability is not None:
            # An unlikely rule is halfway to being no association at all.
            return preference + (1 - preference) * (1 - edge.probability) / 2
        return preference


def _codes(keys: list[Hashable]) -> np.ndarray:
    codes = {key: code for code, key in enumerate(keys)}
    return np.array([codes[key] for key in keys])


def spanning_thread(distances: Distances) -> Thread:
    """The paper's thread, for nodes in time order: a minimum spanning tree rooted at the first
    node, in which the last is a leaf, walked depth first with the main thread last."""
    last = len(distances.nodes) - 1
    if last == 0:
        return {0: 0}
    # A leaf adds its cheapest edge to a tree of the others, so Prim's algorithm leaves it out.
    parents = {last: int(distances.from_node(last)[:last].argmin())}
    nearest, via = np.full(last, np.inf), np.zeros(last, int)
    outside = np.ones(last, bool)
    node = 0
    for _ in range(last - 1):
        outside[node], nearest[node] = False, np.inf
        row = distances.from_node(node)[:last]
        closer = outside & (row < nearest)
        nearest[closer], via[closer] = row[closer], node
        node = int(nearest.argmin())
        parents[node] = int(via[node])
    main, node = {last}, last
    while node:
        node = parents[node]
        main.add(node)
    children = collections.defaultdict(list)
    for child in sorted(parents, key=lambda child: (child in main, child), reverse=True):
        children[parents[child]].append(child)
    order, waiting = [], [0]
    while waiting:
        order.append(waiting.pop())
        waiting += children[order[-1]]
    return {node: parents.get(node, 0) for node in order}


def flowing_thread(distances: Distances) -> Thread:
    """A chain that never goes back in time, and so never needs a reference back.

    A fact that has no time of its own stands beside the nearest one, between the story's two ends.
    """
    nodes = distances.nodes
    woke = [node.told_at for node in nodes if node.role is Role.WAKING]

    def moment(i: int) -> tuple[int, ...]:
        # A count or a total states no time, so it need not come before the opening.
        node = nodes[i]
        sums_up = isinstance(node.claim, Count) or getattr(node.claim, "total", False)
        at = max([node.told_at, *woke * sums_up])
        return at, _PRECEDENCE[node.role], not node.is_event, *node.claim.positions[:1]

    order = sorted((i for i, node in enumerate(nodes) if node.claim.moments), key=moment)
    close = [order.pop()] if order and _PRECEDENCE[nodes[order[-1]].role] > 0 else []
    for i in sorted((i for i, node in enumerate(nodes) if not node.claim.moments), key=moment):
        place = int(distances.from_node(i)[order].argmin()) if order else 0
        if order and (moment(i) >= moment(order[place]) or nodes[order[place]].role != Role.MIDDLE):
            place += 1
        while place < len(order) and not nodes[order[place]].claim.moments:
            place += 1  # Those placed before it are earlier.
        order.insert(place, i)
    order += close
    return dict(zip(order, [order[0], *order], strict=False))
