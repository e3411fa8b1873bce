"""From the `data` section of a config to a corpus."""

from typing import Any

from narrative.errors import InputError
from truce_jax.data import download, generator, own_data
from truce_jax.data.corpus import Corpus, Example

SOURCES = ("stock", "synth", "generated", "shapes")


def corpus_of(config: Any) -> Corpus:
    """A run's data. `shapes` tells of an added pattern or place only if the run has its module."""
    return load_corpus(config.data, (*config.model.patterns, *config.model.locates))


def load_corpus(data_config: Any, modules: tuple[str, ...] = ()) -> Corpus:
    """The user's file at `path`, or else the `sources`, one after another in each split."""
    if data_config.path:
        return own_data.load(data_config.path, axis=data_config.axis, seed=data_config.seed)
    names = tuple(data_config.sources)
    if not names or not set(names) <= set(SOURCES):
        raise InputError(
            f"config.data.sources is {data_config.sources!r}. "
            f"Give a tuple of one or more of {', '.join(map(repr, SOURCES))}."
        )
    corpora = [_load_source(name, data_config, modules) for name in names]
    return Corpus(*(sum(parts, ()) for parts in zip(*corpora, strict=True)))


def _load_source(name: str, data_config: Any, modules: tuple[str, ...]) -> Corpus:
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

        examples = shapes.generate(data_config.shapes_count, data_config.seed, modules)
        return _split(examples, "shapes_count")
    kept = {None, *classes}
    return Corpus(*(tuple(e for e in split if e.label in kept) for split in download.load(name)))


def _split(examples: tuple[Example, ...], count_key: str) -> Corpus:
    """Eight tenths, one tenth and one tenth, as the authors split theirs."""
    tenth = len(examples) // 10
    if not tenth:
        raise InputError(f"config.data.{count_key} is too small to split. Make it at least 10.")
    return Corpus(examples[: -2 * tenth], examples[-2 * tenth : -tenth], examples[-tenth:])
