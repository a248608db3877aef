"""`femhundre referee`: settle positions with the engine and no server."""

import json
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

import typer

commands = typer.Typer()

Finding = Literal["settled", "differs", "malformed"]


@commands.command()
def referee(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="One JSON case a line, or - for standard input.")
    ],
    _: Annotated[bool, typer.Option("--json", help="Print JSON, as this command always does.")] = False,
) -> None:
    """Settle positions by the rules, with no server, and print a verdict for each.

    The exit status is 1 if a verdict is not what its case expects, and 2 if a case is malformed.
    """
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            findings = _settle_all(stream)
    except BrokenPipeError:
        raise
    except OSError as error:
        _complain(f"cannot read {file!r}: {error.strerror}")
        raise typer.Exit(2) from None
    if not findings:
        _complain("there is no case in the input")
        raise typer.Exit(2)
    raise typer.Exit(2 if findings["malformed"] else 1 if findings["differs"] else 0)


def _settle_all(stream: BinaryIO) -> Counter[Finding]:
    from femhundre_log.lines import LineError, read_json_lines

    findings: Counter[Finding] = Counter()
    try:
        for line, record in read_json_lines(stream):
            if isinstance(record, LineError):
                _complain(str(record))
                findings["malformed"] += 1
            else:
                findings[_settle_one(line, record)] += 1
    except LineError as error:
        _complain(str(error))
        findings["malformed"] += 1
    return findings


def _settle_one(line: int, record: dict[str, Any]) -> Finding:
    from femhundre_engine.referee import MalformedCase, read_case, settle

    try:
        case = read_case(record)
    except MalformedCase as error:
        _complain(f"line {line}: {error}")
        return "malformed"
    verdict = settle(case)
    print(json.dumps(verdict), flush=True)
    differing = [key for key, expected in case.expect.items() if verdict[key] != expected]
    for key in differing:
        _complain(f"line {line}: {key} is {json.dumps(verdict[key])}, not {json.dumps(case.expect[key])}")
    return "differs" if differing else "settled"


def _complain(text: str) -> None:
    print(f"femhundre: {text}", file=sys.stderr)
