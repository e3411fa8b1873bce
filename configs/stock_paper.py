"""The paper's model on STOCK."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.paper_config()
    return config
