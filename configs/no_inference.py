"""Ablation: stock_paper on the exact marginal, without the inference network."""

from ml_collections import ConfigDict

from truce_jax.configs import stock_paper


def get_config() -> ConfigDict:
    config = stock_paper.get_config()
    config.model.inference_size = 0
    config.loss.objective = "marginal"
    return config
