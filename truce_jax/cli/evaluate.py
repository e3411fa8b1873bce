"""Scores captions by overlap with references, and by whether they are true.

truce-eval --workdir=DIR [--split=validation|test]    a run, a checkpoint or a folder of runs
           [--checkpoint=best|latest|all|STEP]        `all` also plots the scores over the steps
truce-eval --predictions=FILE [--data=NAME]           any system's captions
truce-eval analyse --workdir=DIR                      the paper's analyses and figures
truce-eval words --data=NAME|FILE                     frequent words, to choose keywords from
truce-eval calibration --data=NAME|FILE               the judge's verdicts on human captions
truce-eval sheets KIND FILE... --study=DIR            blind sheets for people to rate; KIND is
                                                      correctness, coverage or narratives
truce-eval ratings --study=DIR                        scores from the returned sheets
"""

import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from absl import flags, logging

from narrative.errors import InputError
from truce_jax.cache import enable_compilation_cache
from truce_jax.cli import common

if TYPE_CHECKING:
    from truce_jax.data.corpus import Example
    from truce_jax.evaluation.comparison import Scored, Seeds

SOME_LEFT_OUT = 1

flags.DEFINE_multi_string("workdir", [], "A run, a checkpoint or a folder of runs. Repeatable.")
flags.DEFINE_enum(
    "split",
    None,
    ["train", "validation", "test"],
    "The default is test, and train for `words` and `calibration`.",
)
flags.DEFINE_string("checkpoint", "best", "Which of a run's: best, latest, all, or a step.")
flags.DEFINE_multi_string("extension", [], common.EXTENSION)
flags.DEFINE_multi_string("predictions", [], "JSON Lines with `id`, `series` and `caption`.")
flags.DEFINE_string("data", None, "A config's name or file, or your own training file.")
flags.DEFINE_string(
    "axis", "0,100", "For files without --data: the plots' range LO,HI, or `own` for each series'."
)
flags.DEFINE_list("extras", [], "More metrics, which need downloads: meteor, bertscore.")
flags.DEFINE_string("bertscore_model", "roberta-large", "Or roberta-base, or a folder with either.")
flags.DEFINE_enum("format", "text", ["text", "json"], "A Markdown table, or JSON Lines.")
flags.DEFINE_integer("top", 30, "How many words `words` lists.", lower_bound=1)
flags.DEFINE_string("study", None, "The folder of a study's sheets and key.")
flags.DEFINE_integer("raters", None, "People for each item. The default is the paper's.")
flags.DEFINE_integer("seed", 0, "For the order of a study's items.")
FLAGS = flags.FLAGS

# Each command imports what it needs, so that --help is quick and a file is scored without JAX.


def _score() -> int:
    from truce_jax.evaluation import comparison, scoring, tables

    if not FLAGS.workdir and not FLAGS.predictions:
        raise InputError("Give --workdir=DIR or --predictions=FILE. truce-eval --help says more.")
    if not FLAGS.predictions and (FLAGS.data or FLAGS["axis"].present):
        raise InputError("--data and --axis are for --predictions. A run has its own data.")
    if FLAGS.predictions and not FLAGS.data and (FLAGS.extras or FLAGS.split):
        raise InputError("With --predictions, --extras and --split need a data set: give --data.")
    extras = scoring.Extras(FLAGS.extras, bertscore_model=FLAGS.bertscore_model)
    files = [_score_file(name, extras) for name in FLAGS.predictions]
    scores, failures = _score_runs(extras) if FLAGS.workdir else ([], {})
    left_out = list(failures)
    for message in left_out if files or scores else left_out[:-1]:
        common.warn(message)
    if not files and not scores:
        raise [*failures.values()][-1]
    grouped = comparison.grouped(files + scores)
    if FLAGS.checkpoint == "all" or len(scores) > len({one.name for one in scores}):
        grouped = {
            title: [at for seeds in groups for at in seeds.by_step()]
            for title, groups in grouped.items()
        }
    rows = {id(one): row for rows in grouped.values() for row in rows for one in row}
    records = [{"name": one.name, **one.metrics} for one in files]
    records += [_record(one, rows[id(one)], left_out) for one in scores]
    _emit(tables.data_set_tables(grouped), records)
    return SOME_LEFT_OUT if failures else 0


def _score_runs(extras: Any) -> "tuple[list[Scored], dict[str, Exception]]":
    """The scores of each checkpoint that is asked for, and each failure by its warning."""
    from truce_jax.evaluation import comparison, runs
    from truce_jax.storage.workdir import WorkDirectory, find_runs

    scores: dict[object, Scored] = {}  # A checkpoint that is named twice counts once.
    split, failures = FLAGS.split or "test", {}
    for folder, which in list(map(_checkpoint, FLAGS.workdir)):
        own = []
        for name in find_runs(folder):
            directory = WorkDirectory(name)
            kept: list[Any] = directory.checkpoints.steps()[::-1] if which == "all" else [which]
            for checkpoint in kept or ["best"]:  # A baseline has no steps.
                try:
                    candidate = runs.Candidate(name, split, checkpoint)
                    own.append(candidate.scored(extras))
                except Exception as error:  # However one run fails, the others make a table.
                    cause = str(error) if isinstance(error, InputError) else repr(error)
                    failures[f"left out: {cause if name in cause else f'{name}: {cause}'}"] = error
                    continue
                scores.setdefault((directory.path.resolve(), candidate.step), own[-1])
                print(f"Wrote metrics and predictions in {candidate.folder}", file=sys.stderr)
        if which == "all" and any("step" in one.metrics for one in own):
            from truce_jax.reports import paper_figures

            path = WorkDirectory(folder).evaluation_path / split / "steps.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            paper_figures.plot_steps(comparison.grouped(own), path)
            print(f"Wrote {path}", file=sys.stderr)
    return list(scores.values()), failures


def _checkpoint(given: str) -> tuple[str, Any]:
    """The folder, and which of its checkpoints the path or else --checkpoint names."""
    from truce_jax.storage.workdir import split_step

    (folder, step), text = split_step(given), FLAGS.checkpoint
    if text not in ("best", "latest", "all") and not text.isdecimal():
        raise InputError(f"--checkpoint={text}: give best, latest, all, or a step such as 143.")
    which = int(text) if text.isdecimal() else text
    if step is not None and FLAGS["checkpoint"].present and which != step:
        raise InputError(f"{given} is one checkpoint. For --checkpoint={text}, give {folder}.")
    return folder, which if step is None else step


def _record(one: "Scored", row: "Seeds", warnings: list[str]) -> dict[str, Any]:
    from truce_jax.evaluation.tables import COLUMNS

    about = {key: getattr(one, key) for key in ("data", "data_sha256", "seed", "finished")}
    seeds = {"runs": [each.name for each in row], **row.spread(COLUMNS)}
    return {"name": one.name, **one.metrics, **about, "seeds": seeds, "warnings": warnings}


def _score_file(name: str, extras: Any) -> "Scored":
    from truce_jax.data.corpus import fingerprint
    from truce_jax.evaluation import comparison, predictions, scoring

    path = Path(name)
    if FLAGS.data and FLAGS["axis"].present:
        raise InputError("--axis cannot go with --data, whose series are on an axis from 0 to 100.")
    known = _load_split("test") if FLAGS.data else None
    rows = predictions.read_predictions(path, known)
    axis = _axis()
    if known is None and not FLAGS["axis"].present:
        predictions.check_axis(path, rows, axis)
    examples = known or [replace(row, captions=()) for row in rows]
    metrics = scoring.score(examples, [row.captions[0] for row in rows], axis=axis, extras=extras)
    data, checksum = FLAGS.data or f"The series of {name}", fingerprint(examples)
    return comparison.Scored(name=name, metrics=metrics, data=data, data_sha256=checksum)


def _analyse() -> None:
    from truce_jax.evaluation import analyses, runs
    from truce_jax.reports import evaluation_tables, paper_figures

    if len(FLAGS.workdir) != 1 or FLAGS.split == "train" or FLAGS.checkpoint == "all":
        raise InputError(
            "`analyse` needs one --workdir, one checkpoint, and the validation or the test split."
        )
    workdir, which = _checkpoint(FLAGS.workdir[0])
    candidate = runs.Candidate(workdir, FLAGS.split or "test", which)
    results, folder = analyses.analyse(candidate), candidate.folder
    captioned = zip(candidate.examples, candidate.captions(candidate.examples), strict=True)
    shown = [replace(example, captions=(caption,)) for example, caption in captioned]
    paper_figures.plot_samples({"": shown}, folder / "captions.png")
    if "coverage" in results:
        curves = {candidate.config.model.kind: results["coverage"]}
        paper_figures.plot_coverage(curves, folder / "coverage.png")
    if "locates" in results:
        paper_figures.plot_locates(results["locates"], folder / "locates.png")
    print(f"Wrote analyses.json and the figures in {folder}", file=sys.stderr)
    _emit(evaluation_tables.analyses_tables(results), [results])


def _words() -> None:
    from truce_jax.evaluation import tables, words

    captions = [text for example in _load_split("train") for text in example.captions]
    found = words.frequent_words(captions, FLAGS.top)
    records = [{"word": word, "captions": count} for word, count in found]
    _emit(tables.markdown_table(["Word", "Captions"], found), records)
    print(
        "Give each word of a pattern or a place to its module, as in "
        "--config.labels.keywords.increase='increas*, rises'.",
        file=sys.stderr,
    )


def _calibration() -> None:
    from truce_jax.evaluation import scoring
    from truce_jax.reports import evaluation_tables

    groups = scoring.calibration(_load_split("train"))
    records = [{"pattern": name, **found} for name, found in groups.items()]
    _emit(evaluation_tables.calibration_table(groups), records)


def _sheets(*arguments: str) -> None:
    from truce_jax.evaluation import predictions, studies
    from truce_jax.reports import rating_sheets

    if len(arguments) < 2 or arguments[0] not in studies.QUESTIONS:
        kinds = "|".join(studies.QUESTIONS)
        raise InputError(f"Use: truce-eval sheets {kinds} FILE... --study=DIR")
    kind, files = arguments[0], [Path(name) for name in arguments[1:]]
    if kind == "correctness" and not FLAGS["axis"].present:
        for path in files:
            predictions.check_axis(path, predictions.read_predictions(path), _axis())
    study = studies.design(kind, files, raters=FLAGS.raters, seed=FLAGS.seed)
    rating_sheets.write_study(study, _study(), axis=_axis())
    common.emit(
        f"Items: {len(study.items)}. Raters: {len(study.sheets)}. Send each rater one "
        f"pair of .html and .csv files from {_study() / 'sheets'}, and keep key.json from them."
    )


def _ratings() -> None:
    from truce_jax.evaluation import ratings
    from truce_jax.reports import evaluation_tables

    results = ratings.score_study(_study())
    if results["missing"]:
        common.warn(f"{results['missing']} answers are missing. The scores are of the others.")
    _emit(evaluation_tables.ratings_table(results), [results])


# Each command, with the flags that it reads.
_COMMANDS: dict[str, tuple[Any, str]] = {
    "": (_score, "workdir split checkpoint predictions data axis extras bertscore_model format"),
    "analyse": (_analyse, "workdir split checkpoint format"),
    "words": (_words, "data split top format"),
    "calibration": (_calibration, "data split format"),
    "sheets": (_sheets, "study raters seed axis"),
    "ratings": (_ratings, "study format"),
}


def main(argv: list[str]) -> int | None:
    name, *arguments = argv[1:] or [""]
    if name not in _COMMANDS or (arguments and name != "sheets"):
        raise InputError(
            f"{arguments[0] if name in _COMMANDS else name}: this is not a command. Name a run "
            f"with --workdir=DIR. The commands are {', '.join(filter(None, _COMMANDS))}."
        )
    command, used = _COMMANDS[name]
    unused = {flag for _, read in _COMMANDS.values() for flag in read.split()} - set(used.split())
    if given := sorted(flag for flag in unused if FLAGS[flag].present):
        raise InputError(f"--{given[0]} has no use in `{f'truce-eval {name}'.strip()}`. Remove it.")
    logging.set_verbosity(logging.ERROR)  # Orbax and TFDS narrate every file.
    if FLAGS.extension:
        common.warn("The judge learns no added words. What it cannot read counts as untrue.")
    if FLAGS.workdir:
        enable_compilation_cache()
    return command(*arguments)


def _load_split(default: str) -> "tuple[Example, ...]":
    from truce_jax.data.sources import corpus_of
    from truce_jax.storage import configs

    if not FLAGS.data:
        raise InputError("--data is missing. Give stock, synth, a config, or your own file.")
    path = Path(FLAGS.data)
    if FLAGS.data in configs.config_names() or path.suffix == ".py" or path.name == "config.json":
        config = configs.load_config(FLAGS.data)
    elif path.exists():
        config = configs.load_config("stock_paper", {"data.path": FLAGS.data})
    else:
        names = ", ".join(configs.config_names())
        raise InputError(
            f"--data={path}: there is no such file or config. The configs are {names}."
        )
    return getattr(corpus_of(config), FLAGS.split or default)


def _axis() -> tuple[float, float] | None:
    from truce_jax.series.scaling import checked_axis

    if FLAGS.axis == "own":
        return None
    try:
        return checked_axis(FLAGS.axis.split(","))
    except InputError:
        raise InputError(
            f"--axis={FLAGS.axis}: give two rising numbers, as in 0,100, or `own`."
        ) from None


def _study() -> Path:
    if not FLAGS.study:
        raise InputError("--study is missing. Name the folder of the sheets.")
    return Path(FLAGS.study)


def _emit(table: str, records: list[dict[str, Any]]) -> None:
    common.emit(table if FLAGS.format == "text" else "\n".join(map(json.dumps, records)))


def run() -> None:
    common.run_binary(main)


if __name__ == "__main__":
    run()
