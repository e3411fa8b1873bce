"""STOCK without keyword labels, by the remedies of `synth_paper` and a split decoder.

    truce-train --config=no_keywords --workdir=runs/no_keywords

It learns six claims: a rise or a fall in each third. `no_keywords_paper` is the paper's ablation.
docs/results.md has both scores.
"""

from ml_collections import ConfigDict

from truce_jax.configs import synth_paper


def get_config() -> ConfigDict:
    config = synth_paper.get_config()
    config.data.update(sources=("stock",), classes=(), min_count=10)
    config.model.update(split_decoder=True, word_embedding=16, hidden_size=16, max_words=10)
    # Otherwise programs sort the captions by their style, and not by their series.
    config.model.sharpness, config.loss.evenness_steps = 16.0, 1000
    # People say "at the end" so often that it would be every place's likeliest wording.
    config.model.update(emphasis=5.0, min_support=0.02)
    config.optimizer.update(text_rate=0.02, weight_decay=0.1)
    config.train.update(batch_size=64, epochs=6, validate_every=6, quick_compile=True)
    return config
