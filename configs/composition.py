"""Four SYNTH classes and a split decoder. A rise at the end and a fall at the start stay unseen.

    truce-train --config=composition --workdir=runs/composition

`composition_paper` is the same test of the paper's decoder. docs/results.md has both scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import composition_paper


def get_config() -> ConfigDict:
    config = composition_paper.get_config()
    config.model.update(split_decoder=True, word_embedding=16, hidden_size=16, emphasis=1.5)
    # Under a softer prior, an unseen program is taken over by remarks such as "stays flat".
    config.model.sharpness = 16.0
    config.data.min_count = 5  # A module can lean without bound towards a word seen only once.
    config.optimizer.text_rate = 0.02
    config.train.update(batch_size=16, epochs=20, validate_every=20)
    return config
