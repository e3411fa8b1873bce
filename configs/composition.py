"""synth_paper on four classes; a rise at the end and a fall at the start stay unseen."""

from ml_collections import ConfigDict

from truce_jax.configs import synth_paper


def get_config() -> ConfigDict:
    config = synth_paper.get_config()
    config.data.classes = (1, 2, 6, 7)
    config.loss.evenness_over = "modules"
    return config
