"""`femhundre referee`: settle positions with the engine and no server."""

import json
from collections.abc import Iterator
from typing import Annotated, Any, BinaryIO, Literal

import typer

from femhundre_engine.referee import MalformedCase, read_case, settle
from femhundre_log import LineError
from femhundre_log.files.lines import LayoutError, read_json_lines
from femhundre_services.cli.files import open_input
from femhundre_services.cli.output import print_error
from femhundre_services.cli.values import PATH

commands = typer.Typer()

Outcome = Literal["settled", "differs", "malformed"]


@commands.command()
def referee(
    file: Annotated[
        str, PATH, typer.Argument(metavar="FILE", help="One JSON case a line, or - for standard input.")
    ],
    _: Annotated[bool, typer.Option("--json", help="Print JSON, as this command always does.")] = False,
) -> None:
    """Settle positions by the rules, with no server, and print a verdict for each.

    The exit status is 1 if a verdict is not what its case expects, and 2 if a case is malformed.
    """
    try:
        with open_input(file) as stream:
            outcomes = set(_settle_all(stream))
    except OSError as error:
        print_error(f"cannot read {file!r}: {error.strerror}")
        raise typer.Exit(2) from None
    if not outcomes:
        print_error("there is no case in the input")
        raise typer.Exit(2)
    raise typer.Exit(2 if "malformed" in outcomes else 1 if "differs" in outcomes else 0)


def _settle_all(stream: BinaryIO) -> Iterator[Outcome]:
    try:
        for line, record in read_json_lines(stream):
            yield _malformed(record) if isinstance(record, LineError) else _settle_one(line, record)
    except LayoutError:
        yield _malformed(
            "a case a line is expected, not an array or indented JSON. "
            "Convert it with: jq -c '[.] | flatten[]' FILE"
        )
    except LineError as error:
        yield _malformed(error)


def _malformed(problem: object) -> Outcome:
    print_error(problem)
    return "malformed"


def _settle_one(line: int, record: dict[str, Any]) -> Outcome:
    try:
        case = read_case(record)
    except MalformedCase as error:
        return _malformed(f"line {line}: {error}")
    verdict = settle(case)
    print(json.dumps(verdict), flush=True)
    differing = [key for key, expected in case.expect.items() if verdict[key] != expected]
    for key in differing:
        print_error(f"line {line}: {key} is {json.dumps(verdict[key])}, not {json.dumps(case.expect[key])}")
    return "differs" if differing else "settled"
