"""The interval model, whose best tiling of a series is its story. See docs/phases.md.

    truce-train --config=story --workdir=runs/mine --config.data.path=described.jsonl

That starts from the bundled weights. They are made in about two minutes from VisText's and Our
World in Data's JSON Lines, joined:

    gzip -dc vistext.jsonl.gz owid.jsonl.gz > people.jsonl
    truce-train --config=story --workdir=runs/story --config.data.path=people.jsonl \\
      --config.train.init_from='' --config.seed=1
    cp runs/story/story.npz truce_jax/captioning/phases/
"""

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    return ConfigDict(
        {
            "seed": 0,
            "data": {
                "path": "",  # a file of real series, described or not
                "seed": 0,
                "series": 16_000,
                "validation_series": 400,
                "longest": 1_500,  # points
            },
            "model": {"kind": "story", "hidden_size": 16},
            "optimizer": {"rate": 2e-2},
            "train": {
                "batch_size": 16,
                "epochs": 5,
                "init_from": "bundled",  # or a work directory, or "" for random weights
            },
        }
    )
