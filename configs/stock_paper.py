"""The paper's model on STOCK: 6 × 6 programs, its keywords, the ELBO.

    truce-train --config=stock_paper --workdir=runs/stock_paper

It takes about 90 seconds on one core. docs/results.md has its scores, and docs/model.md lists
every departure from the paper.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.paper_config()
    config.model.update(pattern_channels=(16,), spread_locates=3)
    # From a cold start, q sorts the unlabelled captions by style, not by meaning.
    config.loss.update(warm_up_steps=280, kl_annealing_steps=0, mpd_weight=0.0)
    config.optimizer.text_rate = 4e-3
    config.train.update(epochs=9, validate_every=3)
    return config
