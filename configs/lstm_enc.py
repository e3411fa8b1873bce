"""LstmEnc: an LSTM encoder, sized to match stock_paper's parameters."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.baseline_config("lstm", 156)
    config.loss.keyword_weight = 3.0
    config.train.epochs = 16
    return config
