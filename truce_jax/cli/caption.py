"""Says what is true of each series in a file, with the points that show it.

  truce-caption prices.csv
  truce-caption prices.csv --column=Brent --lang=fr --format=html --output=brent.html
  truce-caption cpu.csv --axis=0,100 --window=288 --format=json

FILE is a table of numbers, with or without times, or - for standard input.
"""

from pathlib import Path
from typing import NoReturn

from absl import flags, logging

from narrative.errors import InputError
from narrative.reading import Series, inspect_series, read_series
from narrative.realization import LANGUAGES
from narrative.telling.formats import json_lines
from truce_jax.cache import enable_compilation_cache
from truce_jax.cli import common, reading_flags
from truce_jax.series.scaling import Axis, checked_axis

FLAGS = flags.FLAGS
flags.DEFINE_string("workdir", None, "Use the model trained here, in place of the bundled one.")
flags.DEFINE_string(
    "axis",
    None,
    "The chart's range as LO,HI, against which a small move is flat. By default each series or "
    "window fills its own chart.",
)
flags.DEFINE_integer("top", 3, "The most captions for each series.")
flags.DEFINE_integer("window", None, "Describe each stretch of this many points on its own.")
flags.DEFINE_string("name", None, "What to call the series, if there is only one.")
flags.DEFINE_enum("lang", "en", list(LANGUAGES), "The language of the text.")
flags.DEFINE_enum("format", "text", ["text", "json", "markdown", "html"], "The output's format.")
flags.DEFINE_string("output", None, "Write to this file in place of standard output.")
flags.DEFINE_bool("inspect", False, "Print how FILE was read, as JSON, and stop.")
reading_flags.define_flags(logs=False)
flags.adopt_module_key_flags(reading_flags)


def main(argv: list[str]) -> None:
    if len(argv) != 2:
        raise InputError("Give one file to caption, as in: truce-caption prices.csv. See --help.")
    path, output = Path(argv[1]), Path(FLAGS.output or "")
    if output.is_file() and path.exists() and output.samefile(path):
        raise InputError(f"{output} is the input, and would be overwritten. Name another file.")
    axis = checked_axis(None if FLAGS.axis is None else FLAGS.axis.split(","))
    found = read_series(argv[1], **reading_flags.series_options())
    for warning in dict.fromkeys(warning for series in found for warning in series.warnings):
        common.warn(warning)
    if FLAGS.inspect:
        common.emit(json_lines(inspect_series(series) for series in found), FLAGS.output)
    else:
        common.emit(_captioned(found, axis), FLAGS.output)


def _captioned(found: list[Series], axis: Axis | None) -> str:
    # Imported here, so that --inspect, --help and a refused file do not wait for JAX.
    from truce_jax.captioning.captioner import Captioner
    from truce_jax.reports.caption_formats import descriptions_as

    if FLAGS.name is not None and len(found) > 1:
        raise InputError(f"--name cannot serve {len(found)} series. Pick one with --column.")
    if axis is not None:
        for series in found:
            if (series.values < axis[0]).any() or (series.values > axis[1]).any():
                common.warn(f"{series.name!r} goes beyond --axis, which is widened to hold it.")
    logging.set_verbosity(logging.FATAL)  # Orbax and JAX log what a user has no use for.
    enable_compilation_cache()
    descriptions = Captioner.load(FLAGS.workdir).caption(
        found, name=FLAGS.name, axis=axis, top=FLAGS.top, window=FLAGS.window, lang=FLAGS.lang
    )
    return descriptions_as(FLAGS.format, descriptions, title=Path(found[0].source).name)


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
