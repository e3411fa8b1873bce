"""Between steps: the progress bar, logs, validation and checkpoints."""

import dataclasses
import math
import sys
import time
from typing import Any

import numpy as np
from tqdm import tqdm

from narrative.errors import InputError
from truce_jax.model.build import Model
from truce_jax.storage.arrays import to_arrays
from truce_jax.storage.checkpoints import Checkpoint
from truce_jax.storage.runs import model_arrays
from truce_jax.training.job import Job
from truce_jax.training.metric_log import MetricLog
from truce_jax.training.step import TrainState
from truce_jax.training.validation import is_better

LOG_EVERY_STEPS = 200  # within an epoch, and at its end
SAVE_EVERY_SECONDS = 60.0  # and after each validation


class Recorder:
    """All that the writing process does between steps."""

    def __init__(self, job: Job, started: float) -> None:
        self._job, self._progress = job, job.progress
        self._origin = started - job.progress.seconds
        self._saved_at = time.monotonic()
        self._log = MetricLog(job.directory, job.progress.step)
        if job.progress.step:
            print(f"Resuming from step {job.progress.step}.", file=sys.stderr)
        self._bar = tqdm(
            desc="Training",
            total=len(job.batches),
            initial=job.progress.step,
            unit="step",
            smoothing=0.02,
            mininterval=0.2 if sys.stderr.isatty() else 30,
            maxinterval=30,
        )

    def after_step(self, state: TrainState, metrics: dict[str, float], *, must_save: bool) -> None:
        job, totals, step = self._job, self._progress.totals, self._progress.step + 1
        totals = {
            key: totals.get(key, 0) + value for key, value in (metrics | {"steps": 1}).items()
        }
        self._advance(step=step, finished=step == len(job.batches), totals=totals)
        self._bar.set_postfix(loss=f"{totals['loss'] / totals['steps']:.2f}", refresh=False)
        self._bar.update()

        epochs, within = divmod(step, job.batches.steps_per_epoch)
        due = within == 0 and epochs % job.config.train.validate_every == 0
        model = job.model(state) if due or self._progress.finished else None
        scores = self._validate(model, epochs) if model else {}
        if within % LOG_EVERY_STEPS == 0:
            self._write_line(scores)  # Before the save, so that a kill cannot lose it.
        if scores or must_save or time.monotonic() - self._saved_at > SAVE_EVERY_SECONDS:
            self._save(model or job.model(state), state)

    def close(self) -> None:
        self._bar.close()
        self._log.close()

    def _advance(self, **changes: Any) -> None:
        seconds = round(time.monotonic() - self._origin, 1)
        self._progress = dataclasses.replace(self._progress, seconds=seconds, **changes)

    def _validate(self, model: Model, epoch: int) -> dict[str, float]:
        job, step = self._job, self._progress.step
        scores, metric = job.validator(job.system(model)), job.config.train.best_by
        if not math.isfinite(scores["perplexity"]):
            raise diverged(job, step, f"the validation perplexity is {scores['perplexity']}")
        is_best = is_better(metric, scores[metric], self._progress.best_value)
        self._advance(**({"best_step": step, "best_value": scores[metric]} if is_best else {}))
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
                "epoch": round(progress.step / self._job.batches.steps_per_epoch, 3),
                "seconds": progress.seconds,
                **{f"train/{name}": total / steps for name, total in totals.items()},
                **{f"validation/{name}": value for name, value in scores.items()},
            }
        )
        self._advance(totals={})

    def _save(self, model: Model, state: TrainState) -> None:
        checkpoint = Checkpoint(
            progress=self._progress, model=model_arrays(model), optimizer=to_arrays(state.optimizer)
        )
        # The loss was computed before the update, so it can be finite while the parameters are not.
        arrays = [*checkpoint.model.values(), *checkpoint.optimizer.values()]
        if not all(np.isfinite(array).all() for array in arrays):
            raise diverged(self._job, self._progress.step, "a parameter is NaN or infinite")
        self._job.directory.checkpoints.write(checkpoint)
        self._saved_at = time.monotonic()


def diverged(job: Job, step: int, cause: str) -> InputError:
    saved = job.directory.checkpoints.steps()
    kept = f"The checkpoint of step {saved[0]} is kept" if saved else "No checkpoint was saved"
    return InputError(
        f"{job.directory.path}: training diverged at step {step}: {cause.replace('nan', 'NaN')}. "
        f"{kept}. Lower optimizer.text_rate and optimizer.module_rate, in a new --workdir."
    )
