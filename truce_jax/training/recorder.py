"""Between steps: the progress bar, logs, validation and checkpoints."""

import dataclasses
import sys
import time
from typing import Any

import numpy as np
from ml_collections import ConfigDict
from tqdm import tqdm

from narrative.errors import InputError
from truce_jax.storage import configs
from truce_jax.storage.checkpoints import Checkpoint, Progress
from truce_jax.storage.workdir import WorkDirectory
from truce_jax.training.job import CaptionJob
from truce_jax.training.metric_log import MetricLog
from truce_jax.training.story import StoryJob

LOG_EVERY_STEPS = 200  # within an epoch, and at its end
SAVE_EVERY_SECONDS = 60.0  # and after each validation, and each epoch that is kept

# A job holds a model in training. It makes each `batch`, takes a `step` on it, and can `validate`
# the model or give its `arrays` and the optimiser's.
Job = CaptionJob | StoryJob


class Recorder:
    """All that the writing process does between steps."""

    def __init__(
        self, job: Job, config: ConfigDict, directory: WorkDirectory, at: Progress, started: float
    ) -> None:
        self._job, self._settings, self._directory = job, config.train, directory
        self._progress = at if "steps" in at.totals else dataclasses.replace(at, totals={})
        self._origin, self._saved_at = started - at.seconds, time.monotonic()
        count = min(config.train.get("kept_epochs", 0), config.train.epochs)
        kept = (config.train.epochs * n // count for n in range(1, count + 1))
        self._kept_steps = {epoch * job.steps_per_epoch for epoch in kept}
        self._log = MetricLog(directory, at.step)
        if at.step:
            print(f"Resuming from step {at.step}.", file=sys.stderr)
        self._bar = tqdm(
            desc="Training",
            total=job.steps_per_epoch * config.train.epochs,
            initial=at.step,
            unit="step",
            smoothing=0.02,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=30,
        )

    def after_step(self, metrics: dict[str, float], *, must_save: bool) -> None:
        earlier, step = self._progress.totals, self._progress.step + 1
        totals = {key: earlier.get(key, 0) + new for key, new in (metrics | {"steps": 1}).items()}
        epochs, within = divmod(step, self._job.steps_per_epoch)
        self._advance(step=step, finished=epochs == self._settings.epochs, totals=totals)
        self._bar.set_postfix(loss=f"{totals['loss'] / totals['steps']:.2f}", refresh=False)
        self._bar.update()

        due = within == 0 and epochs % self._settings.get("validate_every", 1) == 0
        scores = self._validate(epochs) if due or self._progress.finished else {}
        if within % LOG_EVERY_STEPS == 0:
            self._write_line(scores)  # Before the save, so that a kill cannot lose it.
        overdue = time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS
        if scores or must_save or overdue or step in self._kept_steps:
            self._save()

    def close(self) -> None:
        self._bar.close()
        self._log.close()

    def _advance(self, **changes: Any) -> None:
        seconds = round(time.monotonic() - self._origin, 1)
        self._progress = dataclasses.replace(self._progress, seconds=seconds, **changes)

    def _validate(self, epoch: int) -> dict[str, float]:
        scores, step, best = self._job.validate(), self._progress.step, self._progress.best_value
        for name, value in scores.items():
            check_finite(f"the validation {name}", value, self._directory, step)
        metric = self._settings.get("best_by", "loss")
        value, sign = scores[metric], -1 if metric in ("loss", "perplexity") else 1
        is_best = best is None or sign * value >= sign * best  # A tie goes to the later model.
        self._advance(**({"best_step": step, "best_value": value} if is_best else {}))
        shown = ", ".join(f"{name} {value:.3f}" for name, value in scores.items())
        mark = " (best)" if is_best else ""
        self._bar.write(f"Epoch {epoch}: validation {shown}{mark}", file=sys.stderr)
        return scores

    def _write_line(self, scores: dict[str, float]) -> None:
        progress, totals = self._progress, dict(self._progress.totals)
        steps = totals.pop("steps")
        self._log.write(
            {
                "step": progress.step,
                "epoch": round(progress.step / self._job.steps_per_epoch, 3),
                "seconds": progress.seconds,
                **{f"train/{name}": total / steps for name, total in totals.items()},
                **{f"validation/{name}": value for name, value in scores.items()},
            }
        )
        self._advance(totals={})

    def _save(self) -> None:
        (model, optimizer), progress = self._job.arrays(), self._progress
        # The loss was computed before the update, so it can be finite while the parameters are not.
        for array in (*model.values(), *optimizer.values()):
            check_finite("a parameter", array, self._directory, progress.step)
        checkpoint = Checkpoint(progress=progress, model=model, optimizer=optimizer)
        self._directory.checkpoints.write(checkpoint, self._kept_steps)
        self._saved_at = time.monotonic()


def check_finite(what: str, values: Any, directory: WorkDirectory, step: int) -> None:
    if np.isfinite(values).all():
        return
    saved = directory.checkpoints.steps()
    kept = f"The checkpoint of step {saved[0]} is kept" if saved else "No checkpoint was saved"
    rates = (key for key in configs.flatten(directory.any_config()) if key.endswith("rate"))
    raise InputError(
        f"{directory.path}: training diverged at step {step}: {what} is "
        f"{'NaN' if np.isnan(values).any() else 'infinite'}. {kept}. "
        f"Lower {' and '.join(rates)}, in a new --workdir."
    )
