"""Writes the same reports from pandas, Spark and Dask, and compares them. All run on this machine.

It needs Java, and: pip install pyspark "dask[dataframe]" narwhals-dask
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas

import truce_jax
from tests.simulators.transactions import sales
from truce_jax.transactions import opening

_ASKED: tuple[dict[str, Any], ...] = (
    {},
    {"aggregate": "mean", "period": "week"},
    {"column": "sales", "per": "items", "by": "region,plan", "day": "2024-07-04"},
    {"aggregate": "count", "target": 9000, "lang": "fr"},
    {"period": "day", "target": "items"},
)


def main(parser: argparse.ArgumentParser) -> int:
    parser.parse_args()
    import dask.dataframe
    from pyspark.sql import SparkSession

    frame = pandas.DataFrame(sales(0, planted="fewer", depth=2)[0])
    frame["date"] += pandas.to_timedelta(frame.index * 7919 % 86400, "s")
    frame = frame[frame.date < "2024-09-20 14:00"].assign(items=lambda own: 1 + own.index % 40)
    frame.loc[frame.index[5000], "sales"] = None
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    local = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
    local |= {"spark.ui.enabled": "false", "spark.sql.shuffle.partitions": "2"}
    local |= {"spark.ui.showConsoleProgress": "false"}
    opening.MOST_FETCHED = differing = 0  # A table that is not summed where it lives is refused.
    with (
        tempfile.TemporaryDirectory() as folder,
        SparkSession.builder.master("local[2]").config(map=local).getOrCreate() as spark,
    ):
        frame.astype({"date": "M8[us]"}).to_parquet(path := Path(folder, "t.parquet"), index=False)
        tables = {"Spark": spark.read.parquet(str(path)), "Dask": dask.dataframe.read_parquet(path)}
        zoned = tables["Spark"]["date"].cast("timestamp")
        tables["Spark, with a time zone"] = tables["Spark"].withColumn("date", zoned)
        for asked in _ASKED:
            expected = str(truce_jax.report(frame, **asked))
            for name, table in tables.items():
                same = (told := str(truce_jax.report(table, **asked))) == expected
                print(f"{name}, {asked}: {'the same' if same else 'different'}")
                if not same:
                    differing += 1
                    print(told, expected, sep="\n\n", file=sys.stderr)
    return int(differing > 0)
