"""Prints the public interface of the packages on the path, as a sorted list of facts.

`version_1/interface.txt` is what this printed at release 1cbe69c. Never make that file again.
"""

import contextlib
import dataclasses
import datetime
import importlib
import inspect
import io
import json
import math
import pkgutil
import sys
import tempfile
from pathlib import Path

from absl import flags

BINARIES = [f"truce_jax.cli.{name}" for name in ("train", "evaluate", "caption", "narrate")]
LAUNCHERS = """benchmark bundle caption_quality cross_validate flow_counts planted_anomalies
    planted_changes reproduce simulate_household"""
# What the manual shows beside the exports of the two packages.
SHOWN = {
    "narrative.domains": "load_domain starter_domain",
    "narrative.errors": "InputError",
    "narrative.examples": "SIMULATED_HOUSEHOLD",
    "narrative.knowledge": "Knowledge",
    "narrative.microplanning": "",
    "narrative.mining": "Rule",
    "narrative.network": "interpret",
    "narrative.noticing": "",
    "narrative.paper_planning": "PaperPlanner",
    "narrative.periods": "",
    "narrative.plan": "Plan Fact",
    "narrative.planning": "",
    "narrative.reading": "Series read_log read_series inspect_log inspect_series",
    "narrative.reading.conventions": "",
    "narrative.realization": "get_language Clause",
    "narrative.selection": "",
    "narrative.structuring": "structure",
    "narrative.thread": "",
    "truce_jax.allocator": "reuse_freed_memory",
    "truce_jax.captioning.bulk_kernel": "",
    "truce_jax.data.builders": "TruceStock TruceSynth",
    "truce_jax.data.claims": "CLAIMS",
    "truce_jax.data.prefix_tree": "",
    "truce_jax.data.shapes": "",
    "truce_jax.evaluation.checks": "",
    "truce_jax.evaluation.claims": "",
    "truce_jax.evaluation.judge": "judge",
    "truce_jax.model.baselines": "EncoderDecoder",
    "truce_jax.model.decoder": "Decoder",
    "truce_jax.model.encoders": "",
    "truce_jax.model.inference": "InferenceNetwork",
    "truce_jax.model.kernel": "pattern locate combine score log_prior",
    "truce_jax.model.modules": "ProgramEmbedding",
    "truce_jax.model.objectives": "marginal elbo posterior_diversity keyword_loss",
    "truce_jax.model.truce": "Truce",
    "truce_jax.model.views": "VIEWS MODULE_TYPES",
    "truce_jax.training.consensus": "",
    "truce_jax.training.step": "loss",
}


def signature(name, function):
    parameters = list(inspect.signature(function).parameters.values())
    if name.endswith((".read_log", ".read_series")):  # Their keywords are the fields of Options.
        options = importlib.import_module("narrative.reading.values.options").Options
        parameters += inspect.signature(options).parameters.values()
    for place, one in enumerate(parameters):
        if one.name.startswith("_") or one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            continue
        if one.kind is not one.KEYWORD_ONLY:
            yield f"position {name} {place} {one.name}"
        yield f"argument {name} {one.name}"
        if one.default is one.empty:
            yield f"required {name} {one.name}"
        elif isinstance(one.default, int | float | str | None):
            yield f"default {name} {one.name} {one.default!r}"


def names():
    exported = {p: " ".join(importlib.import_module(p).__all__) for p in ("narrative", "truce_jax")}
    for module, listed in (SHOWN | exported).items():
        yield f"module {module}"
        loaded = importlib.import_module(module)
        for name in listed.split():
            thing, full = getattr(loaded, name), f"{module}.{name}"
            yield f"name {full}"
            if not inspect.isclass(thing):
                yield from signature(full, thing) if callable(thing) else ()
                continue
            fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
            ours = [c for c in thing.__mro__ if c.__module__.startswith(("narrative", "truce_jax"))]
            for member in {*(field.name for field in fields), *(n for c in ours for n in vars(c))}:
                if not member.startswith("_"):
                    yield f"name {full}.{member}"
                    if callable(method := getattr(thing, member, None)):
                        yield from signature(f"{full}.{member}", method)


@contextlib.contextmanager
def binary(name):
    """A binary's module, with flags that are forgotten afterwards, since binaries share names."""
    before = set(flags.FLAGS)
    module = importlib.import_module(name)
    own = set(flags.FLAGS) - before
    yield module, own
    flags.FLAGS.remove_flag_values(own)
    del sys.modules[name]


def flag_facts():
    for name in [*BINARIES, *(f"launch.{one}" for one in LAUNCHERS.split())]:
        with binary(name) as (_, own):
            yield f"module {name}"
            for flag in (flags.FLAGS[one] for one in own):
                yield f"flag {name} {flag.name}"
                for value in getattr(flag.parser, "enum_values", ()):
                    yield f"choice {name} {flag.name} {value}"


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, path)


def configs():
    package = importlib.import_module("truce_jax.configs")
    for name in (one.name for one in pkgutil.iter_modules(package.__path__) if one.name != "base"):
        yield f"config {name}"
        config = importlib.import_module(f"truce_jax.configs.{name}").get_config()
        yield from keys(config.to_dict(), "setting config")


def outputs(folder):
    from narrative.examples import SIMULATED_HOUSEHOLD

    metric, start = folder / "metric.csv", datetime.datetime(2024, 1, 1)
    values = {n: 50 + 20 * math.sin(n * math.pi / 12) + math.sin(n * n) for n in range(24 * 40)}
    values |= {300: 400} | {n: 150 + n % 3 for n in range(606, 618)}
    rows = (f"{start + datetime.timedelta(hours=n)},{v:.2f}\n" for n, v in values.items())
    metric.write_text("time,load\n" + "".join(row for n, row in enumerate(rows) if n // 10 != 80))
    log, result = str(SIMULATED_HOUSEHOLD), folder / "result"
    for name, runs in {
        "caption": {"series": [metric], "inspect": [metric, "--inspect"]},
        "narrate": {
            "log": [log, "--domain=adl"],
            "rules": [log, "--rules"],
            "inspect": [log, "--inspect"],
            "metric": [metric, "--metric"],
        },
    }.items():
        with binary(f"truce_jax.cli.{name}") as (module, _):
            for job, arguments in runs.items():
                flags.FLAGS.unparse_flags()
                line = [name, *map(str, arguments), "--format=json", f"--output={result}"]
                module.main(flags.FLAGS(line))
                lines = map(json.loads, result.read_text(encoding="utf-8").splitlines())
                yield from keys(list(lines), f"key {name} {job}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stderr(io.StringIO()):
        facts = {*names(), *flag_facts(), *configs(), *outputs(Path(scratch))}
    print(*sorted(facts), sep="\n")
