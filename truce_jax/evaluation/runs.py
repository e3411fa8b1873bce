"""Evaluating the run in a work directory, into DIR/eval/SPLIT/."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from narrative.files import write_atomically
from truce_jax.data.corpus import Example, fingerprint
from truce_jax.data.sources import corpus_of
from truce_jax.evaluation import rules, scoring
from truce_jax.evaluation.comparison import Scored
from truce_jax.evaluation.predictions import write_predictions
from truce_jax.evaluation.simple_systems import best_constant, nearest_neighbour
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.storage import configs
from truce_jax.storage.runs import Which, load_run
from truce_jax.storage.workdir import WorkDirectory


class Candidate:
    """A run's system, with the split that it is evaluated on."""

    def __init__(
        self, workdir: str | os.PathLike[str], split: str, checkpoint: Which = "best"
    ) -> None:
        directory = WorkDirectory(workdir)
        self._name, self._directory = str(workdir), directory
        self.config, self.split = directory.config(), split
        self.folder = directory.evaluation_path / split
        corpus, kind = corpus_of(self.config), self.config.model.kind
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
            if isinstance(checkpoint, int):  # It must not pass for the run's result.
                self.folder /= f"step_{checkpoint}"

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

    def scored(self, extras: scoring.Extras | None = None) -> Scored:
        """What `evaluate` gives, with what tells the run from others."""
        settings, progress = configs.flatten(self.config), self._directory.progress()
        seed, path = settings.pop("seed"), settings.pop("data.path")  # of this run's own copy
        data = Path(path).name or " + ".join(settings["data.sources"])
        if classes := settings["data.classes"]:
            data += f" (classes {', '.join(map(str, classes))})"
        return Scored(
            name=self._name,
            metrics=self.evaluate(extras),
            data=data,
            data_sha256=fingerprint(self.examples),
            seed=seed,
            setup=json.dumps([settings, fingerprint(self.training)], sort_keys=True),
            finished=progress.finished if progress else not self.trained,
        )

    def save(self, name: str, results: dict[str, Any]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_atomically(self.folder / name, json.dumps(results, indent=2) + "\n")
