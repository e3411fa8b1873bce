"""Our best model for STOCK: eleven pattern modules, rich keywords, the exact marginal.

    truce-train --config=stock --workdir=runs/stock

It takes about a minute on one core. docs/results.md has its scores, and how
`python -m launch.measure cross_validate` chose its settings.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.rich_config()
    config.model.update(pattern_channels=(16,), pattern_width=5, popularity=False, sharpness=10.0)
    config.model.update(consensus=1.0, specificity=0.6, min_support=0.01)
    config.labels.keywords.dip = base.TROUGH_KEYWORDS
    config.optimizer.update(text_rate=6e-3, module_rate=1e-2, weight_decay=0.3)
    # The last step is kept: 190 validation series pick among checkpoints mostly by chance.
    config.train.update(jitter=1.5, validate_every=config.train.epochs)
    return config
