"""synth_paper on four classes, with the paper's decoder, which words unseen programs badly."""

from ml_collections import ConfigDict

from truce_jax.configs import synth_paper


def get_config() -> ConfigDict:
    config = synth_paper.get_config()
    config.data.classes = (1, 2, 6, 7)
    config.loss.evenness_over = "modules"
    return config
