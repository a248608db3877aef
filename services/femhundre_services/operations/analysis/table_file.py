"""Writes a table as CSV or Parquet, a few rows at a time."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from pathlib import Path

from femhundre_services.runtime.export_file import export_stream
from femhundre_services.runtime.spreadsheet import Row, WriteRows, csv_writer
from femhundre_services.store.errors import OperatorError

_ROW_GROUP = 50_000


def table_file(path: Path | None, columns: Mapping[str, type]) -> AbstractContextManager[WriteRows]:
    """The suffix picks the format. With no path, CSV goes to standard output."""
    name = path.name.lower() if path else ".csv"
    if name.endswith((".csv", ".csv.gz")):
        return _csv_file(path, columns)
    if name.endswith(".parquet"):
        return _parquet_file(path, columns)
    raise OperatorError(f"a table's file must end in .csv, .csv.gz or .parquet, and {path} does not")


@contextmanager
def _csv_file(path: Path | None, columns: Mapping[str, type]) -> Iterator[WriteRows]:
    with export_stream(path, secret=True) as stream:
        yield csv_writer(stream, columns)


@contextmanager
def _parquet_file(path: Path | None, columns: Mapping[str, type]) -> Iterator[WriteRows]:
    try:
        import pyarrow as arrow
        from pyarrow.parquet import ParquetWriter
    except ImportError:
        raise OperatorError(
            "Parquet needs pyarrow: install femhundre with its `parquet` extra, or write a .csv file"
        ) from None
    types = {
        str: arrow.string(),
        int: arrow.int32(),
        bool: arrow.bool_(),
        datetime: arrow.timestamp("ms", "UTC"),
    }
    schema = arrow.schema([(name, types[kind]) for name, kind in columns.items()])
    group: list[Row] = []
    with export_stream(path, secret=True) as stream, ParquetWriter(stream, schema) as writer:

        def write_group() -> None:
            writer.write_table(arrow.table(list(zip(*group, strict=True)), schema=schema))
            group.clear()

        def write(rows: Iterable[Row]) -> None:
            group.extend(rows)
            if len(group) >= _ROW_GROUP:
                write_group()

        yield write
        if group:
            write_group()
