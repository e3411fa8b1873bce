"""A small model on generated series, which needs no download."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.rich_config(("increase", "decrease", "peak", "dip"))
    config.data.sources = ("generated",)
    config.optimizer.weight_decay = 0.1
    config.train.update(epochs=6, validate_every=2)
    return config
