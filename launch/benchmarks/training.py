"""Training at `stock_paper`'s size, beside a jitted loop over the programs."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx

from launch.benchmarks.steps import CONFIG, VOCABULARY, Steps, stock_path
from launch.benchmarks.timing import Measurement, best_seconds, peak_gb
from truce_jax.allocator import reuse_freed_memory
from truce_jax.model.build import build_model
from truce_jax.model.compiling import COMPILER_OPTIONS, full_precision
from truce_jax.model.inputs import Batch
from truce_jax.model.spec import ModelSpec
from truce_jax.model.truce import Truce


class LoopOverPrograms(Truce):
    """The same model, decoding the padded batch under one program after another."""

    def program_log_likelihood(self, batch: Batch) -> jax.Array:
        def under(program: jax.Array) -> jax.Array:
            conditions = jnp.tile(program[None, None], (len(batch.tokens), 1, 1))
            return self.decoder.log_likelihood(batch.tokens, conditions)[:, 0]

        return jax.lax.map(under, self.embedding()).T


def _bare_rate(spec: ModelSpec, states: int, repeats: int) -> float:
    """Captions a second if a step were only the decoder's six matrix products, each whole."""
    rows, size = states * spec.program_count, spec.hidden_size
    random = np.random.default_rng(0)
    operands = [
        tuple(jnp.asarray(random.normal(size=shape), jnp.float32) for shape in (left, right))
        for width in (4 * size, VOCABULARY)
        for left, right in (
            ((rows, size), (size, width)),
            ((rows, width), (width, size)),
            ((size, rows), (rows, width)),
        )
    ]
    multiply = jax.jit(
        full_precision(lambda pairs: [left @ right for left, right in pairs]),
        compiler_options=COMPILER_OPTIONS.get(jax.default_backend()),
    )
    seconds = [
        best_seconds(lambda: jax.block_until_ready(multiply(operands)), 1) for _ in range(repeats)
    ]
    return CONFIG.train.batch_size / float(np.median(seconds))


def measure(quick: bool, matrix_rate: float) -> list[Measurement]:
    reuse_freed_memory()  # as truce-train does
    spec = ModelSpec.from_config(CONFIG.model)
    model = build_model(spec, VOCABULARY)
    ours = Steps(model)
    rate, peak = ours.rate(3 if quick else 280), peak_gb()
    bare_rate = _bare_rate(spec, ours.tree.tokens.size, 3 if quick else 200)
    loop = Steps(LoopOverPrograms(spec, VOCABULARY, nnx.Rngs(0)))
    loop_rate = loop.rate(1 if quick else 20)
    captions = "STOCK's captions" if stock_path() else "stand-in captions (no TRUCE_DATA_DIR)"
    return [
        Measurement(
            work="Training at stock_paper's size",
            value=rate / matrix_rate,
            unit="R captions a second",
            at_least=2.5,
            detail=f"{rate:,.0f} a second, on {captions}",
            compile_seconds=ours.compile_seconds,
            peak_gb=peak,
        ),
        Measurement(
            work="Its decoder's matrix products alone",
            value=bare_rate / matrix_rate,
            unit="R captions a second",
            detail=f"{rate / bare_rate:.0%} of a step's time",
        ),
        Measurement(
            work="Training, against a jitted loop over programs",
            value=rate / loop_rate,
            unit="times as fast",
            detail=f"the loop trains {loop_rate:,.0f} a second",
            compile_seconds=loop.compile_seconds,
        ),
    ]
