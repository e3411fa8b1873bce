"""Every run behind the tables, and where its results are kept."""

import dataclasses
import fnmatch
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

from narrative.errors import InputError
from truce_jax.storage import configs
from truce_jax.storage.workdir import WorkDirectory

DONE = "reproduced.json"  # written last, in a run's work directory

FIRST_SEED = 200  # No seed from here on has had a part in choosing any setting.

NEURAL = {"fc_enc": "FcEnc", "lstm_enc": "LstmEnc", "conv_enc": "ConvEnc", "fft_enc": "FftEnc"}
BASELINES = NEURAL | {
    "near_nbr": "NearNbr",
    "constant": "Best constant caption",
    "rules": "Rules",
    "highest": "Where it is highest",
}
_UNSEEDED = ("constant", "rules", "highest")

# What turns a baseline's config, which is for STOCK, into one for the paper's SYNTH. Like
# `synth_paper`, it then has no keywords.
_ON_SYNTH = {
    "data.sources": "synth",
    "data.classes": "1,2,3,5,6,7",
    "loss.keyword_weight": "0",
    "train.batch_size": "8",
    "train.epochs": "16",
    "train.validate_every": "2",
}
# Quick mode tries the whole pipeline on small generated data, and needs no download.
_QUICK = {
    "data.sources": "generated",
    "data.generated_count": "100",
    "model.hidden_size": "16",
    "model.word_embedding": "16",
    "model.encoder_size": "16",
    "optimizer.text_rate": "0.03",
    "train.batch_size": "16",
    "train.epochs": "8",
    "train.validate_every": "8",
}
_QUICK_EXPERIMENTS = (
    *("stock_paper", "stock_conv_enc", "stock_constant", "stock_rules"),
    *("synth_paper", "synth_near_nbr", "composition"),
)


@dataclasses.dataclass(frozen=True)
class Experiment:
    name: str
    label: str  # in the tables
    config: str
    seeds: int = 5
    overrides: Mapping[str, str] = dataclasses.field(default_factory=dict)


def _baselines(data: str, overrides: Mapping[str, str]) -> list[Experiment]:
    return [
        Experiment(f"{data}_{name}", label, name, 1 if name in _UNSEEDED else 5, overrides)
        for name, label in BASELINES.items()
    ]


EXPERIMENTS = (
    Experiment("stock_paper", "TRUCE", "stock_paper"),
    Experiment("stock", "TRUCE, more modules", "stock"),
    Experiment("stock_fast", "TRUCE, more modules, quoting", "stock_fast"),
    Experiment("stock_steps", "TRUCE, two steps", "stock_steps"),
    *_baselines("stock", {}),
    *(
        Experiment(
            f"rich_{name}",
            f"{label}, more views",
            "rich_enc",
            overrides={"model.kind": name.removesuffix("_enc")},
        )
        for name, label in NEURAL.items()
    ),
    Experiment("truce_d", "TRUCE-D", "truce_d"),
    Experiment("no_inference", "No inference network", "no_inference"),
    Experiment("no_keywords_paper", "No keyword labels", "no_keywords_paper"),
    Experiment("no_keywords", "No keyword labels, with remedies", "no_keywords"),
    Experiment("synth_paper", "TRUCE", "synth_paper"),
    *_baselines("synth", _ON_SYNTH),
    Experiment("synth", "TRUCE, more modules", "synth"),
    Experiment("composition", "Split decoder", "composition"),
    Experiment("composition_paper", "The paper's decoder", "composition_paper"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class PlannedRun:
    experiment: Experiment
    seed: int
    quick: bool
    workdir: Path

    @property
    def name(self) -> str:
        return f"{self.experiment.name}/seed_{self.seed}"

    def config(self) -> ConfigDict:
        overrides = {**self.experiment.overrides, **(_QUICK if self.quick else {})}
        return configs.load_config(self.experiment.config, overrides | {"seed": str(self.seed)})

    def is_done(self) -> bool:
        """Whether it has ended, under the config that it has now."""
        if not (self.workdir / DONE).exists():
            return False
        stored = configs.with_defaults(WorkDirectory(self.workdir).config(), self.workdir)
        return not configs.differences(stored, self.config())

    def read(self, name: str) -> dict[str, Any]:
        try:
            return json.loads((self.workdir / name).read_bytes())
        except (ValueError, FileNotFoundError) as error:
            raise InputError(
                f"{self.workdir / name} is missing or damaged. Delete {self.workdir / DONE} and "
                "run again: the run is then evaluated afresh."
            ) from error


def all_runs(output: Path, *, quick: bool) -> list[PlannedRun]:
    """Every first seed comes before any second one, so that the tables fill early."""
    runs = [
        PlannedRun(
            experiment=each, seed=seed, quick=quick, workdir=output / each.name / f"seed_{seed}"
        )
        for each in EXPERIMENTS
        if not quick or each.name in _QUICK_EXPERIMENTS
        for seed in range(FIRST_SEED, FIRST_SEED + (1 if quick else each.seeds))
    ]
    return sorted(runs, key=lambda run: run.seed)


def select(runs: Sequence[PlannedRun], patterns: Sequence[str]) -> list[PlannedRun]:
    """The runs that a pattern such as `synth_*` or `*/seed_200` names; all, without any."""

    def matches(run: PlannedRun, pattern: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for name in (run.name, run.experiment.name))

    for pattern in patterns:
        if not any(matches(run, pattern) for run in runs):
            raise InputError(f"--only={pattern} names no run. --list shows their names.")
    return [run for run in runs if not patterns or any(matches(run, each) for each in patterns)]
