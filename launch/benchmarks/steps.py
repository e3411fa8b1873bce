"""Timed training steps on STOCK or a stand-in of its size."""

import json
import os
import time
from pathlib import Path

import jax
import numpy as np

from truce_jax.configs import stock_paper
from truce_jax.data.batching import Batcher, Pairs
from truce_jax.data.text import normalise
from truce_jax.model.build import Model
from truce_jax.model.inputs import END, RESERVED_TOKENS
from truce_jax.training.step import LossSpec, OptimizerSpec, Trainer

VOCABULARY = 776
CONFIG = stock_paper.get_config()
_STOCK_FILE = "pilot16btrain.json"
# How many of STOCK's training captions have 1, 2, 3... words.
_CAPTION_LENGTHS = (2, 142, 407, 1218, 1609, 656, 289, 225, 7, 1)


def stock_path() -> Path | None:
    folder = os.environ.get("TRUCE_DATA_DIR")
    return Path(folder, _STOCK_FILE) if folder else None


class Steps:
    """`stock_paper`'s loss and optimiser on `model`, compiled."""

    def __init__(self, model: Model) -> None:
        pairs, epochs = _pairs(model.spec.program_count), CONFIG.train.epochs
        batches = Batcher(pairs, CONFIG.train.batch_size, epochs=epochs)
        specs = LossSpec(**CONFIG.loss), OptimizerSpec(**CONFIG.optimizer)
        trainer = Trainer(model, *specs, epochs=epochs, steps_per_epoch=batches.steps_per_epoch)
        self.tree = batches.batch(0).tree
        self._batches, self._state = iter(batches), trainer.initial_state()
        start = time.perf_counter()
        self._step = trainer.step.lower(self._state, batches.batch(0)).compile()
        self.compile_seconds = time.perf_counter() - start

    def rate(self, steps: int) -> float:
        """Captions a second in the median of the next `steps`, with the making of its batch."""
        rates = []
        for _ in range(steps):
            start = time.perf_counter()
            batch = next(self._batches)
            self._state, _ = jax.block_until_ready(self._step(self._state, batch))
            rates.append(batch.weights.sum() / (time.perf_counter() - start))
        return float(np.median(rates))


def _pairs(programs: int) -> Pairs:
    random = np.random.default_rng(0)
    captions = _stock_captions(path) if (path := stock_path()) else _stand_in_captions(random)
    tokens = np.zeros((len(captions), 1 + max(map(len, captions))), np.int32)
    for row, caption in zip(tokens, captions, strict=True):
        row[: len(caption) + 1] = [*(RESERVED_TOKENS + word for word in caption), END]
    return Pairs(
        series=random.uniform(0, 100, (len(tokens), 12)).astype(np.float32),
        lengths=np.full(len(tokens), 12, np.int32),
        tokens=tokens,
        allowed=np.ones((len(tokens), programs), bool),
    )


def _stock_captions(path: Path) -> list[list[int]]:
    ids: dict[str, int] = {}
    texts = [text for row in json.loads(path.read_bytes()).values() for text in row["annotations"]]
    captions = [[ids.setdefault(word, len(ids)) for word in normalise(t).split()] for t in texts]
    return [caption for caption in captions if caption]


def _stand_in_captions(random: np.random.Generator) -> list[list[int]]:
    """STOCK's lengths, with words drawn by Zipf's law."""
    frequencies = 1 / np.arange(1, VOCABULARY - RESERVED_TOKENS + 1)
    return [
        random.choice(len(frequencies), length, p=frequencies / frequencies.sum()).tolist()
        for length, count in enumerate(_CAPTION_LENGTHS, start=1)
        for _ in range(count)
    ]
