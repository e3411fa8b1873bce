"""Ablation: stock_paper with a decoder that also reads the series."""

from ml_collections import ConfigDict

from truce_jax.configs import stock_paper


def get_config() -> ConfigDict:
    config = stock_paper.get_config()
    config.model.update(kind="truce_d", encoder_size=32)
    return config
