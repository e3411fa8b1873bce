"""Trains a captioning model, or resumes the run in the work directory.

  truce-train --config=NAME|PATH --workdir=DIR [--config.KEY=VALUE ...]

The configs `generated` and `story` need no download. --print_config lists a config's keys.
"""

import json
import os
import sys
import threading

from absl import app, flags, logging

from narrative.errors import InputError
from truce_jax.allocator import reuse_freed_memory
from truce_jax.cache import enable_compilation_cache
from truce_jax.cli import common

_CONFIG = flags.DEFINE_string(
    "config", None, "A config's name, or a .py or .json file. Leave it out to resume --workdir."
)
_WORKDIR = flags.DEFINE_string("workdir", "", "The folder for checkpoints and logs.")
_PRINT_CONFIG = flags.DEFINE_bool("print_config", False, "Print the config as JSON, and stop.")
flags.DEFINE_multi_string("extension", [], common.EXTENSION)
_COORDINATOR = flags.DEFINE_string(
    "coordinator", None, "For several hosts: HOST:PORT, where process 0 listens."
)
_PROCESS_COUNT = flags.DEFINE_integer("process_count", 1, "For several hosts: how many.")
_PROCESS_ID = flags.DEFINE_integer("process_id", 0, "For several hosts: this one's number, from 0.")

_GRACE_SECONDS = 15
_overrides: dict[str, str] = {}


def main(argv: list[str]) -> int:
    if len(argv) > 1:
        raise InputError(f"{argv[1]}: truce-train takes only flags, such as --config=generated.")
    if not _WORKDIR.value and not _PRINT_CONFIG.value:
        raise InputError("--workdir is missing. Name a folder for the checkpoints and logs.")
    reuse_freed_memory()
    logging.set_verbosity(logging.FATAL)  # Orbax logs a traceback for each error that it raises.

    # JAX is imported only now, so that --help is quick.
    from truce_jax.storage import configs
    from truce_jax.storage.workdir import WorkDirectory
    from truce_jax.training import loop, sharding, signals

    enable_compilation_cache()
    if _COORDINATOR.value or _PROCESS_COUNT.value != 1 or _PROCESS_ID.value:
        sharding.join_hosts(_COORDINATOR.value or "", _PROCESS_COUNT.value, _PROCESS_ID.value)
    if _CONFIG.value:
        config = configs.load_config(_CONFIG.value, _overrides)
    elif _WORKDIR.value and (directory := WorkDirectory(_WORKDIR.value)).exists():
        config = configs.override(directory.any_config(), _overrides)
    else:
        raise InputError(
            f"--config is missing. Give a file, or {', '.join(configs.config_names())}."
        )
    if _PRINT_CONFIG.value:
        common.emit(json.dumps(config.to_dict(), indent=2, ensure_ascii=False))
        return 0

    try:
        progress = loop.train(config, _WORKDIR.value)
    except signals.Stopped as stopped:
        print(stopped, file=sys.stderr)
        return stopped.exit_status
    if progress is None:
        common.emit(f"{_WORKDIR.value}: ready. The {config.model.kind} baseline needs no training.")
    elif sharding.is_writer():
        common.emit(
            f"{_WORKDIR.value}: trained for {progress.step} steps in {progress.seconds:.0f} s. "
            f"The best validation {config.train.get('best_by', 'loss')} is "
            f"{progress.best_value:.4f}, at step {progress.best_step}."
        )
    return 0


def _parse_flags(argv: list[str]) -> list[str]:
    """Sets --config.KEY=VALUE aside, so that it may come before --config or after it."""
    others, remaining = [], list(argv)
    while remaining:
        argument = remaining.pop(0)
        if not argument.startswith("--config."):
            others.append(argument)
            continue
        key, equals, value = argument.removeprefix("--config.").partition("=")
        if not equals:
            value = remaining.pop(0) if remaining and not remaining[0].startswith("--") else "true"
        _overrides[key] = value
    return app.parse_flags_with_usage(others)


def run() -> None:
    try:
        common.run_binary(main, _parse_flags)
    except SystemExit as exit_:
        if exit_.code and flags.FLAGS.is_parsed() and _COORDINATOR.value:
            # At exit JAX waits minutes for the other hosts, which may be waiting for this one.
            deadline = threading.Timer(_GRACE_SECONDS, os._exit, [exit_.code])
            deadline.daemon = True
            deadline.start()
        raise


if __name__ == "__main__":
    run()
