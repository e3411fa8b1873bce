"""Our best model for all 14 classes of SYNTH.

    truce-train --config=synth --workdir=runs/synth

It takes under a minute on one core. docs/results.md has its scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    # No class is flat, but captions tell of flat stretches, and would spoil another module.
    config = base.rich_config(("increase", "decrease", "peak", "dip", "flat"))
    config.data.sources = ("synth",)
    config.labels.keywords.dip = base.TROUGH_KEYWORDS
    config.model.update(popularity=False, word_embedding=16, hidden_size=16)
    config.model.points = 12  # as in training, so that a longer series has the same slopes
    config.model.update(consensus=2.0, specificity=0.9, min_support=0.01)
    config.loss.vague_weight = 0.2  # Otherwise captions of a fall throughout name no place.
    config.optimizer.update(text_rate=6e-3, weight_decay=0.3)
    config.train.update(jitter=1.5, epochs=40, validate_every=40)
    return config
