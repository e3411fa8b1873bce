"""The paper's model on STOCK."""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.paper_config()
    config.model.update(pattern_channels=(16,), spread_locates=3)
    # Without these, one program without keywords takes most of the unlabelled captions.
    config.loss.update(mpd_weight=0.3, mpd_cap=20.0, evenness_weight=2.0, evenness_steps=2000)
    config.optimizer.update(text_rate=4e-3, weight_decay=0.1)
    config.train.epochs = 8
    return config
