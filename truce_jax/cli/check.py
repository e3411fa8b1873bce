"""Checks each sentence of a text against the data that it is about.

  truce-check sales.csv --text="Sales doubled between 2019 and 2023."
  truce-check sales.csv --text_file=report.md --format=html --output=check.html
  truce-check sales.csv --claims=claims.json --format=json

DATA is a table of numbers, with or without times, or - for standard input.
The exit status is 3 if anything is contradicted.
"""

import dataclasses
import functools
import sys
from pathlib import Path
from typing import Any, NoReturn

from absl import flags

from narrative.data.series import Series
from narrative.errors import InputError, naming
from narrative.files import decoded
from narrative.reading.containers.sources import reusable, source_name
from narrative.showing.results import Results
from truce_jax.captioning.inputs import as_series
from truce_jax.checking.checker import Data, are_of_reports, check_data
from truce_jax.checking.exchange import claims_in
from truce_jax.checking.words.prose import MOST_CHARACTERS, check_length
from truce_jax.cli import common, shared_flags

CONTRADICTED = 3
_MOST_BYTES = 4 * MOST_CHARACTERS + 4

FLAGS = flags.FLAGS
flags.DEFINE_string("text", None, "The text to check, in English or French.")
flags.DEFINE_string("text_file", None, "A file of plain text or Markdown; - for standard input.")
flags.DEFINE_string("claims", None, "A file of claims in JSON; - for standard input.")
flags.DEFINE_string(
    "unit", None, "The values' unit or scale, in place of the header's: %, million $."
)
flags.DEFINE_multi_string("extension", [], common.EXTENSION)
shared_flags.define(logs=False, lang=None)
flags.adopt_module_key_flags(shared_flags)


def main(argv: list[str]) -> int:
    if len(argv) != 2:
        raise InputError(
            'Give one file of data, as in: truce-check sales.csv --text="…". See --help.'
        )
    path = FLAGS.claims if FLAGS.text_file is None else FLAGS.text_file
    given = [name for name in ("text", "text_file", "claims") if FLAGS[name].value is not None]
    if len(given) != 1 and not FLAGS.inspect:
        raise InputError("Give exactly one of --text, --text_file and --claims.")
    if path == argv[1] == "-":
        raise InputError("Standard input cannot hold both the data and the text. Name a file.")
    common.refuse_overwriting([argv[1], path], [FLAGS.output])
    if FLAGS.inspect:
        shared_flags.inspect(shared_flags.read_series(argv[1]))
        return 0
    text, warnings = (FLAGS.text, []) if path is None else _read(path)
    with naming(_named(path)):
        check_length(text)
        claims = None if FLAGS.claims is None else claims_in(text)
    source = reusable(argv[1])
    data = Data(source, shared_flags.for_any_file(), functools.partial(_series, source))
    if not (claims and are_of_reports(claims)):  # Its errors are not those of the text.
        data = data._replace(series=data.series().copy)
    with naming(_named(path)):
        options = shared_flags.values("unit", "lang")
        told = check_data(data, text if claims is None else None, claims, **options)
    if not told.sentences:  # A job whose report came out empty must not pass.
        what = "sentence" if FLAGS.claims is None else "claim"
        raise InputError(f"{_named(path)} holds no {what}, so there is nothing to check.")
    told = dataclasses.replace(told, warnings=(*warnings, *told.warnings))
    shared_flags.show(Results([told]), title=Path(source_name(argv[1])).name)
    return CONTRADICTED if told.verdict == "contradicted" else 0


def _series(source: Any) -> list[Series]:
    found = shared_flags.read_series(source)
    if FLAGS.name is not None and len(found) > 1:
        raise InputError(f"--name cannot serve {len(found)} series. Pick one with --column.")
    return as_series(found, None, FLAGS.name)[0]


def _read(path: str) -> tuple[str, list[str]]:
    with sys.stdin.buffer if path == "-" else open(path, "rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        most = f"{MOST_CHARACTERS:,} characters"
        raise InputError(f"{_named(path)} has over {most}. Check it in parts.")
    text, doubts = decoded(data)
    if b"\0" in text:
        raise InputError(f"{_named(path)} is not plain text. Save it as text or as Markdown.")
    # Their own advice is --encoding, which is about the data.
    doubt = f"{_named(path)} is not valid UTF-8. If its letters look wrong, save it as that."
    return text.decode(), [doubt] if doubts else []


def _named(path: str | None) -> str:
    return "--text" if path is None else "standard input" if path == "-" else path


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
