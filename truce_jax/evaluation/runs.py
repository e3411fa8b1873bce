"""Evaluating the run in a work directory, into DIR/eval/SPLIT/."""

import json
import os
from collections.abc import Callable, Sequence
from typing import Any, Literal

from narrative.files import write_atomically
from truce_jax.data.corpus import Example
from truce_jax.data.sources import load_corpus
from truce_jax.evaluation import rules, scoring
from truce_jax.evaluation.predictions import write_predictions
from truce_jax.evaluation.simple_systems import best_constant, nearest_neighbour
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage.runs import load_run
from truce_jax.storage.workdir import WorkDirectory


class Candidate:
    """A run's system, with the split that it is evaluated on."""

    def __init__(
        self,
        workdir: str | os.PathLike[str],
        split: str,
        checkpoint: Literal["best", "latest"] = "best",
    ) -> None:
        directory = WorkDirectory(workdir)
        self.config, self.split = directory.config(), split
        self.folder = directory.evaluation_path / split
        corpus, kind = load_corpus(self.config.data), self.config.model.kind
        self.training = corpus.train
        self.examples: tuple[Example, ...] = getattr(corpus, split)
        self.trained, self.step = None, None
        self._describe: Callable[[Any], str] = rules.describe
        if kind == "nearest":
            self._describe = nearest_neighbour(corpus.train, self.config.seed)
        elif kind == "constant":
            caption = best_constant(corpus.train)
            self._describe = lambda _: caption
        elif kind == "highest":
            self._describe = rules.highest
        elif kind != "rules":
            run = load_run(workdir, checkpoint)
            self.trained, self.step = TrainedSystem(run.model, run.vocabulary), run.step

    def captions(self, examples: Sequence[Example]) -> list[str]:
        series = [example.series for example in examples]
        return self.trained.captions(series) if self.trained else list(map(self._describe, series))

    def evaluate(self, extras: scoring.Extras | None = None) -> dict[str, Any]:
        """Writes predictions.jsonl and metrics.json, and returns the metrics."""
        captions = self.captions(self.examples)
        metrics = scoring.score(self.examples, captions, extras=extras) | {"split": self.split}
        if self.trained:
            metrics |= {"step": self.step, "perplexity": self.trained.perplexity(self.examples)}
        self.folder.mkdir(parents=True, exist_ok=True)
        write_predictions(self.folder / "predictions.jsonl", self.examples, captions)
        self.save("metrics.json", metrics)
        return metrics

    def save(self, name: str, results: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / name, json.dumps(results, indent=2) + "\n")
