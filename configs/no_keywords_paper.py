"""Ablation: stock_paper without keyword labels."""

from ml_collections import ConfigDict

from truce_jax.configs import stock_paper


def get_config() -> ConfigDict:
    config = stock_paper.get_config()
    config.loss.keyword_weight = 0.0
    return config
