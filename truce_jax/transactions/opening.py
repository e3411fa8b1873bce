"""From whatever a user gives to a ledger: in its own engine if it can be, and else read by us."""

import contextlib
import dataclasses
import glob
import importlib.util
import os
from collections.abc import Iterator
from typing import Any

from narrative.errors import InputError, naming
from narrative.reading.containers import sources
from narrative.reading.containers.detection import read_table
from narrative.reading.values import limits
from narrative.reading.values.options import Options
from narrative.reading.values.table import quoted
from truce_jax.transactions.ledger import Ledger, Rows
from truce_jax.transactions.roles import Asked

LARGE_BYTES = {"parquet": 20_000_000, "csv": 200_000_000}  # DuckDB takes a file from this size.
MOST_FETCHED = 2_000_000  # rows of a lazy table that our own reader has to see
_ENGINES = ("pandas", "polars", "pyarrow", "duckdb", "_duckdb", "dask", "pyspark", "narwhals")
_OF_ANY_TABLE = Options(time_column="", timezone="UTC", reveal=True)  # those that DuckDB can follow


class _Failure(InputError):
    """That of an engine."""


@contextlib.contextmanager
def opened(source: Any, asked: Asked, options: Options) -> Iterator[Ledger]:
    """Errors raised while it is open name the source, and an engine's own become ours."""
    with naming(sources.source_name(source)), _foreign_errors():
        yield _ledger(source, asked, options)


@contextlib.contextmanager
def _foreign_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if type(error).__module__.partition(".")[0] not in _ENGINES:
            raise
        cause = quoted(str(error).partition("\n")[0])
        raise _Failure(f"its engine could not sum it ({cause}). Check its columns.") from error


def _ledger(source: Any, asked: Asked, options: Options) -> Ledger:
    is_file = sources.is_file(source)
    native = _large_file(source, options) if is_file else source
    if type(native).__module__.partition(".")[0] in _ENGINES and _is_a_table(native):
        import narwhals  # A small file need not wait for it.

        from truce_jax.transactions import engines

        dated_index = getattr(getattr(getattr(native, "index", 0), "dtype", 0), "kind", 0) == "M"
        frame = narwhals.from_native(native.reset_index() if dated_index else native)
        try:
            with _foreign_errors():
                return engines.Engine(frame.lazy(), asked, options)
        except _Failure:  # Our reader may know a file's odd cell, and can name its line.
            if not is_file:
                raise
        except engines.NotPlain as why:
            if isinstance(frame, narwhals.LazyFrame) and not is_file:
                if len(rows := frame.head(MOST_FETCHED + 1).collect()) > MOST_FETCHED:
                    raise InputError(
                        f"cannot be summed where it is, as {why}, and it has over "
                        f"{MOST_FETCHED:,} rows to fetch. Mend that in its engine."
                    ) from None
                source = rows.to_dict(as_series=False)
    table = read_table(source, options)
    with table.explaining_errors():
        return Rows(table, asked, options)


def _is_a_table(native: Any) -> bool:
    return hasattr(type(native), "columns")  # To read them would make a lazy table do work.


def _large_file(source: Any, options: Options) -> Any:
    """DuckDB's view of it. Only ISO dates and plain numbers get a type, so nothing is guessed."""
    if not isinstance(source, str | os.PathLike) or not os.path.isfile(source):
        return None
    with open(source, "rb") as file:
        start, size = file.read(4), os.fstat(file.fileno()).st_size
    kind = "parquet" if start == b"PAR1" else "csv"
    own = dataclasses.replace(options, time_column="", timezone="UTC", reveal=True)
    if size < LARGE_BYTES[kind] or own != _OF_ANY_TABLE:
        return None
    if size <= limits.MAX_BYTES and not importlib.util.find_spec("duckdb"):
        return None
    duckdb = sources.extra("duckdb", "duckdb")
    settings = {"autoinstall_known_extensions": False, "temp_directory": ""}
    connection, path = duckdb.connect(config=settings), glob.escape(os.path.abspath(source))
    connection.execute("SET TimeZone = ?", [options.timezone or "UTC"])
    connection.execute("SET enable_progress_bar = false")
    if kind == "parquet":
        return connection.read_parquet(path, hive_partitioning=False)
    try:
        return connection.read_csv(
            path,
            hive_partitioning=False,
            date_format="%Y-%m-%d",
            timestamp_format="%Y-%m-%d %H:%M:%S",
            auto_type_candidates=["DOUBLE", "DATE", "TIMESTAMP"],
        )
    except duckdb.Error:
        return None
