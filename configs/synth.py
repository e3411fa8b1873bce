"""Our best model for all 14 classes of SYNTH."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.rich_config(("increase", "decrease", "peak", "dip"))
    config.data.sources = ("synth",)
    config.labels.keywords.dip = base.TROUGH_KEYWORDS
    config.optimizer.weight_decay = 0.1
    config.train.update(epochs=40, validate_every=5)
    return config
