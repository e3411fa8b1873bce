"""Tells what was unusual in an event log or a metric, period by period.

  truce-narrate home.csv --domain=adl --day=2024-03-20 --lang=fr
  truce-narrate tickets.csv --most_unusual=5 --format=json
  truce-narrate today.csv --history=routine.json --fail_if_unusual
  truce-narrate cpu.csv --metric --format=html --output=cpu.html

FILE is a table with a time and a label for each event, or - for standard input. With --metric, it
has a time and a value in each row.
"""

from pathlib import Path
from typing import NoReturn

from absl import flags

import narrative
from narrative.domains import load_domain, starter_domain
from narrative.errors import InputError
from narrative.files import one_line, write_atomically
from narrative.mining.routine import is_saved_routine
from narrative.plan import PeriodKind, Severity
from narrative.reading import inspect_log
from narrative.telling import formats
from truce_jax.cli import common, narrate_metric, shared_flags
from truce_jax.reports.story_page import page
from truce_jax.reports.story_timelines import log_panels

UNUSUAL = 3

FLAGS = flags.FLAGS
flags.DEFINE_bool("metric", False, "FILE holds series of numbers, in place of events.")
flags.DEFINE_bool("overview", False, "Tell the whole log: what is normal, and what has changed.")
flags.DEFINE_bool("incidents", False, "Tell each episode of trouble once, in place of each period.")
flags.DEFINE_string("domain", None, "Wording and world knowledge: adl, services or a TOML file.")
flags.DEFINE_enum("preset", None, ["paper"], "Count, select and order as the paper does.")
flags.DEFINE_enum(
    "period",
    None,
    [kind.value for kind in PeriodKind],
    "What one text covers. By default: sleep to sleep if the log has the domain's boundary, "
    "a case if its subjects are cases, and otherwise a day.",
)
flags.DEFINE_float("day_start", None, "The hour at which days and weeks start, from 0 to 23.")
flags.DEFINE_string("day", None, "Tell only the period of this date: YYYY-MM-DD, or 'last'.")
flags.DEFINE_string("subject", None, "Tell only this subject or case.")
flags.DEFINE_integer(
    "most_unusual", None, "Tell only the N most surprising periods, in that order."
)
flags.DEFINE_float("threshold", None, "Tell every fact whose probability is at most this.")
flags.DEFINE_string("history", None, "Judge against this log or saved routine, in place of FILE.")
flags.DEFINE_bool("earlier_only", False, "Judge each period by the earlier ones alone.")
flags.DEFINE_bool(
    "fail_if_unusual", False, f"Exit with status {UNUSUAL} if anything told is unusual."
)
flags.DEFINE_enum(
    "fail_on", None, list(map(str, Severity)), f"Exit with status {UNUSUAL} at this severity or above."
)
flags.DEFINE_string(
    "now", None, "The present, as 2024-05-22T10:20 or 'now'. A long silence up to it is an alert."
)
flags.DEFINE_list("watch", [], "Activities or messages that matter, besides the domain's.")
flags.DEFINE_list("ignore", [], "Activities or messages of which nothing is to be told.")
flags.DEFINE_enum(
    "aggregate",
    None,
    ["sum", "mean", "rate"],
    "With --metric: add up a period's values, average them, or read them as a running counter.",
)
flags.DEFINE_string("pronouns", None, "The subject's pronouns: they, she, he or it.")
flags.DEFINE_integer("seed", 0, "Varies the wording, and no fact.")
flags.DEFINE_bool("rules", False, "Print the mined rules as a table, and stop.")
flags.DEFINE_string("save_routine", None, "Save FILE's routine here, for --history, and stop.")
flags.DEFINE_string(
    "write_domain", None, "Write a starter domain file for FILE's labels, and stop."
)
shared_flags.define(logs=True, more_formats=["dot"])
flags.adopt_module_key_flags(shared_flags)


def main(argv: list[str]) -> int:
    if len(argv) != 2:
        raise InputError("Give one file to tell, as in: truce-narrate log.csv. See --help.")
    path = argv[1]
    _check_flags(path)
    heading = (one_line(Path(path).name).split(".")[0] or None) if path != "-" else None
    if FLAGS.metric:
        return UNUSUAL if narrate_metric.tell(path, heading) and FLAGS.fail_if_unusual else 0
    if FLAGS.rules and is_saved_routine(path):
        _print_rules(narrative.Routine.load(path))
        return 0
    log = _read(path)
    if FLAGS.inspect:
        common.emit(formats.json_lines([inspect_log(log)]), FLAGS.output)
    elif FLAGS.rules:
        _print_rules(narrative.mine(log))
    elif FLAGS.save_routine:
        narrative.mine(log).save(FLAGS.save_routine)
    elif FLAGS.write_domain:
        starter = starter_domain(log.label_names, columns=tuple(log.attributes))
        write_atomically(FLAGS.write_domain, starter)
    elif _tell(log, heading) and FLAGS.fail_if_unusual:
        return UNUSUAL
    return 0


def _tell(log: narrative.EventLog, heading: str | None) -> bool:
    """Writes the stories, and says whether any is unusual."""
    if FLAGS.history and is_saved_routine(FLAGS.history):
        routine = narrative.Routine.load(FLAGS.history)
    elif FLAGS.history:
        routine = narrative.mine(_read(FLAGS.history))
    else:
        routine = narrative.mine(log)
    same_name = (
        *("domain", "preset", "period", "day_start", "day", "subject", "most_unusual"),
        *("threshold", "earlier_only", "lang", "name", "pronouns", "seed", "now", "watch", "ignore"),
    )
    options = shared_flags.values(*same_name)
    stories = narrative.narrate(log, routine, heading=heading, **options)
    if FLAGS.format == "html":
        panels = log_panels(stories, log, routine, load_domain(FLAGS.domain), FLAGS.lang)
        common.emit(page(panels, Path(log.source).name, FLAGS.lang), FLAGS.output)
    else:
        common.emit(formats.stories_as(FLAGS.format, stories), FLAGS.output)
    return any(story.unusual for story in stories)


def _read(path: str) -> narrative.EventLog:
    if is_saved_routine(path):
        raise InputError(f"{path} is a saved routine, not a log. Pass it as --history={path}.")
    return shared_flags.read_log(path)


def _print_rules(routine: narrative.Routine) -> None:
    subjects: list[str | None] = [name or None for name in routine.timeline.subjects]
    if FLAGS.subject is not None:
        subjects = [FLAGS.subject]
    elif FLAGS.period == PeriodKind.CASE or (routine.of_cases and FLAGS.period is None):
        subjects = [None]
    rules = {name: routine.rules(subject=name, preset=FLAGS.preset) for name in subjects}
    common.emit(formats.rules_as(FLAGS.format, rules), FLAGS.output)


def _check_flags(path: str) -> None:
    jobs = [job for job in ("inspect", "rules", "save_routine", "write_domain") if FLAGS[job].value]
    for name in ("column", "name_column"):
        if FLAGS[name].value is not None and not FLAGS.metric:
            raise InputError(
                f"--{name} picks a series of numbers. Add --metric, or for a log of events "
                "use --label_column."
            )
    if len(jobs) > 1:
        raise InputError(f"--{jobs[0]} and --{jobs[1]} are separate jobs. Run one at a time.")
    if jobs and FLAGS.history:
        raise InputError(f"--{jobs[0]} works on FILE alone. Drop --history.")
    if FLAGS.rules and FLAGS.format not in ("text", "json", "markdown"):
        raise InputError("The rules come as text, json or markdown. Change --format.")
    if path == FLAGS.history == "-":
        raise InputError("Only one of FILE and --history can be standard input.")
    if FLAGS.write_domain and Path(FLAGS.write_domain).is_file():
        raise InputError(
            f"{FLAGS.write_domain} exists, and may hold your edits. Name another file."
        )
    outputs = [FLAGS.output, FLAGS.save_routine, FLAGS.write_domain]
    common.refuse_overwriting([path, FLAGS.history, FLAGS.domain], outputs)


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
