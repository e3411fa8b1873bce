"""From a trained model to its repertoire, and from the bundled model back to a trained one.

This imports Flax and Orbax, which captioning with the bundled model does without.
"""

import os
import re
from pathlib import Path

import numpy as np

from narrative.errors import InputError
from truce_jax.captioning import bundle, calibration
from truce_jax.captioning.repertoire import Program, Repertoire
from truce_jax.claims import PATTERNS, Claim, added_names, all_claims
from truce_jax.claims.keywords import Labeller, built_in_labeller
from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.truce import Truce
from truce_jax.storage import configs, runs

_CALIBRATION_SERIES = 6_000
# Nothing checks words of manner or degree, such as "sharply", so they are dropped from captions.
_UNCHECKED = re.compile(
    r"(?!early|initially|finally)[a-z]+ly|sharp|steep|slight|small|big|large|huge|gradual|slow"
    r"|rapid|quick|fast|sudden|smooth|dramatic|major|massive|little|very|linear|steady"
)


def load_repertoire(workdir: str | os.PathLike[str]) -> Repertoire:
    """The repertoire of a work directory's best checkpoint, calibrated now."""
    return repertoire_of(runs.load_run(workdir), workdir, _CALIBRATION_SERIES)


def repertoire_of(run: runs.Run, source: object, calibration_series: int) -> Repertoire:
    model = run.model
    if not isinstance(model, Truce) or model.encoder is not None:
        raise InputError(
            f"{source}: captions of a model of kind {run.config.model.kind!r} do not come from "
            "programs, so they have no truth or evidence. Use truce-eval on it, or train a model "
            "of kind 'truce'."
        )
    own_keywords = Labeller.from_config(run.config)
    programs = []
    for number, (tokens, supported) in enumerate(
        zip(np.asarray(model.program_captions()), np.asarray(model.supported()), strict=True)
    ):
        pattern, locate = divmod(number, len(model.spec.locates))
        modules = Claim(model.spec.patterns[pattern], model.spec.locates[locate])
        told = read_program(run.vocabulary.decode(tokens), modules, own_keywords)
        if supported and told:
            programs.append(Program(number, *told))
    for warning in own_keywords.warnings():
        runs.warn(f"{source}: {warning}")
    if not programs:
        raise InputError(
            f"{source}: no program's caption names a pattern and a place that can be checked. "
            "Train for longer, or add your captions' words to config.labels.keywords."
        )
    places = set(model.spec.locates).intersection(added_names())
    unheard = sorted(places - {program.claim.locate for program in programs})
    if silent := _silent_patterns(model, programs, own_keywords) + unheard:
        runs.warn(
            f"{source}: these modules are never spoken: {', '.join(silent)}. Too few "
            "training captions use them, or their words name no pattern and place that can be "
            "checked. Add such captions, or add their words to config.labels.keywords."
        )
    uncalibrated = Repertoire(
        arrays={name: np.asarray(array) for name, array in model.programs.arrays().items()},
        programs=tuple(programs),
        calibration=np.zeros(0, np.float32),
    )
    return calibration.calibrated(uncalibrated, calibration_series)


def _silent_patterns(model: Truce, spoken: list[Program], labeller: Labeller) -> list[str]:
    """The pattern modules that keywords or captions gave a use, and that no spoken program has."""
    supported = np.asarray(model.supported()).reshape(len(model.spec.patterns), -1)
    heard = {program.number // supported.shape[1] for program in spoken}
    return [
        name
        for number, name in enumerate(model.spec.patterns)
        if number not in heard
        # One with keywords but no record has a warning of its own.
        and (name in PATTERNS if labeller.keywords.get(name) else supported[number].any())
    ]


def read_program(caption: str, modules: Claim, own_keywords: Labeller) -> tuple[Claim, str] | None:
    """The claim that a program's decoded caption makes, and the words to say it in.

    None if it makes no claim that can be checked, or not the one that its modules were taught.
    """
    words = caption.split()
    # Modules have names in every config, but only keywords tie them to those names.
    anchored = [name if own_keywords.keywords.get(name) else None for name in modules]
    for labeller in (own_keywords, built_in_labeller()):
        claim = Claim(*(name or "" for name in labeller.meaning(words)))
        agrees = all(anchor in (None, name) for anchor, name in zip(anchored, claim, strict=True))
        if agrees and claim in all_claims():
            kept = [word for word in words if not _UNCHECKED.fullmatch(word)]
            sound = labeller.meaning(kept) == claim and not re.search(r"\d", caption)
            return claim, " ".join(kept) if sound else claim.words()
    return None


def bundled_run(stem: Path = bundle.STEM) -> runs.Run:
    """The whole bundled model, to train further."""
    description, arrays = bundle.read(stem)
    source = "the bundled model"
    config = configs.with_defaults(description["config"], source)
    vocabulary = Vocabulary(tuple(description["vocabulary"]))
    model = runs.restore_model(config, vocabulary, bundle.section(arrays, "model"), source)
    return runs.Run(config=config, vocabulary=vocabulary, model=model, step=description["step"])
