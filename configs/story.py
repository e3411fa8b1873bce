"""The interval model, which finds the phases of a series. It trains on planted phases alone.

    truce-train --config=story --workdir=runs/story

That takes about two minutes of one core. docs/phases.md has the scores to expect.
To bundle the result, copy runs/story/story.npz into truce_jax/captioning/phases/.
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
            "train": {"batch_size": 16, "epochs": 4},
        }
    )
