"""From the `data` section of a config to a corpus."""

from collections.abc import Sequence
from typing import Any

from narrative.errors import InputError
from truce_jax.data import generator, own_data
from truce_jax.data.corpus import SPLITS, Corpus, Example

SOURCES = ("stock", "synth", "generated", "shapes")


def load_corpus(data_config: Any) -> Corpus:
    """The user's file at `path`, or else the `sources`, one after another in each split."""
    if data_config.path:
        return own_data.load(data_config.path, axis=data_config.axis, seed=data_config.seed)
    names = tuple(data_config.sources)
    if not names or not set(names) <= set(SOURCES):
        raise InputError(
            f"config.data.sources is {data_config.sources!r}. "
            f"Give a tuple of one or more of {', '.join(map(repr, SOURCES))}."
        )
    corpora = [_load_source(name, data_config) for name in names]
    return Corpus(
        **{split: sum((getattr(corpus, split) for corpus in corpora), ()) for split in SPLITS}
    )


def _load_source(name: str, data_config: Any) -> Corpus:
    classes = generator.checked_classes(data_config.classes or range(len(generator.CLASSES)))
    if name == "generated":
        examples = generator.generate(
            data_config.generated_count,
            length=data_config.length,
            classes=classes,
            seed=data_config.seed,
        )
        return _split(examples, "generated_count")
    if name == "shapes":
        from truce_jax.data import shapes

        return _split(shapes.generate(data_config.shapes_count, data_config.seed), "shapes_count")

    from truce_jax.data import builders  # TFDS takes over a second to import.

    corpus = builders.load(name)
    kept = {None, *classes}
    return Corpus(
        **{split: tuple(e for e in getattr(corpus, split) if e.label in kept) for split in SPLITS}
    )


def _split(examples: Sequence[Example], count_key: str) -> Corpus:
    """Eight tenths, one tenth and one tenth, as the authors split theirs."""
    held_out = len(examples) // 10
    if not held_out:
        raise InputError(f"config.data.{count_key} is too small to split. Make it at least 10.")
    return Corpus(
        train=tuple(examples[: -2 * held_out]),
        validation=tuple(examples[-2 * held_out : -held_out]),
        test=tuple(examples[-held_out:]),
    )
