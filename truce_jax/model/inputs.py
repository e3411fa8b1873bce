"""The arrays that a model is trained on, and the token ids that it reserves."""

from typing import Any, NamedTuple

PAD, START, END, UNKNOWN = range(4)
RESERVED_TOKENS = 4

Array = Any  # numpy on the host, JAX on the device


class PrefixTree(NamedTuple):
    """The distinct prefixes of some captions, so that the decoder reads each only once.

    Node 0 is the empty prefix. The others are laid out in S waves of W, each in a later wave
    than its parent: the node in wave s, slot w has number 1 + s·W + w. An edge is a node with
    a token that follows it. In a `Batch`, each array has a first axis of shards.
    """

    tokens: Array  # [S, W] each node's last token
    parents: Array  # [S, W]
    edge_nodes: Array  # [E]
    edge_tokens: Array  # [E]
    paths: Array  # [captions, E] 1 where the caption takes the edge


class Batch(NamedTuple):
    """B pairs of a series and a caption. Every array is split over devices on its first axis."""

    series: Array  # [B, T] on an axis from 0 to 100
    lengths: Array  # [B]
    tokens: Array  # [B, N] words, END, then PAD
    weights: Array  # [B] 0 for a row that only fills the batch
    allowed: Array  # [B, Z] the programs that the caption's keywords allow; all, if it has none
    tree: Any  # a PrefixTree, or None for a decoder that reads none
