"""ConvEnc: a convolutional encoder, sized to match stock_paper's parameters."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.baseline_config("conv", 163)
    config.loss.keyword_weight = 3.0
    return config
