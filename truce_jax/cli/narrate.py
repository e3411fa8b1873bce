"""Tells what was unusual in an event log, a server's log or a metric.

  truce-narrate home.csv --domain=adl --day=2024-03-20 --lang=fr
  truce-narrate tickets.csv --overview
  truce-narrate /var/log/syslog --now=now --state=alerts.json
  truce-narrate access.log app.log cpu.csv --incidents
  truce-narrate cpu.csv --metric --incidents --format=html --output=cpu.html

FILE is a table with a time and a label for each event, a log of text lines, or - for standard
input. Several logs are read as one. With --metric, FILE has a time and a value in each row.
With --incidents or --state, logs and files of metrics may be given together.
"""

import dataclasses
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from absl import flags

import narrative
from narrative.claims.findings import Severity, gravity
from narrative.data.calendar import PeriodKind
from narrative.errors import InputError
from narrative.mining.routine import is_saved_routine
from narrative.options import AGGREGATES, Options
from narrative.reading.containers.sources import source_name
from narrative.showing.results import Result
from truce_jax.allocator import reuse_freed_memory
from truce_jax.cli import common, narrate_jobs, narrate_sources, shared_flags

UNUSUAL = 3
_FOR_LOGS = {  # Each has its way out under --metric.
    "save_routine": "A metric's routine is its own values: pass the older file as --history.",
    "subject_column": "Name the column that tells series apart with --name_column.",
    "label_column": "Pick a series with --column.",
    **dict.fromkeys(("write_domain", "end_column", "duration_column", "duration_unit"), "Drop it."),
}
_OF_AN_OPENING = (
    "domain",
    "subject",
    "now",
    "watch",
    "ignore",
    "lang",
    "name",
    "pronouns",
    "heading",
)

FLAGS = flags.FLAGS
flags.DEFINE_bool("metric", False, "FILE holds series of numbers, in place of events.")
flags.DEFINE_bool("overview", False, "Tell the whole log: what is normal, and what has changed.")
flags.DEFINE_bool("incidents", False, "Tell each episode of trouble once, in place of each period.")
flags.DEFINE_string(
    "state",
    None,
    "Tell only the incidents that are new, worse or resolved since the run that wrote this file.",
)
flags.DEFINE_string("domain", None, "Wording and world knowledge: adl, services or a TOML file.")
flags.DEFINE_enum("preset", None, ["paper"], "Count, select and order as the paper does.")
flags.DEFINE_enum(
    "period",
    None,
    list(map(str, PeriodKind)),
    "What one text covers. By default: sleep to sleep if the log has the domain's boundary, "
    "a case if its subjects are cases, and otherwise a day.",
)
flags.DEFINE_float("day_start", None, "The hour at which days and weeks start, from 0 to 23.")
flags.DEFINE_string("day", None, "Tell only the period of this date: YYYY-MM-DD, or 'last'.")
flags.DEFINE_string("subject", None, "Tell only this subject or case.")
flags.DEFINE_integer(
    "most_unusual", None, "Tell only the N periods or incidents that matter most, in that order."
)
flags.DEFINE_float("threshold", None, "Tell every fact whose probability is at most this.")
flags.DEFINE_string("history", None, "Judge against this log or saved routine, in place of FILE.")
flags.DEFINE_bool("earlier_only", False, "Judge each period by the earlier ones alone.")
flags.DEFINE_bool(
    "fail_if_unusual", False, f"Exit with status {UNUSUAL} if anything told is unusual."
)
flags.DEFINE_enum(
    "fail_on",
    None,
    list(map(str, Severity)),
    f"Exit with status {UNUSUAL} at this severity or above.",
)
flags.DEFINE_string(
    "now", None, "The present, as 2024-05-22T10:20 or 'now'. A long silence up to it is an alert."
)
flags.DEFINE_list("watch", [], "Activities or messages that matter, besides the domain's.")
flags.DEFINE_list("ignore", [], "Activities or messages of which nothing is to be told.")
flags.DEFINE_enum(
    "aggregate",
    None,
    AGGREGATES,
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
    reuse_freed_memory()
    paths = argv[1:]
    _check_flags(paths)
    name = source_name(Path(paths[0]).name) if paths[0] != "-" else ""
    title = ", ".join(source_name(Path(one).name) for one in paths[:3] if one != "-")
    title += ", …" * (len(paths) > 3)
    keywords = shared_flags.values(
        *(one.name for one in dataclasses.fields(Options) if one.name in FLAGS)
    )
    keywords["heading"] = name.split(".")[0] or None
    options = Options(**keywords)
    history = _read([FLAGS.history], or_routine=True) if FLAGS.history else None
    if FLAGS.state:
        return UNUSUAL if narrate_sources.watch(paths, history, keywords, title) else 0
    data = _read(paths, or_routine=FLAGS.rules)
    for job in (job for job in narrate_jobs.JOBS if FLAGS[job].value):
        narrate_jobs.run(job, data, options)
        return 0
    tell: Any = narrative.narrate
    if FLAGS.overview or FLAGS.incidents:
        tell = narrative.overview if FLAGS.overview else narrative.incidents
    told = tell(data, history, **keywords)
    is_part = FLAGS.day or FLAGS.most_unusual or FLAGS.preset or len(told) < 2
    opening: Sequence[Result] = ()
    if FLAGS.format == "html" and tell is narrative.narrate and not (is_part or FLAGS.metric):
        opening = narrative.overview(data, **{name: keywords[name] for name in _OF_AN_OPENING})
    shared_flags.show(told, title=title, opening=opening)
    if FLAGS.incidents and not told:  # Standard output stays empty, so that cron mails nothing.
        print("No incident was found.", file=sys.stderr)
    return UNUSUAL if _fails(told) else 0


def _read(paths: list[str], *, or_routine: bool) -> Any:
    for path in filter(is_saved_routine, paths):
        if FLAGS.metric:
            raise InputError(
                f"{path} is the saved routine of a log. Give a file of the metric's values."
            )
        if not or_routine or len(paths) > 1:
            raise InputError(f"{path} is a saved routine, not a log. Pass it as --history={path}.")
        return narrative.Routine.load(path, reveal=FLAGS.reveal)
    if FLAGS.incidents:
        return narrate_sources.read(paths)
    if FLAGS.metric:
        return shared_flags.read_series(paths[0])
    return shared_flags.read_log(paths if len(paths) > 1 else paths[0])


def _fails(told: Sequence[Result]) -> bool:
    if FLAGS.fail_on and any(gravity(one.severity) >= gravity(FLAGS.fail_on) for one in told):
        return True
    return FLAGS.fail_if_unusual and any(one.unusual for one in told)


def _check_flags(paths: list[str]) -> None:
    if not paths:
        raise InputError("Give one file to tell, as in: truce-narrate log.csv. See --help.")
    if FLAGS.state:
        FLAGS["incidents"].value = True
        for name in ("overview", "most_unusual", *narrate_jobs.JOBS):
            if FLAGS[name].value:
                raise InputError(f"--state tells every incident that is news. Drop --{name}.")
    if len(paths) > 1 and FLAGS.metric and not FLAGS.incidents:
        raise InputError(
            "Give one file with --metric, or add --incidents. Earlier values can come as --history."
        )
    for name, way_out in _FOR_LOGS.items() if FLAGS.metric else ():
        if FLAGS[name].value:
            raise InputError(f"--{name} is for logs of events, not for --metric. {way_out}")
    if FLAGS.metric and FLAGS.format == "dot":
        raise InputError("A metric comes as text, json, markdown or html. Change --format.")
    jobs = [job for job in narrate_jobs.JOBS if FLAGS[job].value]
    texts = [text for text in ("overview", "incidents") if FLAGS[text].value]
    for name in ("column", "name_column"):
        if FLAGS[name].value is not None and not FLAGS.metric:
            raise InputError(
                f"--{name} picks a series of numbers. Add --metric, or for a log of events "
                "use --label_column."
            )
    if len(asked := jobs + texts) > 1:
        raise InputError(f"--{asked[0]} and --{asked[1]} are separate jobs. Run one at a time.")
    if texts and (FLAGS.preset or FLAGS.format == "dot"):
        raise InputError(f"--preset and --format=dot are for single periods. Drop --{texts[0]}.")
    if FLAGS.preset and FLAGS.fail_on:
        raise InputError("The paper's preset raises no alerts. Drop it, or use --fail_if_unusual.")
    for name in ("history", "fail_on", "fail_if_unusual") if jobs else ():
        if FLAGS[name].value:
            raise InputError(f"--{jobs[0]} works on FILE alone, and judges nothing. Drop --{name}.")
    if FLAGS.rules and FLAGS.format not in ("text", "json", "markdown"):
        raise InputError("The rules come as text, json or markdown. Change --format.")
    if [*paths, FLAGS.history].count("-") > 1:
        raise InputError("Only one of FILE and --history can be standard input.")
    if FLAGS.write_domain and Path(FLAGS.write_domain).is_file():
        raise InputError(
            f"{FLAGS.write_domain} exists, and may hold your edits. Name another file."
        )
    outputs = [FLAGS.output, FLAGS.save_routine, FLAGS.write_domain, FLAGS.state]
    common.refuse_overwriting([*paths, FLAGS.history, FLAGS.domain], outputs)


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
