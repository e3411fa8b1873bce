"""Every setting, with the defaults that the experiments change. Not an experiment itself.

The `model`, `loss` and `optimizer` keys are described in `ModelSpec`, `LossSpec` and
`OptimizerSpec`.
"""

import dataclasses

from ml_collections import ConfigDict

from truce_jax.claims.keywords import PAPER_KEYWORDS, built_in_labeller
from truce_jax.model.spec import ModelSpec
from truce_jax.training.step import LossSpec, OptimizerSpec

RICH_MODULES = {
    "increase": "trend",
    "decrease": "trend",
    "peak": "turn",
    "dip": "turn",
    "highest": "level",
    "lowest": "level",
    "flat": "motion",
    "volatile": "motion",
    "ends_higher": "comparison",
    "ends_lower": "comparison",
    "ends_same": "comparison",
}
# People say "dips" of a trough and of a fall alike, so it makes a noisy label.
TROUGH_KEYWORDS = "trough*, valley*, bottom*, crater"


def paper_config() -> ConfigDict:
    """The paper's model, keywords and objective, on STOCK."""
    return ConfigDict(
        {
            "seed": 0,
            "data": {
                "sources": ("stock",),  # any of stock, synth, generated and shapes
                "path": "",  # your own file of series and captions, used in place of `sources`
                "axis": "",  # "LO,HI", the chart's range in your own file
                "classes": (),  # the SYNTH classes to keep; empty for all
                "generated_count": 1000,
                "shapes_count": 0,
                "length": 12,  # of generated series
                "seed": 0,  # of generated series, and of your own file's split
                "min_count": 1,  # a rarer word is unknown
            },
            "labels": {
                "keywords": dict.fromkeys(built_in_labeller().keywords, "") | PAPER_KEYWORDS,
                "partial": False,
                "placeless": (),
            },
            "model": dataclasses.asdict(ModelSpec()),
            "loss": dataclasses.asdict(LossSpec()),
            "optimizer": dataclasses.asdict(OptimizerSpec()),
            "train": {
                "batch_size": 32,
                "jitter": 0.0,  # the deviation of noise added to training series, on their axis
                "epochs": 10,
                "validate_every": 1,  # epochs
                "best_by": "bleu4",  # perplexity, bleu3, bleu4, cider or rouge_l
                "kept_epochs": 10,  # how many keep their checkpoint, spread evenly through the run
                "quick_compile": False,  # compiles the step sooner, and runs it more slowly
                "init_from": "",  # "bundled", or a work directory
            },
        }
    )


def rich_config(patterns: tuple[str, ...] = tuple(RICH_MODULES)) -> ConfigDict:
    """More module types and keywords than the paper's, trained on the exact marginal."""
    config, labeller = paper_config(), built_in_labeller()
    config.labels.keywords = dict(labeller.keywords)
    config.labels.partial = True
    config.labels.placeless = labeller.placeless
    config.model.update(
        patterns=patterns,
        module_types=tuple(RICH_MODULES[name] for name in patterns),
        locates=("beginning", "middle", "end", "throughout"),
        spread_locates=3,
        shared_combine=False,
        popularity=True,
        word_embedding=64,
        hidden_size=64,
        inference_size=0,
    )
    config.loss.update(objective="marginal", mpd_weight=0.0)
    config.data.min_count = 2
    config.train.best_by = "perplexity"
    return config


def baseline_config(kind: str, encoder_size: int = 0) -> ConfigDict:
    """A baseline on STOCK, with `stock_paper`'s view, and its keywords for a second task.

    For SYNTH, add `--config.data.sources=synth`.
    """
    config = paper_config()
    config.model.update(kind=kind, encoder_size=encoder_size or config.model.encoder_size)
    config.model.encoder_views, config.optimizer.text_rate = True, 4e-3
    return config
