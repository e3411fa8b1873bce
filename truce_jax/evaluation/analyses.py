"""The paper's analyses of one run, in DIR/eval/SPLIT/analyses.json. Each runs where it applies."""

import functools
import statistics
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from truce_jax.data import generator
from truce_jax.data.corpus import Example
from truce_jax.data.text import tokenise
from truce_jax.evaluation.claims import read_claims
from truce_jax.evaluation.classes import class_accuracy
from truce_jax.evaluation.judge import Panel, Verdicts
from truce_jax.evaluation.predictions import write_json_lines
from truce_jax.evaluation.runs import Candidate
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
_SAMPLES = 12  # the paper's L
_TOP_P = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0)


def analyse(candidate: Candidate, count: int = GENERATED_COUNT) -> dict[str, Any]:
    results: dict[str, Any] = {"format": FORMAT, "split": candidate.split, "step": candidate.step}
    results |= of_classes(candidate, count)
    if system := candidate.trained:
        results["coverage"] = _coverage(candidate, system)
        if isinstance(system.model, Truce):
            results |= _modules(candidate, system, system.model)
    candidate.save("analyses.json", results)
    return results


def of_classes(candidate: Candidate, count: int = GENERATED_COUNT) -> dict[str, Any]:
    """Transfer to other lengths and to unseen classes, for a run whose series all have a class."""
    labels = {example.label for example in candidate.training}
    if None in labels:
        return {}
    taught, system = sorted(label for label in labels if label is not None), candidate.trained
    seed = _GENERATED_SEEDS[candidate.split] + 2 * candidate.config.data.seed
    generate = functools.partial(generator.generate, count, seed=seed)
    results: dict[str, Any] = {"generated": {}}
    for length in TRANSFER_LENGTHS:
        examples = generate(length=length, classes=taught)
        captions = candidate.captions(examples)
        results["generated"][str(length)] = {
            "series": len(examples),
            "class_accuracy": class_accuracy(examples, captions),
            "true": float(Verdicts(Panel([e.series for e in examples]), captions).true.mean()),
        }
    if system and system.model.spec.kind == "truce" and labels < set(generator.PAPER_CLASSES):
        unseen = sorted(set(generator.PAPER_CLASSES) - labels)
        examples = generate(length=candidate.config.data.length, classes=unseen)
        results["composition"] = composition(system, candidate.training, examples)
    return results


def composition(
    system: TrainedSystem, training: Sequence[Example], unseen: Sequence[Example]
) -> dict[str, Any]:
    """How often the unmasked argmax program of an `unseen` series is made of the right modules.

    A pattern module stands for the commonest direction, and a locate module for the commonest
    place, among the `training` series whose argmax program uses it. One that none uses stands for
    nothing. `caption` is the stricter test, that the program's own words name the class.
    """
    spec, locates = system.model.spec, len(system.model.spec.locates)
    seen, chosen = (system.prior_programs([e.series for e in some]) for some in (training, unseen))
    patterns = _commonest(seen // locates, [known.pattern for known in _classes(training)])
    places = _commonest(seen % locates, [known.place for known in _classes(training)])
    meant = [(patterns.get(z // locates), places.get(z % locates)) for z in chosen.tolist()]
    words = system.program_captions()
    return {
        "series": len(unseen),
        "program": float(np.mean([a == b for a, b in zip(meant, _classes(unseen), strict=True)])),
        "caption": class_accuracy(unseen, [words[z] for z in chosen]),
        "modules": {spec.patterns[index]: name for index, name in sorted(patterns.items())}
        | {spec.locates[index]: name for index, name in sorted(places.items())},
    }


def _classes(examples: Sequence[Example]) -> list[generator.SynthClass]:
    return [generator.CLASSES[example.label] for example in examples if example.label is not None]


def _commonest(modules: np.ndarray, names: list[str]) -> dict[int, str]:
    votes = {module: np.array(names)[modules == module].tolist() for module in np.unique(modules)}
    return {int(module): statistics.mode(given) for module, given in votes.items()}


def coverage_and_correctness(
    examples: Sequence[Example], samples: Sequence[Sequence[str]], panel: Panel
) -> dict[str, float]:
    """`coverage` of the references that the judge understands, and the `true` share of samples.

    A reference is covered if each of its canonical claims is made by some sample of its series.
    """
    covered, true = [], []
    for index, (example, texts) in enumerate(zip(examples, samples, strict=True)):
        said = {claim.canonical for text in texts for claim in read_claims(text)}
        for claims in filter(None, map(read_claims, example.captions)):
            covered.append(all(claim.canonical in said for claim in claims))
        true += [panel.true_of(text)[index] for text in texts]
    return {"coverage": sum(covered) / max(len(covered), 1), "true": float(np.mean(true))}


def _coverage(candidate: Candidate, system: TrainedSystem) -> list[dict[str, float]]:
    """As sampling widens (§6.2, Figure 4). Also writes the samples, for people to rate."""
    examples = candidate.examples
    series = [example.series for example in examples]
    panel, points = Panel(series), []
    (candidate.folder / "samples").mkdir(parents=True, exist_ok=True)
    for top_p in _TOP_P:
        samples = system.samples(series, count=_SAMPLES, top_p=top_p)
        points.append({"top_p": top_p} | coverage_and_correctness(examples, samples, panel))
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
