"""The paper's six SYNTH classes, learned without keyword or class labels.

    truce-train --config=synth_paper --workdir=runs/synth_paper

It takes under half a minute on one core. docs/results.md has its scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import base


def get_config() -> ConfigDict:
    config = base.paper_config()
    config.data.update(sources=("synth",), classes=(1, 2, 3, 5, 6, 7))
    config.labels.keywords = dict.fromkeys(config.labels.keywords, "")
    config.model.update(
        patterns=("pattern_1", "pattern_2"),
        module_types=("slope", "slope"),
        locates=("locate_1", "locate_2", "locate_3"),
        mirrored_patterns=True,
        spread_locates=3,
        inference_size=0,
    )
    config.loss.update(
        objective="marginal",
        mpd_weight=0.0,
        keyword_weight=0.0,
        evenness_weight=3.0,
        entropy_weight=2.0,
    )
    config.train.update(batch_size=8, epochs=16, validate_every=2, best_by="perplexity")
    return config
