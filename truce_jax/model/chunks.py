"""Decodes any number of programs in bounded memory."""

from collections.abc import Callable

import jax
import jax.numpy as jnp

# What the backward pass may keep, on each device. Past it, blocks of programs are recomputed.
MOST_BYTES = 1.5e9
# A CPU works on several chunks side by side, each within its cache. Each adds to the compile time.
CHUNK, MOST_CHUNKS = 64, 16


def over_programs(
    decode: Callable[[jax.Array], jax.Array], embeddings: jax.Array, bytes_a_program: int
) -> jax.Array:
    """`decode(embeddings)`, from [Z, C] to [B, Z], taken a few programs at a time."""
    on_cpu = jax.default_backend() == "cpu"

    def decode_block(block: jax.Array) -> jax.Array:
        chunks = min(-(-len(block) // CHUNK), MOST_CHUNKS) if on_cpu else 1
        return jnp.concatenate([decode(chunk) for chunk in jnp.array_split(block, chunks)], axis=1)

    count, size = embeddings.shape
    blocks = -(-count // max(int(MOST_BYTES // bytes_a_program), 1))
    if blocks == 1:
        return decode_block(embeddings)
    padded = jnp.pad(embeddings, ((0, -count % blocks), (0, 0))).reshape(blocks, -1, size)
    scored = jax.lax.map(jax.checkpoint(decode_block), padded)
    return scored.swapaxes(0, 1).reshape(scored.shape[1], -1)[:, :count]
