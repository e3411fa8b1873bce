"""What `truce-narrate` does with its flags for a log of events."""

from collections.abc import Sequence
from typing import Any

from absl import flags

import narrative
from narrative.data.calendar import PeriodKind
from narrative.domains import starter_domain
from narrative.errors import InputError
from narrative.files import write_atomically
from narrative.mining.routine import is_saved_routine
from narrative.reading import inspect_log
from narrative.showing import formats
from truce_jax.cli import common, shared_flags

FLAGS = flags.FLAGS
_FOR_ALL = ("domain", "subject", "now", "watch", "ignore", "lang", "name", "pronouns")
_CUTTING = ("period", "day_start")
_FOR_PARTS = ("day", "most_unusual", "threshold", "earlier_only", "seed")


def results(paths: list[str], heading: str | None) -> tuple[Sequence[Any] | None, Sequence[Any]]:
    """What was asked for, or None after a job that writes its own output; and a page's opening."""
    if FLAGS.rules and is_saved_routine(paths[0]):
        _print_rules(narrative.Routine.load(paths[0]))
        return None, ()
    log = _read(paths)
    if FLAGS.inspect:
        common.emit(formats.json_lines([inspect_log(log)]), FLAGS.output)
    elif FLAGS.rules:
        _print_rules(narrative.mine(log))
    elif FLAGS.save_routine:
        narrative.mine(log).save(FLAGS.save_routine)
    elif FLAGS.write_domain:
        starter = starter_domain(log.label_names, columns=tuple(log.attributes))
        write_atomically(FLAGS.write_domain, starter)
    else:
        return _told(log, heading)
    return None, ()


def _told(log: narrative.EventLog, heading: str | None) -> tuple[Sequence[Any], Sequence[Any]]:
    history: Any = None
    if FLAGS.history:
        saved = is_saved_routine(FLAGS.history)
        history = narrative.Routine.load(FLAGS.history) if saved else _read([FLAGS.history])
    whole: dict[str, Any] = shared_flags.values(*_FOR_ALL) | {"heading": heading}
    overview: Any = narrative.overview
    if FLAGS.overview:
        for name in ("day", "most_unusual", "threshold", "earlier_only"):
            if FLAGS[name].value != FLAGS[name].default:
                raise InputError(f"--overview tells the whole log. Drop it, or --{name}.")
        return overview(log, history, **whole, **shared_flags.values(*_CUTTING)), ()
    options = whole | shared_flags.values(*_CUTTING, *_FOR_PARTS)
    if FLAGS.incidents:
        return narrative.incidents(log, history, **options), ()
    stories = narrative.narrate(log, history, preset=FLAGS.preset, **options)
    is_part = FLAGS.day or FLAGS.most_unusual or FLAGS.preset or len(stories) < 2
    return stories, overview(log, **whole) if FLAGS.format == "html" and not is_part else ()


def _read(paths: list[str]) -> narrative.EventLog:
    for path in filter(is_saved_routine, paths):
        raise InputError(f"{path} is a saved routine, not a log. Pass it as --history={path}.")
    return shared_flags.read_log(paths if len(paths) > 1 else paths[0])


def _print_rules(routine: narrative.Routine) -> None:
    subjects: list[str | None] = [name or None for name in routine.timeline.subjects]
    if FLAGS.subject is not None:
        subjects = [FLAGS.subject]
    elif FLAGS.period == PeriodKind.CASE or (routine.of_cases and FLAGS.period is None):
        subjects = [None]
    rules = {name: routine.rules(subject=name, preset=FLAGS.preset) for name in subjects}
    common.emit(formats.rules_as(FLAGS.format, rules), FLAGS.output)
