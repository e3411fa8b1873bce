"""From a config and a work directory to everything that the loop needs."""

import dataclasses
import hashlib
import json
import sys
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.data.batching import Batcher, encode
from truce_jax.data.corpus import Corpus
from truce_jax.data.sources import load_corpus
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.model.build import Model, build_model
from truce_jax.model.compiling import quick_options
from truce_jax.model.spec import ModelSpec
from truce_jax.patterns.keywords import Labeller
from truce_jax.storage import configs
from truce_jax.storage.arrays import from_arrays
from truce_jax.storage.checkpoints import DamagedCheckpointError, Progress
from truce_jax.storage.runs import (
    UNTRAINED_KINDS,
    Run,
    latest_progress,
    restore_model,
    warn,
)
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import warm_start
from truce_jax.training.consensus import Consensus
from truce_jax.training.quotes import CommonestCaptions
from truce_jax.training.sharding import Devices, is_writer
from truce_jax.training.step import LossSpec, OptimizerSpec, Trainer, TrainState
from truce_jax.training.validation import METRICS, Validator

_LEAST = {
    **dict.fromkeys(("train.batch_size", "train.epochs", "train.validate_every"), 1),
    **dict.fromkeys(("seed", "data.seed", "optimizer.text_rate", "optimizer.module_rate"), 0),
    "train.jitter": 0,
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Job:
    config: ConfigDict
    directory: WorkDirectory
    devices: Devices
    batches: Batcher
    trainer: Trainer
    vocabulary: Vocabulary
    # What is fitted at each checkpoint, in this order, by the name of the variable that it sets.
    fitted: dict[str, CommonestCaptions | Consensus]
    validator: Validator
    state: TrainState  # to start from
    progress: Progress

    def model(self, state: TrainState) -> Model:
        """The model to validate or to save. Other hosts take no part."""
        model = self.trainer.model(jax.device_get(state))
        for name, variable in self.fitted.items():
            getattr(model, name).set_value(variable.fit(self.system(model)))
        return model

    def system(self, model: Model) -> TrainedSystem:
        return TrainedSystem(model, self.vocabulary, quick_compile=self.config.train.quick_compile)


def check_settings(config: ConfigDict) -> None:
    """Refuses what is wrong in the config alone, before anything is written."""
    settings = configs.flatten(config)
    for key, least in _LEAST.items():
        if settings[key] < least:
            raise InputError(f"{key} must be at least {least}, not {settings[key]}.")
    if config.seed >= 2**32:
        raise InputError(f"seed must be below {2**32}, not {config.seed}.")
    if config.train.best_by not in METRICS:
        raise InputError(
            f"train.best_by is {config.train.best_by!r}: use one of {', '.join(METRICS)}."
        )
    if config.model.kind not in UNTRAINED_KINDS:
        ModelSpec.from_config(config.model)
    LossSpec(**config.loss)


def prepare(
    config: ConfigDict, directory: WorkDirectory, corpus: Corpus | None = None
) -> Job | None:
    """Sets up a new run, or picks up the one in `directory`. None if there is nothing to train."""
    is_new = not directory.exists()
    if is_new and not is_writer():
        raise InputError(f"{directory.path}: all hosts must see the same work directory.")
    if not is_new:
        check_same_config(config, directory)
    corpus = corpus or load_corpus(config.data)
    fingerprint = _fingerprint(corpus)
    if not is_new and fingerprint != directory.data_fingerprint():
        raise InputError(
            f"{directory.path}: this run began on other data than "
            f"{config.data.path or 'the config'} now gives. Choose another --workdir."
        )

    progress = None if is_new else recover(directory)
    if progress and progress.finished:
        return None
    start = config.train.init_from
    source = warm_start.load_source(start) if start and not progress else None
    if is_new:
        vocabulary = Vocabulary.from_examples(corpus.train, config.data.min_count)
        if not vocabulary.words:
            raise InputError(
                f"No word occurs {config.data.min_count} times in the training captions. "
                "Give more captions, or lower data.min_count."
            )
        if source:
            print(
                f"Starting from {start}. Its model section replaces the config's.", file=sys.stderr
            )
            config = warm_start.inherit(config, source.config)
            vocabulary = warm_start.extend_vocabulary(source.vocabulary, vocabulary)
    else:
        config, vocabulary = directory.config(), directory.vocabulary()

    job = None
    if config.model.kind not in UNTRAINED_KINDS:
        job = _assemble(config, directory, corpus, vocabulary, source, progress)
    if is_new:  # Only now, so that a config that cannot run does not claim the directory.
        directory.create(config, vocabulary, fingerprint)
    return job


def _assemble(
    config: ConfigDict,
    directory: WorkDirectory,
    corpus: Corpus,
    vocabulary: Vocabulary,
    source: Run | None,
    progress: Progress | None,
) -> Job:
    saved = directory.checkpoints.read(progress.step) if progress else None
    if saved:
        model = restore_model(config, vocabulary, saved.model, directory.path)
    else:
        model = _fresh_model(ModelSpec.from_config(config.model), len(vocabulary), config.seed)
        if source:
            warm_start.transfer(source, model)

    devices, epochs = Devices(), config.train.epochs
    labeller = Labeller.from_config(config)
    for warning in labeller.warnings() if config.model.kind == "truce" and is_writer() else ():
        warn(warning)
    pairs = encode(corpus.train, vocabulary, labeller)
    batches = Batcher(
        pairs,
        config.train.batch_size,
        epochs=epochs,
        seed=config.seed,
        shards=devices.count,
        jitter=config.train.jitter,
        trees=not model.spec.split_decoder,
    )
    specs = LossSpec(**config.loss), OptimizerSpec(**config.optimizer)
    trainer = Trainer(
        model,
        *specs,
        epochs=epochs,
        steps_per_epoch=batches.steps_per_epoch,
        sharding=devices.replicated,
        quick_compile=config.train.quick_compile,
    )
    state = trainer.initial_state()
    if saved:
        optimizer = from_arrays(state.optimizer, saved.optimizer, directory.path)
        state = state._replace(step=jnp.int32(saved.progress.step), optimizer=optimizer)
    fitted: dict[str, CommonestCaptions | Consensus] = {}
    if model.spec.quote:
        fitted["quotes"] = CommonestCaptions(pairs, model.spec.max_words)
    if model.spec.consensus:
        fitted["agreement"] = Consensus(corpus.train)
    return Job(
        config=config,
        directory=directory,
        devices=devices,
        batches=batches,
        trainer=trainer,
        vocabulary=vocabulary,
        fitted=fitted,
        validator=Validator(corpus.validation, config.train.best_by),
        state=devices.replicate(state),
        progress=progress or Progress(),
    )


def _fresh_model(spec: ModelSpec, vocabulary_size: int, seed: int) -> Model:
    """`build_model` as one unoptimised program, which compiles far sooner."""

    def build(key: Any) -> tuple[nnx.GraphDef, nnx.State]:
        return nnx.split(build_model(spec, vocabulary_size, key))

    compiled = jax.jit(build, compiler_options=quick_options())
    return nnx.merge(*compiled(jax.random.key(seed)))


def check_same_config(config: ConfigDict, directory: WorkDirectory) -> None:
    stored = directory.any_config()
    if configs.is_story(stored) != configs.is_story(config):
        raise InputError(
            f"{directory.path}: this work directory holds a model of kind {stored.model.kind!r}. "
            "Choose another --workdir, or leave out --config to resume that run."
        )
    if config.train.get("init_from") and stored.train.init_from:
        config = warm_start.inherit(config, stored)
    found = configs.differences(stored, config)
    found.pop("data.path", None)  # A user's file may have moved: its contents are compared.
    if changes := list(found.values()):
        more = f"; and {len(changes) - 3} more" if len(changes) > 3 else ""
        raise InputError(
            f"{directory.path}: this work directory holds a run with another config "
            f"({'; '.join(changes[:3])}{more}). Choose another --workdir, or leave out --config "
            "to resume that run."
        )


def recover(directory: WorkDirectory) -> Progress | None:
    """Where to resume. Later, damaged checkpoints are removed: training makes them again."""
    progress, checkpoints = latest_progress(directory), directory.checkpoints
    if progress is None or not is_writer():
        return progress
    checkpoints.remove(step for step in checkpoints.steps() if step > progress.step)
    try:
        checkpoints.progress(progress.best_step or progress.step)
    except DamagedCheckpointError as error:
        warn(f"{error}. It was the best so far; only later ones can take its place.")
        return dataclasses.replace(progress, best_step=None, best_value=None)
    return progress


def _fingerprint(corpus: Corpus) -> str:
    digest = hashlib.sha256()
    for example in corpus.train + corpus.validation:
        # Rounded, since the last digits of generated series can differ between machines.
        digest.update(example.series.round(1).astype("<f4").tobytes())
        digest.update(json.dumps(example.captions).encode())
    return digest.hexdigest()
