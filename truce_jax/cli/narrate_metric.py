"""What `truce-narrate --metric` does with its flags."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from absl import flags

from narrative.errors import InputError
from narrative.mining.routine import is_saved_routine
from narrative.reading import Series, inspect_series
from narrative.showing import formats
from narrative.telling import metrics
from truce_jax.cli import common, shared_flags

FLAGS = flags.FLAGS
_FOR_LOGS = {
    "save_routine": "A metric's routine is its own values: pass the older file as --history.",
    "subject_column": "Name the column that tells series apart with --name_column.",
    "label_column": "Pick a series with --column.",
    "pronouns": "Name the metric with --name.",
    **dict.fromkeys(("domain", "write_domain", "preset"), "Drop it."),
    **dict.fromkeys(("end_column", "duration_column", "duration_unit"), "Drop it."),
    **dict.fromkeys(("watch", "ignore"), "Pick series with --column."),
}


def results(path: str, heading: str | None) -> Sequence[Any] | None:
    """The stories or the incidents; None after `--inspect` or `--rules`, which it prints."""
    for name, way_out in _FOR_LOGS.items():
        if FLAGS[name].value:
            raise InputError(f"--{name} is for logs of events, not for --metric. {way_out}")
    if FLAGS.overview:
        raise InputError(
            "--overview is for logs of events. For a metric, truce-caption FILE tells its whole "
            "course, and --metric --incidents tells all that was unusual in it."
        )
    if FLAGS.format == "dot":
        raise InputError("A metric comes as text, json, markdown or html. Change --format.")
    series = _read(path)
    if FLAGS.inspect:
        common.emit(formats.json_lines(map(inspect_series, series)), FLAGS.output)
        return None
    options = shared_flags.values("day_start", "subject", "aggregate")
    if FLAGS.rules:
        rules = metrics.metric_rules(series, **options)
        common.emit(formats.rules_as(FLAGS.format, rules), FLAGS.output)
        return None
    options |= shared_flags.values("period", "day", "now", "most_unusual", "threshold")
    options |= shared_flags.values("earlier_only", "lang", "name")
    history = _read(FLAGS.history) if FLAGS.history else None
    job = metrics.metric_incidents if FLAGS.incidents else metrics.narrate_metrics
    told = job(series, history, heading=heading, **options)
    if any(fact["label"] == "clock change" for one in told for fact in one.facts):
        common.warn(
            "The clocks seem to change in this file, whose times have no zone. Name the zone with "
            "--timezone, as in --timezone=Europe/Paris."
        )
    return told


def _read(path: str) -> list[Series]:
    if is_saved_routine(path):
        raise InputError(
            f"{path} is the saved routine of a log. Give a file of the metric's values."
        )
    found = shared_flags.read_series(path)
    empty = [series.name for series in found if np.isnan(series.values).all()]
    if 0 < len(empty) < len(found):
        common.warn(f"{len(empty)} of the series, such as {empty[0]!r}, hold no value to tell.")
    return found
