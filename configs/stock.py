"""Our best model for STOCK: eleven pattern modules, rich keywords, the exact marginal.

    truce-train --config=stock --workdir=runs/stock

It takes about 90 seconds on one core. docs/results.md has its scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.rich_config()
    config.model.update(
        pattern_channels=(16,), popularity=False, sharpness=10.0, specificity=0.3, min_support=0.01
    )
    config.labels.keywords.dip = base.TROUGH_KEYWORDS
    config.optimizer.update(text_rate=6e-3, weight_decay=0.3)
    config.train.update(validate_every=2, best_by="cider")
    return config
