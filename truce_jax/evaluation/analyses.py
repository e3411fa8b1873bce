"""The paper's analyses of one run, in DIR/eval/SPLIT/analyses.json. Each runs where it applies."""

import functools
from typing import Any

import jax
import numpy as np

from truce_jax.data import generator
from truce_jax.data.corpus import Example
from truce_jax.data.text import tokenise
from truce_jax.evaluation import classes, coverage
from truce_jax.evaluation.judge import Panel
from truce_jax.evaluation.predictions import write_json_lines
from truce_jax.evaluation.runs import Candidate, System
from truce_jax.evaluation.scoring import FORMAT
from truce_jax.evaluation.trained import TrainedSystem
from truce_jax.evaluation.words import words_by_module
from truce_jax.model import kernel
from truce_jax.model.truce import Truce

GENERATED_COUNT = 1000
TRANSFER_LENGTHS = (12, 24, 48)
# Far from the seeds that configs train on, and different for each split, so that settings chosen
# on the validation split have not seen the test split's series.
_GENERATED_SEEDS = {"validation": 1_000_001, "test": 1_000_002}
_CURVE_POINTS = 101


def analyse(candidate: Candidate, count: int = GENERATED_COUNT) -> dict[str, Any]:
    results: dict[str, Any] = {"format": FORMAT, "split": candidate.split, "step": candidate.step}
    results |= of_classes(candidate, count)
    system = candidate.system
    if isinstance(system, TrainedSystem):
        results["coverage"] = _coverage(candidate, system)
        if isinstance(system.model, Truce):
            results |= _modules(candidate, system, system.model)
    candidate.save("analyses.json", results)
    return results


def of_classes(candidate: Candidate, count: int = GENERATED_COUNT) -> dict[str, Any]:
    """Transfer to other lengths and to unseen classes, for a run whose series all have a class."""
    labels = {example.label for example in candidate.corpus.train}
    if None in labels:
        return {}
    taught, system = sorted(label for label in labels if label is not None), candidate.system
    seed = _GENERATED_SEEDS[candidate.split] + 2 * candidate.config.data.seed
    generate = functools.partial(generator.generate, count, seed=seed)
    generated = {
        str(length): _score_generated(system, generate(length=length, classes=taught))
        for length in TRANSFER_LENGTHS
    }
    results: dict[str, Any] = {"generated": generated}
    has_programs = isinstance(system, TrainedSystem) and system.model.spec.kind == "truce"
    if has_programs and set(taught) < set(generator.PAPER_CLASSES):
        assert isinstance(system, TrainedSystem)
        unseen = sorted(set(generator.PAPER_CLASSES) - set(taught))
        examples = generate(length=candidate.config.data.length, classes=unseen)
        results["composition"] = classes.composition(system, candidate.corpus.train, examples)
    return results


def _score_generated(system: System, examples: tuple[Example, ...]) -> dict[str, Any]:
    series = [example.series for example in examples]
    captions = system.captions(series)
    return {
        "series": len(examples),
        "class_accuracy": classes.class_accuracy(examples, captions),
        "true": Panel(series).judge(captions).summary()["true"],
    }


def _coverage(candidate: Candidate, system: TrainedSystem) -> list[dict[str, float]]:
    """Also writes each setting's samples, for people to rate."""
    examples = candidate.examples
    series = [example.series for example in examples]
    panel, points = Panel(series), []
    (candidate.folder / "samples").mkdir(parents=True, exist_ok=True)
    for top_p in coverage.TOP_P:
        samples = system.samples(series, count=coverage.SAMPLES, top_p=top_p)
        points.append(
            {"top_p": top_p} | coverage.coverage_and_correctness(examples, samples, panel)
        )
        write_json_lines(
            candidate.folder / "samples" / f"top_p_{top_p}.jsonl",
            (
                {"id": example.id, "references": example.captions, "samples": texts}
                for example, texts in zip(examples, samples, strict=True)
            ),
        )
    return points


def _modules(candidate: Candidate, system: TrainedSystem, model: Truce) -> dict[str, Any]:
    examples, spec = candidate.examples, model.spec
    written = [(i, text) for i, e in enumerate(examples) for text in e.captions if tokenise(text)]
    programs = {
        "prior": system.prior_programs([e.series for e in examples])[[i for i, _ in written]]
    }
    if model.inference is not None:
        programs["inference"] = system.inferred_programs(examples)
    captions = [text for _, text in written]
    words = {
        name: words_by_module(captions, chosen, patterns=spec.patterns, locates=spec.locates)
        for name, chosen in programs.items()
    }
    arrays = model.programs.arrays()
    curves = kernel.score(arrays, np.zeros((1, _CURVE_POINTS), np.float32)).locate[0]
    weights = jax.nn.softmax(arrays["mixture"])
    locates = {
        name: {"weights": mixture, "curve": curve}
        for name, mixture, curve in zip(
            spec.locates, weights.tolist(), curves.tolist(), strict=True
        )
    }
    return {"words": words, "locates": locates}
