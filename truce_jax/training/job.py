"""The training of a captioning model: from a config to its batches, steps and scores."""

import sys
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.claims.keywords import Labeller
from truce_jax.data.batching import Batcher, encode
from truce_jax.data.corpus import Corpus, fingerprint
from truce_jax.data.sources import corpus_of
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.evaluation.overlap import References
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.model.build import Model, build_model
from truce_jax.model.compiling import quick_options
from truce_jax.model.inputs import Batch
from truce_jax.model.spec import ModelSpec
from truce_jax.model.truce import Truce
from truce_jax.storage import configs
from truce_jax.storage.arrays import Arrays, from_arrays, to_arrays
from truce_jax.storage.checkpoints import Checkpoint, Progress
from truce_jax.storage.runs import UNTRAINED_KINDS, model_arrays, restore_model, warn
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training import warm_start
from truce_jax.training.consensus import agreement_fitter, rank_fitter
from truce_jax.training.quotes import quote_fitter
from truce_jax.training.sharding import Devices, is_writer
from truce_jax.training.step import LossSpec, Metrics, OptimizerSpec, Trainer

_METRICS = ("perplexity", "bleu3", "bleu4", "cider", "rouge_l")
_LEAST = {
    **dict.fromkeys(("train.batch_size", "train.epochs", "train.validate_every"), 1),
    **dict.fromkeys(("seed", "data.seed", "optimizer.text_rate", "optimizer.module_rate"), 0),
    **dict.fromkeys(("train.jitter", "train.kept_epochs"), 0),
}


class CaptionJob:
    def __init__(
        self, config: ConfigDict, corpus: Corpus, vocabulary: Vocabulary, model: Model
    ) -> None:
        self._settings, self._vocabulary, self._devices = config.train, vocabulary, Devices()
        labeller = Labeller.from_config(config)
        if config.model.kind == "truce" and is_writer():
            for warning in labeller.warnings() + labeller.untaught():
                warn(warning)
        pairs = encode(corpus.train, vocabulary, labeller)
        self._batches = Batcher(
            pairs,
            config.train.batch_size,
            epochs=config.train.epochs,
            seed=config.seed,
            shards=self._devices.count,
            jitter=config.train.jitter,
            trees=not model.spec.split_decoder,
        )
        self.steps_per_epoch = self._batches.steps_per_epoch
        if isinstance(model, Truce) and model.spec.joint:
            model.joint.set_value(jnp.int32(vocabulary.encode([model.spec.joint])[0]))
        self._trainer = Trainer(
            model,
            LossSpec(**config.loss),
            OptimizerSpec(**config.optimizer),
            epochs=config.train.epochs,
            steps_per_epoch=self.steps_per_epoch,
            sharding=self._devices.replicated,
            quick_compile=config.train.quick_compile,
        )
        self._state = self._devices.replicate(self._trainer.initial_state())
        # What is fitted at each checkpoint, in this order, by the variable that it sets.
        self._fitters: dict[str, Callable[[TrainedSystem], np.ndarray]] = {}
        if model.spec.quote:
            self._fitters["quotes"] = quote_fitter(pairs, model.spec.max_words)
        if model.spec.joint:
            self._fitters["ranks"] = rank_fitter(corpus.train)
        if model.spec.consensus or model.spec.joint:
            self._fitters["agreement"] = agreement_fitter(corpus.train)
        self._fitted: Model | None = None
        self._held_out, self._references = corpus.validation, None
        if config.train.best_by != "perplexity":
            self._references = References([example.captions for example in corpus.validation])

    def resume(self, saved: Checkpoint, source: object) -> None:
        """For a job that was made with the saved model."""
        state = jax.device_get(self._state)
        optimizer = from_arrays(state.optimizer, saved.optimizer, source)
        state = state._replace(step=jnp.int32(saved.progress.step), optimizer=optimizer)
        self._state = self._devices.replicate(state)

    def batch(self, index: int) -> Batch:
        return self._devices.shard(self._batches.batch(index, self._devices.own_shards))

    def step(self, batch: Any) -> Metrics:
        self._state, metrics = self._trainer.step(self._state, batch)
        self._fitted = None
        return metrics

    def validate(self) -> dict[str, float]:
        """Perplexity, and also the overlap metrics when one of them picks the best."""
        system = self._system(self._model())
        with np.errstate(over="ignore"):  # The loop reports an infinite perplexity.
            scores = {"perplexity": system.perplexity(self._held_out)}
        if self._references is not None:
            captions = system.captions([example.series for example in self._held_out])
            scores |= self._references.score(captions)
        return scores

    def arrays(self) -> tuple[Arrays, Arrays]:
        return model_arrays(self._model()), to_arrays(self._state.optimizer)

    def _model(self) -> Model:
        """The model to validate or to save. Other hosts take no part."""
        if self._fitted is None:
            self._fitted = model = self._trainer.model(jax.device_get(self._state))
            for name, fit in self._fitters.items():
                getattr(model, name).set_value(fit(self._system(model)))
        return self._fitted

    def _system(self, model: Model) -> TrainedSystem:
        return TrainedSystem(model, self._vocabulary, quick_compile=self._settings.quick_compile)


def check_settings(config: ConfigDict) -> None:
    """Refuses what is wrong in the config alone, before anything is written."""
    configs.check_least(config, _LEAST)
    if config.seed >= 2**32:
        raise InputError(f"seed must be below {2**32}, not {config.seed}.")
    if config.train.best_by not in _METRICS:
        raise InputError(
            f"train.best_by is {config.train.best_by!r}: use one of {', '.join(_METRICS)}."
        )
    if config.model.kind not in UNTRAINED_KINDS:
        ModelSpec.from_config(config.model)
    LossSpec(**config.loss)


def prepare(
    config: ConfigDict, directory: WorkDirectory, progress: Progress, corpus: Corpus | None
) -> CaptionJob | None:
    """Sets up a new run, or picks up the one in `directory`. None if there is nothing to train."""
    is_new, start = not directory.exists(), config.train.init_from
    source = warm_start.load_source(start) if start and not progress.step else None
    if start:  # Before the data is made, since that may depend on the modules.
        config = warm_start.inherit(config, source.config if source else directory.config())
    corpus = corpus or corpus_of(config)
    checksum = fingerprint(corpus.train + corpus.validation)
    if not is_new:
        directory.check_same_data(checksum, config.data.path)
    if progress.finished:
        return None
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
            vocabulary = warm_start.extend_vocabulary(source.vocabulary, vocabulary)
        if joint := config.model.joint:  # It is spoken even if no caption has it.
            vocabulary = warm_start.extend_vocabulary(vocabulary, Vocabulary((joint,)))
    else:
        config, vocabulary = directory.config(), directory.vocabulary()

    job = None
    if progress.step:
        saved = directory.checkpoints.read(progress.step)
        model = restore_model(config, vocabulary, saved.model, directory.path)
        job = CaptionJob(config, corpus, vocabulary, model)
        job.resume(saved, directory.path)
    elif config.model.kind not in UNTRAINED_KINDS:
        model = _fresh_model(ModelSpec.from_config(config.model), len(vocabulary), config.seed)
        if source:
            warm_start.transfer(source, model)
        job = CaptionJob(config, corpus, vocabulary, model)
    if is_new:  # Only now, so that a config that cannot run does not claim the directory.
        directory.create(config, vocabulary, checksum)
    return job


def _fresh_model(spec: ModelSpec, vocabulary_size: int, seed: int) -> Model:
    """`build_model` as one unoptimised program, which compiles far sooner."""

    def build(key: Any) -> tuple[nnx.GraphDef, nnx.State]:
        return nnx.split(build_model(spec, vocabulary_size, key))

    compiled = jax.jit(build, compiler_options=quick_options())
    return nnx.merge(*compiled(jax.random.key(seed)))
