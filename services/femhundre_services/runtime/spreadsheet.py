"""Writes CSV that a spreadsheet opens rightly, and in which it takes no text for a formula."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import BinaryIO

Cell = str | int | float | bool | datetime | None
Row = tuple[Cell, ...]
WriteRows = Callable[[Iterable[Row]], object]

# Where the system's list separator is not the file's, Excel starts a new cell after one, quoted or not.
_FORMULA_STARTS = {
    separator: re.compile(rf"""(^|[{other}\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
    for separator, other in ((",", ";"), (";", ",;"))
}


def csv_writer(
    stream: BinaryIO | io.BufferedIOBase, columns: Iterable[str], separator: str = ","
) -> WriteRows:
    """Writes the heading, and gives a function that writes rows."""
    # Excel takes a file with no byte order mark to be in the system's code page.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(stream), delimiter=separator)
    writer.writerow(columns)
    return lambda rows: writer.writerows([_as_text(cell, separator) for cell in row] for row in rows)


def _as_text(cell: Cell, separator: str) -> str | int | None:
    if isinstance(cell, str):
        return _FORMULA_STARTS[separator].sub(r"\1'", cell)
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):  # Where lists have semicolons, numbers have decimal commas.
        return f"{cell:z.2f}".rstrip("0").rstrip(".").replace(".", "," if separator == ";" else ".")
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return cell
