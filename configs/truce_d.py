"""Ablation: stock_paper with a decoder that also reads the series, through ConvEnc's encoder."""

from ml_collections import ConfigDict

from truce_jax.configs import conv_enc, stock_paper


def get_config() -> ConfigDict:
    config, conv = stock_paper.get_config(), conv_enc.get_config().model
    config.model.update(
        kind="truce_d", encoder_size=conv.encoder_size, encoder_views=conv.encoder_views
    )
    return config
