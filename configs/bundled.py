"""The model that ships in the package: STOCK, SYNTH and generated shapes.

    python -m launch.bundle --workdir=runs/bundled

That trains it, calibrates it and rewrites `truce_jax/captioning/bundled.{npz,json}`.
docs/model-card.md has its scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.rich_config()
    config.data.update(sources=("stock", "synth", "shapes"), shapes_count=60_000, min_count=10)
    # The programs do the work here: the decoder only has to learn some thirty phrases.
    config.model.update(
        pattern_channels=(16,),
        pattern_width=5,
        gaussians=12,
        sigma=0.05,
        sharpness=12.0,
        word_embedding=24,
        hidden_size=32,
        min_support=0.001,
    )
    config.train.update(batch_size=256, epochs=4, validate_every=2)
    return config
