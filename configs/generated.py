"""A small model on generated series, which needs no download."""

from ml_collections import ConfigDict

from truce_jax.configs import synth
from truce_jax.data.keywords import RICH_KEYWORDS


def get_config() -> ConfigDict:
    config = synth.get_config()
    config.data.sources = ("generated",)
    config.labels.keywords = dict(RICH_KEYWORDS)
    config.train.update(epochs=6, validate_every=2)
    return config
