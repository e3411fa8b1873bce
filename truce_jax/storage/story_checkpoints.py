"""Checkpoints of the interval model's training, as version 1 of its weights left them."""

import dataclasses

from truce_jax.storage.checkpoints import Checkpoint, Progress
from truce_jax.storage.story_weights import from_version_1


def migrated(saved: Checkpoint, progress: Progress) -> Checkpoint:
    """`saved` in today's form, at `progress`. Nothing on disk changes."""
    if "naming" in saved.model:
        return dataclasses.replace(saved, progress=progress)
    # Weight decay now stands between Adam and its schedule, in the chain that names these arrays.
    optimizer = dict.fromkeys(("1/0/count", "1/2/count"), saved.optimizer["1/0/count"])
    for moment in ("1/0/mu/", "1/0/nu/"):
        widened = from_version_1({name: saved.optimizer[moment + name] for name in saved.model})
        optimizer |= {moment + name: array for name, array in widened.items()}
    # Version 1 had another loss, so its best value says nothing of today's.
    progress = dataclasses.replace(progress, best_step=None, best_value=None)
    return Checkpoint(progress=progress, model=from_version_1(saved.model), optimizer=optimizer)
