"""How `truce-narrate` reads several files at once, and keeps watch on them with `--state`."""

import dataclasses
from pathlib import Path
from typing import Any

from absl import flags

from narrative.data.log import EventLog
from narrative.reading.readers import holds_metrics
from narrative.showing.results import Results
from truce_jax.cli import common, shared_flags

FLAGS = flags.FLAGS


def read(paths: list[Any]) -> EventLog | list[Any]:
    """The logs as one, and then the series of every file of metrics."""
    options = shared_flags.for_any_file()
    numeric = [
        one
        for one in paths
        if FLAGS.metric
        or (len(paths) > 1 and isinstance(one, str) and holds_metrics(one, **options))
    ]
    logs = [one for one in paths if one not in numeric]
    series = [own for one in numeric for own in shared_flags.read_series(one)]
    if len({one.name for one in series}) < len(series):
        series = [
            dataclasses.replace(one, name=f"{Path(one.source).stem}: {one.name}") for one in series
        ]
    if not logs:
        return series
    log = shared_flags.read_log(logs if len(logs) > 1 else logs[0])
    return [log, *series] if series else log


def watch(paths: list[str], history: Any, keywords: dict[str, Any], title: str) -> bool:
    """Shows what has changed since the last run, and says whether that calls for action."""
    from narrative.telling.memory import calls_for_action
    from narrative.telling.watching import watched

    reading = repr(shared_flags.for_logs())
    with watched(paths, FLAGS.state, read, history, reading, **keywords) as told:
        for warning in () if told else told.warnings:  # Standard output holds nothing but news.
            common.warn(warning)
        shared_flags.show(told or Results(lang=told.lang), title=title)
    least = "note" if FLAGS.fail_if_unusual else FLAGS.fail_on or "alert"
    return any(calls_for_action(one, least) for one in told)
