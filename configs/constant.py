"""The best single caption, said of every series. Nothing is trained."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    return base.baseline_config("constant")
