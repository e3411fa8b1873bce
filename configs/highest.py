"""A rule that only says which third holds the maximum. Nothing is trained."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    return base.baseline_config("highest")
