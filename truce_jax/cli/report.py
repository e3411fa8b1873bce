"""Reports on a table of transactions: what changed, and which segment accounts for it.

  truce-report orders.csv
  truce-report orders.csv --column=Profit --by=Region,Category --period=quarter
  truce-report visits.parquet --column=orders --per=visits --target=0.03 --format=html

FILE is a table with a row for each sale, ticket or visit, or - for standard input.
"""

from pathlib import Path
from typing import NoReturn

from absl import flags

import truce_jax
from narrative.errors import InputError
from narrative.reading.containers.sources import source_name
from narrative.showing.results import Results
from truce_jax.cli import common, shared_flags
from truce_jax.transactions.periods import PERIODS
from truce_jax.transactions.roles import AGGREGATES

FLAGS = flags.FLAGS
flags.DEFINE_string("column", None, "The column to report. By default, the likeliest amount.")
flags.DEFINE_string("per", None, "Report the sum of --column divided by the sum of this column.")
flags.DEFINE_enum("aggregate", None, AGGREGATES, "How rows combine. By default, as the name shows.")
flags.DEFINE_string("by", None, "The columns to split by, as in Region,Category; 'none' for none.")
flags.DEFINE_enum(
    "period", None, PERIODS, "By default the longest, up to a month, that fits twice."
)
flags.DEFINE_string("day", None, "Report the period that holds this date, in place of the 'last'.")
flags.DEFINE_string("target", None, "The period's target: a number, or a column of targets.")
flags.DEFINE_string("unit", None, "The figure's unit, in place of the header's: $, kWh.")
shared_flags.define(logs=False, series=False)
flags.adopt_module_key_flags(shared_flags)


def main(argv: list[str]) -> None:
    if len(argv) != 2:
        raise InputError("Give one file, as in: truce-report orders.csv. See --help.")
    common.refuse_overwriting([argv[1]], [FLAGS.output])
    names = "column", "per", "aggregate", "by", "period", "day", "target", "unit", "lang"
    told = truce_jax.report(argv[1], **shared_flags.values(*names), **shared_flags.for_any_file())
    shared_flags.show(Results([told]), title=Path(source_name(argv[1])).name)


def run() -> NoReturn:
    common.run_binary(main)


if __name__ == "__main__":
    run()
