"""How `truce-narrate` reads several files at once, and keeps watch on them with `--state`."""

from typing import Any

from absl import flags

from narrative.data.log import EventLog
from narrative.reading.readers import holds_metrics, together
from narrative.showing.results import Results
from truce_jax.cli import common, shared_flags

FLAGS = flags.FLAGS


def read(paths: list[Any]) -> EventLog | list[Any]:
    def is_numeric(path: Any) -> bool:
        whole = len(paths) > 1 and isinstance(
            path, str
        )  # A watch passes the ends of logs as bytes.
        return FLAGS.metric or (whole and holds_metrics(path, **shared_flags.for_any_file()))

    return together(paths, is_numeric, shared_flags.read_series, shared_flags.read_log)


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
