"""A neural baseline with `stock`'s views, keywords, noise and decoder. It is ConvEnc by default.

truce-train --config=rich_enc --config.model.kind=fc --workdir=runs/rich_fc
"""

from ml_collections import ConfigDict

from truce_jax.configs import stock


def get_config() -> ConfigDict:
    config = stock.get_config()
    config.model.update(kind="conv", encoder_size=64, encoder_views=True)
    config.model.update(consensus=0.0, specificity=0.0)  # They choose among programs.
    config.loss.keyword_weight = 3.0
    return config
