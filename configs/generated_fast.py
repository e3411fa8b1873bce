"""`generated` with the decoder and the schedule of `stock_fast`. launch/quickstart.sh trains it."""

from ml_collections import ConfigDict

from truce_jax.configs import generated, stock_fast


def get_config() -> ConfigDict:
    config, fast = generated.get_config(), stock_fast.get_config()
    config.model.update(split_decoder=True, word_embedding=16, hidden_size=16)
    config.optimizer.update(fast.optimizer)
    config.train.update(batch_size=32, epochs=3, validate_every=3, quick_compile=True)
    return config
