"""Checks that a GPU or a TPU agrees with the CPU, and times both.

It runs the caption, two-step and phase kernels, training and bulk captioning, first on the CPU and
then on JAX's default device. It exits with 1 if their results differ by more than rounding. It
needs no data, and neither TFDS, nltk nor ml-collections.
"""

import argparse
import dataclasses
import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple, cast

import jax
import numpy as np

from launch.benchmarks.timing import best_seconds
from tests.simulators.walks import walks
from truce_jax import Captioner
from truce_jax.captioning import bundle
from truce_jax.captioning.phases import inference
from truce_jax.data.batching import Batcher, Pairs
from truce_jax.model import END, RESERVED_TOKENS, ModelSpec, intervals, score, tiling
from truce_jax.model.build import build_model
from truce_jax.model.compiling import full_precision
from truce_jax.model.steps import log_prior, ordered_pairs
from truce_jax.model.truce import Truce
from truce_jax.series import bins, scaling
from truce_jax.storage import story_weights
from truce_jax.training.step import LossSpec, OptimizerSpec, Trainer

TOLERANCE = 1e-3  # for probabilities, for a loss, and for the share of captions that differ
_VOCABULARY, _BATCH = 776, 32  # as for the paper's model on STOCK


class Work(NamedTuple):
    size: int
    unit: str
    run: Callable[[], Any]  # gives the array that the devices must agree on


class Outcome(NamedTuple):
    result: np.ndarray
    first_seconds: float  # with compiling
    rate: float
    unit: str


def caption_kernel(count: int) -> tuple[Any, ...]:
    """A jitted function and its arguments: every program's truth score in each series."""
    arrays = dict(bundle.read_repertoire().arrays)
    return jax.jit(lambda *both: score(*both).truth), arrays, scaling.to_axis(walks(count, 12))


def two_step_kernel(count: int) -> tuple[Any, ...]:
    """The same for the prior over all programs of one step or two, with the bundled modules."""
    settings = bundle.read(bundle.STEM)[0]["config"]["model"]
    pairs = ordered_pairs(ModelSpec.from_config(settings))

    def chances(arrays: Any, series: jax.Array) -> jax.Array:
        return jax.numpy.exp(log_prior(score(arrays, series), pairs, arrays["sharpness"], 0.0))

    return jax.jit(full_precision(chances)), *caption_kernel(count)[1:]


def phase_kernel(count: int) -> tuple[Any, ...]:
    """The same for the chance of each pattern from node to node, summed over all stories."""

    def chances(weights: Any, one: bins.Bins) -> jax.Array:
        return tiling.pattern_chances(intervals.score(weights, one).programs, bins.BINS - 1)

    places, heights = np.linspace(-0.5, 0.5, 500), scaling.to_axis(walks(count, 500)) / 100 - 0.5
    binned = bins.to_bins(heights, places, bins.edges_of(places))
    return (
        jax.jit(full_precision(jax.vmap(chances, (None, 0)))),
        story_weights.read(inference.BUNDLED),
        binned,
    )


def _kernel(make: Callable[[int], tuple[Any, ...]], count: int) -> Work:
    function, *arguments = make(count)
    placed = jax.device_put(arguments)
    return Work(count, "series", lambda: function(*placed).block_until_ready())


def _training(steps: int, size: int, joint: str = "") -> Work:
    """The paper's model and loss, on random captions of five words. A joint adds second steps."""
    spec, loss = ModelSpec(hidden_size=size, word_embedding=size), LossSpec()
    if joint:
        spec = dataclasses.replace(spec, joint=joint, spread_locates=3, inference_size=0)
        loss = LossSpec(objective="marginal", mpd_weight=0.0)
    count = steps * _BATCH
    words = np.random.default_rng(0).zipf(1.5, (count, 5)) % (_VOCABULARY - RESERVED_TOKENS)
    pairs = Pairs(
        series=scaling.to_axis(walks(count, 12)),
        lengths=np.full(count, 12, np.int32),
        tokens=np.pad(words + RESERVED_TOKENS, ((0, 0), (0, 1)), constant_values=END).astype("i4"),
        allowed=np.ones((count, spec.program_count), bool),
    )
    model, batches = build_model(spec, _VOCABULARY), list(Batcher(pairs, _BATCH))
    if joint:  # One caption in sixty has this word: about as few as on STOCK.
        cast(Truce, model).joint.set_value(np.int32(RESERVED_TOKENS + 31))
    trainer = Trainer(model, loss, OptimizerSpec(), epochs=1, steps_per_epoch=steps)
    start = jax.device_get(trainer.initial_state())

    def run() -> np.ndarray:
        state, losses = jax.device_put(start), []
        for batch in batches:
            state, metrics = trainer.step(state, batch)
            losses.append(metrics["loss"])
        # Later steps magnify rounding, so only the first two are compared.
        return np.array(jax.device_get(losses))[:2]

    return Work(count, "captions", run)


def _captioning(count: int) -> Work:
    captioner, series = Captioner.load(), walks(count, 12)
    return Work(count, "series", lambda: captioner.best(series).program)


def measure(platform: str | None, quick: bool) -> tuple[str, dict[str, Outcome]]:
    """Call it in a new process, since JAX chooses its platform only once."""
    if platform:
        jax.config.update("jax_platforms", platform)
    sizes = (2, 8) if quick else (20, 128)
    works = {
        "Caption kernel": _kernel(caption_kernel, 32 if quick else 16_384),
        "Two-step kernel": _kernel(two_step_kernel, 32 if quick else 16_384),
        "Phase kernel": _kernel(phase_kernel, 4 if quick else 512),
        "Training": _training(*sizes),
        "Training, with two steps": _training(*sizes, "then"),
        "Bulk captioning, with the check": _captioning(32 if quick else 200_000),
    }
    outcomes = {}
    for name, work in works.items():
        start = time.perf_counter()
        result = np.asarray(work.run())
        first = time.perf_counter() - start
        outcomes[name] = Outcome(result, first, work.size / best_seconds(work.run), work.unit)
    return jax.devices()[0].device_kind, outcomes


def difference(expected: np.ndarray, found: np.ndarray) -> float:
    """The largest between numbers, or the share of choices that differ."""
    if expected.dtype.kind == "i":
        return float(np.mean(expected != found))
    return float(np.abs(expected - found).max())


def main(parser: argparse.ArgumentParser) -> int:
    parser.add_argument("--quick", action="store_true", help="small sizes, whose times mean little")
    quick = parser.parse_args().quick
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        _, on_cpu = process.submit(measure, "cpu", quick).result()
    on_device: dict[str, Outcome]
    if jax.default_backend() == "cpu":
        print("JAX finds no GPU or TPU, so nothing is compared.\n", file=sys.stderr)
        device, on_device = "", {}
    else:
        device, on_device = measure(None, quick)

    print("| Work | Device | Rate | First call | Difference from the CPU |")
    print("| --- " * 5 + "|")
    gaps = {name: difference(on_cpu[name].result, on_device[name].result) for name in on_device}
    for name in on_cpu:
        for where, outcomes in {"CPU": on_cpu, device: on_device}.items():
            if one := outcomes.get(name):
                rate = f"{one.rate:,.0f} {one.unit} a second"
                gap = "" if outcomes is on_cpu else f"{gaps[name]:.1e}"
                print(f"| {name} | {where} | {rate} | {one.first_seconds:.1f} s | {gap} |")
    if failed := [name for name, gap in gaps.items() if not gap <= TOLERANCE]:
        print(f"error: {device} disagrees with the CPU in: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0
