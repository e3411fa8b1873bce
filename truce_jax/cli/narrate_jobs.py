"""The jobs of `truce-narrate` that tell no story: it inspects a file, or mines it, and stops."""

from collections.abc import Mapping, Sequence
from typing import Any

from absl import flags

import narrative
from narrative.data.calendar import PeriodKind
from narrative.domains import starter_domain
from narrative.mining import Rule
from narrative.options import Options
from narrative.reading import inspect_log, inspect_series
from narrative.reading.masking import as_read
from narrative.showing.markup import json_lines
from narrative.showing.rules import rules_as
from narrative.telling.path import topic_of, warnings_of
from truce_jax.cli import common

FLAGS = flags.FLAGS
# Each job, with the options that bear on it.
JOBS = {
    "inspect": (),
    "rules": ("subject", "preset", "period", "day_start", "aggregate"),
    "save_routine": (),
    "write_domain": (),
}


def run(job: str, data: Any, options: Options) -> None:
    unused = [name for name in options.given() if name not in (*JOBS[job], "heading")]
    for name in unused:
        common.warn(f"--{name} has no effect on --{job}.")
    for warning in warnings_of(data):
        common.warn(warning)
    if job == "inspect":
        readings = map(inspect_series, data) if FLAGS.metric else [inspect_log(data)]
        common.emit(json_lines(readings), FLAGS.output)
    elif job == "rules":
        common.emit(rules_as(FLAGS.format, _rules(data, options), warnings_of(data)), FLAGS.output)
    elif job == "save_routine":
        narrative.mine(data).save(FLAGS.save_routine, most=common.permissions(FLAGS.save_routine))
    else:
        starter = starter_domain(data.label_names, columns=tuple(data.attributes))
        common.emit(starter, FLAGS.write_domain)


def _rules(data: Any, options: Options) -> Mapping[str | None, Sequence[Rule]]:
    if FLAGS.metric:
        metrics: Any = topic_of(data, None, options)
        return dict(metrics.rules())
    routine = data if isinstance(data, narrative.Routine) else narrative.mine(data)
    subjects: list[str | None] = [name or None for name in routine.timeline.subjects]
    if options.subject is not None:
        subjects = [as_read(options.subject, routine.timeline.subjects)]
    elif options.period == PeriodKind.CASE or (routine.of_cases and options.period is None):
        subjects = [None]
    return {name: routine.rules(subject=name, preset=options.preset) for name in subjects}
