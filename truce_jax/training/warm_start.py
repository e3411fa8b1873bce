"""Training on from the bundled model or another run's, with a vocabulary that may grow."""

from flax import nnx
from ml_collections import ConfigDict

from truce_jax.data.vocabulary import Vocabulary
from truce_jax.model.build import Model
from truce_jax.storage import configs
from truce_jax.storage.arrays import from_arrays
from truce_jax.storage.runs import Run, load_run, model_arrays

# The arrays fix the model's shape, and the keywords give its modules their meanings.
_INHERITED = ("model.", "labels.")


def load_source(name: str) -> Run:
    """The run that `train.init_from` names."""
    if name == "bundled":
        from truce_jax.captioning.trained import bundled_run

        return bundled_run()
    return load_run(name)


def inherit(config: ConfigDict, source: ConfigDict) -> ConfigDict:
    """`config` with the source's model and labels. Its own keywords add to the source's."""
    own, theirs = configs.flatten(config), configs.flatten(source)
    merged = own | {key: value for key, value in theirs.items() if key.startswith(_INHERITED)}
    for name, listed in config.labels.keywords.items():
        key = f"labels.keywords.{name}"
        phrases = (phrase.strip() for phrase in f"{theirs.get(key, '')},{listed}".split(","))
        merged[key] = ", ".join(dict.fromkeys(filter(None, phrases)))
    return configs.unflatten(merged)


def extend_vocabulary(known: Vocabulary, new: Vocabulary) -> Vocabulary:
    """Known words keep their ids, and so their rows in the model's arrays."""
    return Vocabulary(tuple(dict.fromkeys(known.words + new.words)))


def transfer(source: Run, fresh: Model) -> None:
    """Gives `fresh` the source's variables. The rows of new words keep their random start."""
    arrays = model_arrays(fresh)
    for name, trained in model_arrays(source.model).items():
        arrays[name][tuple(slice(size) for size in trained.shape)] = trained
    nnx.update(fresh, from_arrays(nnx.state(fresh), arrays, "train.init_from"))
