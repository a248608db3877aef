"""What the commands share that write standings as CSV."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from femhundre_services.cli.values import PATH
from femhundre_services.store.errors import OperatorError

CsvOutputOption = Annotated[
    Path | None, PATH, typer.Option("-o", "--output", metavar="FILE", help="Default: standard output.")
]
SemicolonsOption = Annotated[bool, typer.Option("--semicolons", help="For Excel in Norwegian.")]


def save_standings(output: Path | None, fetch: Callable[[], str]) -> None:
    from femhundre_services.runtime.export_file import export_file

    if output and output.suffix.lower() in (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl"):
        raise OperatorError(f"the standings are written as CSV: name the file {output.with_suffix('.csv')}")
    text = fetch()
    with export_file(output, secret=False) as write:
        write(text)
