"""What `truce-narrate --metric` does with its flags."""

from pathlib import Path
from typing import Any

import numpy as np
from absl import flags, logging

from narrative.errors import InputError
from narrative.mining.routine import is_saved_routine
from narrative.reading import Series, inspect_series, read_series
from narrative.telling import formats
from truce_jax.cache import enable_compilation_cache
from truce_jax.cli import common, reading_flags
from truce_jax.reports.story_page import page

FLAGS = flags.FLAGS
_FOR_LOGS = {
    "save_routine": "A metric's routine is its own values: pass the older file as --history.",
    "subject_column": "Name the column that tells series apart with --name_column.",
    "label_column": "Pick a series with --column.",
    "pronouns": "Name the metric with --name.",
    **dict.fromkeys(("domain", "write_domain", "preset"), "Drop it."),
    **dict.fromkeys(("end_column", "duration_column", "duration_unit"), "Drop it."),
}


def tell(path: str, heading: str | None) -> bool:
    """Writes the result, and says whether any period told is unusual."""
    for name, way_out in _FOR_LOGS.items():
        if FLAGS[name].value is not None:
            raise InputError(f"--{name} is for logs of events, not for --metric. {way_out}")
    if FLAGS.format == "dot":
        raise InputError("A metric comes as text, json, markdown or html. Change --format.")
    series = _read(path)
    if FLAGS.inspect:
        common.emit(formats.json_lines(map(inspect_series, series)), FLAGS.output)
        return False
    history = _read(FLAGS.history) if FLAGS.history else None

    # Imported here, so that a log, --inspect and a refused file do not wait for JAX.
    from truce_jax.captioning import metrics
    from truce_jax.reports.story_curves import metric_panels

    logging.set_verbosity(logging.FATAL)  # JAX logs what a user has no use for.
    enable_compilation_cache()
    options = _options("period", "day_start", "subject")
    if FLAGS.rules:
        rules = metrics.metric_rules(series, **options)
        common.emit(formats.rules_as(FLAGS.format, rules), FLAGS.output)
        return False
    options |= _options("day", "most_unusual", "threshold", "earlier_only", "lang", "name")
    stories: list[Any] = metrics.narrate_metrics(series, history, heading=heading, **options)
    if FLAGS.format == "html":
        title = Path(series[0].source).name
        common.emit(page(metric_panels(stories, FLAGS.lang), title, FLAGS.lang), FLAGS.output)
    else:
        common.emit(formats.stories_as(FLAGS.format, stories), FLAGS.output)
    return any(story.unusual for story in stories)


def _options(*names: str) -> dict[str, Any]:
    return {name: FLAGS[name].value for name in names}


def _read(path: str) -> list[Series]:
    if is_saved_routine(path):
        raise InputError(
            f"{path} is the saved routine of a log. Give a file of the metric's values."
        )
    found = read_series(path, **reading_flags.series_options())
    for warning in dict.fromkeys(warning for series in found for warning in series.warnings):
        common.warn(warning)
    empty = [series.name for series in found if np.isnan(series.values).all()]
    if 0 < len(empty) < len(found):
        common.warn(f"{len(empty)} of the series, such as {empty[0]!r}, hold no value to tell.")
    return found
