"""FcEnc: a feed-forward encoder, sized to match stock_paper's parameters."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    return base.baseline_config("fc", 294)
