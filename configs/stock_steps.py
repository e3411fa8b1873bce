"""Programs of one or two steps on STOCK: says more than `stock`, and what sets a series apart.

    truce-train --config=stock_steps --workdir=runs/stock_steps

Its settings were chosen by cross-validation. docs/model.md describes the programs.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base, stock


def get_config() -> ConfigDict:
    config = stock.get_config()
    # People seldom say "volatile", and mostly not of the same series.
    modules = {name: kind for name, kind in base.RICH_MODULES.items() if name != "volatile"}
    config.model.update(patterns=tuple(modules), module_types=tuple(modules.values()))
    config.model.update(joint="then", distinction=0.22, consensus=0.0, specificity=0.0)
    # Rare steps are spoken too. Sharper locates and more noise make each of them more often true.
    config.model.update(min_support=0.0025, gaussians=12, sigma=0.06)
    config.train.jitter = 2.5
    # Or a trough at the beginning is worded "dips", which is false of a line that starts there.
    config.labels.keywords.decrease += ", dip*"
    return config
