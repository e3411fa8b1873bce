"""`stock`'s modules with a small split decoder: a good model for STOCK in seconds.

    truce-train --config=stock_fast --workdir=runs/stock_fast

docs/results.md has its scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import stock


def get_config() -> ConfigDict:
    config = stock.get_config()
    config.model.update(split_decoder=True, word_embedding=16, hidden_size=16, max_words=10)
    config.model.update(pattern_channels=(8,), pattern_width=3, module_embedding=8)
    config.model.update(quote=True, consensus=0.5, specificity=0.9)
    config.data.min_count = 10
    config.optimizer.update(text_rate=0.02, module_rate=0.04, weight_decay=0.1)
    config.train.update(batch_size=32, epochs=1, validate_every=1, jitter=0.5, quick_compile=True)
    return config
