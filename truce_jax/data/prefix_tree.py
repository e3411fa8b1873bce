"""Lays the distinct prefixes of some captions out in waves, for the decoder."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from truce_jax.model.inputs import PrefixTree


class TreeShape(NamedTuple):
    waves: int
    width: int
    edges: int


class Trie:
    """Captions that end with END, as a tree whose edges are (node, token)."""

    def __init__(self, captions: Sequence[Sequence[int]]):
        self.edges: dict[tuple[int, int], int] = {}
        self.paths: list[list[int]] = []
        self._children: list[dict[int, int]] = [{}]
        self._heights = [0]
        for caption in captions:
            node, path = 0, []
            for position, token in enumerate(caption):
                path.append(self.edges.setdefault((node, token), len(self.edges)))
                remaining = len(caption) - 1 - position
                if remaining:  # nothing is predicted after END, so it needs no node
                    node = self._child(node, token)
                    self._heights[node] = max(self._heights[node], remaining)
            self.paths.append(path)

    def __len__(self) -> int:
        return len(self._children)

    def schedule(self, width: int) -> list[list[tuple[int, int, int]]]:
        """Waves of (node, parent, token), taking first the nodes with the longest way to go."""
        waves: list[list[tuple[int, int, int]]] = []
        ready: list[tuple[int, int, int, int]] = []
        done = [0]
        while True:
            for parent in done:
                for token, node in self._children[parent].items():
                    heapq.heappush(ready, (-self._heights[node], node, parent, token))
            if not ready:
                return waves
            waves.append([heapq.heappop(ready)[1:] for _ in range(min(width, len(ready)))])
            done = [node for node, _, _ in waves[-1]]

    def arrays(self, shape: TreeShape) -> PrefixTree:
        tokens, parents = np.zeros((2, shape.waves, shape.width), np.int32)
        number = {0: 0}
        for s, wave in enumerate(self.schedule(shape.width)):
            for w, (node, parent, token) in enumerate(wave):
                number[node] = 1 + s * shape.width + w
                tokens[s, w], parents[s, w] = token, number[parent]
        edge_nodes, edge_tokens = np.zeros((2, shape.edges), np.int32)
        edge_nodes[: len(self.edges)] = [number[node] for node, _ in self.edges]
        edge_tokens[: len(self.edges)] = [token for _, token in self.edges]
        paths = np.zeros((len(self.paths), shape.edges), np.float32)
        for row, path in enumerate(self.paths):
            paths[row, path] = 1
        return PrefixTree(tokens, parents, edge_nodes, edge_tokens, paths)

    def _child(self, node: int, token: int) -> int:
        child = self._children[node].setdefault(token, len(self._children))
        if child == len(self._children):
            self._children.append({})
            self._heights.append(0)
        return child
