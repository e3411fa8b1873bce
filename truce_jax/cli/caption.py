"""Tells the story of each series in a file, with the points that show it.

  truce-caption prices.csv
  truce-caption prices.csv --column=Brent --lang=fr --format=html --output=brent.html
  truce-caption gdp.csv --compare
  truce-caption cpu.csv --axis=0,100 --unit=% --window=day --detail=brief

FILE is a table of numbers, with or without times, or - for standard input.
"""

import contextlib
from pathlib import Path
from typing import NoReturn

import numpy as np
from absl import flags, logging

import truce_jax
from narrative.errors import InputError
from narrative.reading import Series
from narrative.showing.results import Results
from truce_jax.cache import enable_compilation_cache
from truce_jax.cli import common, shared_flags
from truce_jax.series.scaling import Axis, checked_axis

FLAGS = flags.FLAGS
flags.DEFINE_string("workdir", None, "Use the model trained here, in place of the bundled one.")
flags.DEFINE_multi_string("extension", [], common.EXTENSION)
flags.DEFINE_string(
    "axis",
    None,
    "The chart's range as LO,HI, against which a small move is flat. By default each series or "
    "window fills its own chart.",
)
flags.DEFINE_integer("top", None, "List up to this many captions under each story.")
flags.DEFINE_string(
    "window",
    None,
    "Describe on its own each stretch of this many points, or each day, week, month, quarter or "
    "year.",
)
flags.DEFINE_enum(
    "detail", "normal", ["brief", "normal", "full"], "One sentence, a paragraph, or a fuller story."
)
flags.DEFINE_bool("compare", False, "Write one short text that compares all the series.")
flags.DEFINE_string("unit", None, "The values' unit, in place of the header's: kWh, $, %.")
shared_flags.define(logs=False)
flags.adopt_module_key_flags(shared_flags)


def main(argv: list[str]) -> None:
    if len(argv) != 2:
        raise InputError("Give one file to caption, as in: truce-caption prices.csv. See --help.")
    if FLAGS.extension and not FLAGS.workdir:
        raise InputError(
            "The bundled model knows no --extension. Give a --workdir trained with it."
        )
    common.refuse_overwriting([argv[1]], [FLAGS.output])
    axis = checked_axis(None if FLAGS.axis is None else FLAGS.axis.split(","))
    for name in ("window", "axis", "detail", "top") if FLAGS.compare else ():
        if FLAGS[name].value != FLAGS[name].default:
            raise InputError(f"--{name} does not apply to a comparison. Leave it or --compare out.")
    found = shared_flags.read_series(argv[1])
    if FLAGS.inspect:
        shared_flags.inspect(found)
    else:
        _caption(found, axis)


def _caption(found: list[Series], axis: Axis | None) -> None:
    if FLAGS.name is not None and len(found) > 1:
        raise InputError(f"--name cannot serve {len(found)} series. Pick one with --column.")
    logging.set_verbosity(logging.FATAL)  # Orbax and JAX log what a user has no use for.
    enable_compilation_cache()
    captioner, title = truce_jax.Captioner.load(FLAGS.workdir), Path(found[0].source).name
    several = sum(not np.isnan(series.values).all() for series in found) > 1
    comparisons = []
    # A page of several series opens with their comparison, so that its first screen is an answer.
    if FLAGS.compare or (FLAGS.format == "html" and several and FLAGS.window is None):
        wording = shared_flags.values("unit", "lang")
        comparisons = [truce_jax.compare(found, model=captioner.story, **wording)]
        if FLAGS.format != "html":
            shared_flags.show(Results(comparisons), title=title)
            return
    window = FLAGS.window
    with contextlib.suppress(TypeError, ValueError):
        window = int(window)
    options = shared_flags.values("name", "top", "lang", "detail", "unit")
    descriptions = captioner.caption(found, axis=axis, window=window, **options)
    shared_flags.show(Results(descriptions, lang=FLAGS.lang), title=title, opening=comparisons)


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
