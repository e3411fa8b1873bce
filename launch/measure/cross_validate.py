"""Scores a config by cross-validation over its training and validation splits, never its test.

The validation splits are too small to tell close settings apart. Each fold trains with a seed of
its own and is scored at its last step.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator, Sequence

import numpy as np
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.allocator import reuse_freed_memory
from truce_jax.cache import enable_compilation_cache
from truce_jax.data.corpus import Corpus, Example
from truce_jax.data.sources import load_corpus
from truce_jax.evaluation import scoring
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage import configs
from truce_jax.storage.runs import UNTRAINED_KINDS, load_run
from truce_jax.training.loop import train

_REPORTED = (
    *("understood", "true", "true_of_others", "distinct_claims"),
    *("bleu3", "bleu4", "cider", "rouge_l"),
)


def folds(corpus: Corpus, count: int) -> Iterator[Corpus]:
    """Each series is in the `validation` of one fold, and in the `train` of the others."""
    pooled = corpus.train + corpus.validation
    if not 2 <= count <= len(pooled):
        raise InputError(f"--folds is {count}: give from 2 to {len(pooled)}.")
    parts = np.array_split(np.random.default_rng(0).permutation(len(pooled)), count)
    for number, held in enumerate(parts):
        others = np.concatenate(parts[:number] + parts[number + 1 :])
        yield Corpus(
            train=tuple(pooled[row] for row in others),
            validation=tuple(pooled[row] for row in held),
            test=(),
        )


def cross_validate(config: ConfigDict, count: int) -> dict[str, float]:
    """Means over pieces of the validation split's size: CIDEr and the claims depend on size."""
    if config.model.kind in UNTRAINED_KINDS:
        raise InputError(f"The {config.model.kind} baseline has no settings to choose.")
    corpus, scores = load_corpus(config.data), []
    for number, fold in enumerate(folds(corpus, count)):
        changes = {"seed": config.seed + number, "train.validate_every": config.train.epochs}
        with tempfile.TemporaryDirectory() as workdir:
            train(configs.override(config, {k: str(v) for k, v in changes.items()}), workdir, fold)
            run = load_run(workdir)
        system, held = TrainedSystem(run.model, run.vocabulary), fold.validation
        pieces = max(round(len(held) / len(corpus.validation)), 1)
        for rows in np.array_split(np.arange(len(held)), pieces):
            scores.append(_score(system, [held[row] for row in rows]))
    return {name: round(float(np.mean([each[name] for each in scores])), 4) for name in scores[0]}


def _score(system: TrainedSystem, examples: Sequence[Example]) -> dict[str, float]:
    metrics = scoring.score(examples, system.captions([example.series for example in examples]))
    return {name: metrics[name] for name in _REPORTED}


def main(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a config's name or file")
    parser.add_argument("settings", nargs="*", metavar="KEY=VALUE")
    parser.add_argument("--folds", type=int, default=3)
    arguments = parser.parse_intermixed_args()
    reuse_freed_memory()
    enable_compilation_cache()
    settings = dict(setting.partition("=")[::2] for setting in arguments.settings)
    config = configs.load_config(arguments.config, settings)
    print(json.dumps(cross_validate(config, arguments.folds)))
