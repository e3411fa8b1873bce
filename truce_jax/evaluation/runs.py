"""Evaluating the run in a work directory, into DIR/eval/SPLIT/."""

import dataclasses
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from ml_collections import ConfigDict

from narrative.files import write_atomically
from truce_jax.data.corpus import Corpus, Example
from truce_jax.data.sources import load_corpus
from truce_jax.evaluation import scoring
from truce_jax.evaluation.predictions import write_predictions
from truce_jax.evaluation.rules import Rules
from truce_jax.evaluation.simple_systems import Constant, NearestNeighbour
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage.runs import load_run
from truce_jax.storage.workdir import WorkDirectory


class System(Protocol):
    def captions(self, series: Sequence[np.ndarray]) -> list[str]: ...


@dataclasses.dataclass(frozen=True, kw_only=True)
class Candidate:
    """A run's system, with the split that it is evaluated on."""

    config: ConfigDict
    corpus: Corpus
    system: System
    step: int | None  # of the checkpoint, if there is one
    split: str
    folder: Path  # where results go

    @property
    def examples(self) -> tuple[Example, ...]:
        return getattr(self.corpus, self.split)

    def save(self, name: str, results: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / name, json.dumps(results, indent=2) + "\n")


def open_run(
    workdir: str | os.PathLike[str], split: str, checkpoint: Literal["best", "latest"] = "best"
) -> Candidate:
    directory = WorkDirectory(workdir)
    config = directory.config()
    corpus = load_corpus(config.data)
    system: System
    step = None
    if config.model.kind == "nearest":
        system = NearestNeighbour(corpus.train, seed=config.seed)
    elif config.model.kind == "constant":
        system = Constant(corpus.train)
    elif config.model.kind == "rules":
        system = Rules()
    else:
        run = load_run(workdir, checkpoint)
        system, step = TrainedSystem(run.model, run.vocabulary), run.step
    folder = directory.evaluation_path / split
    return Candidate(
        config=config, corpus=corpus, system=system, step=step, split=split, folder=folder
    )


def evaluate(candidate: Candidate, extras: scoring.Extras | None = None) -> dict[str, Any]:
    """Writes predictions.jsonl and metrics.json, and returns the metrics."""
    examples, system = candidate.examples, candidate.system
    captions = system.captions([example.series for example in examples])
    metrics = scoring.score(examples, captions, extras=extras) | {"split": candidate.split}
    if isinstance(system, TrainedSystem):
        metrics |= {"step": candidate.step, "perplexity": system.perplexity(examples)}
    candidate.folder.mkdir(parents=True, exist_ok=True)
    write_predictions(candidate.folder / "predictions.jsonl", examples, captions)
    candidate.save("metrics.json", metrics)
    return metrics
