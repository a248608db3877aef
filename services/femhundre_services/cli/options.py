"""The options that several commands share."""

from collections.abc import Coroutine, Mapping
from typing import Annotated, Any, TypeVar

import typer

from femhundre_engine import PRESETS
from femhundre_services.store.errors import OperatorError

Result = TypeVar("Result")

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
PresetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"The house rules to start from: {', '.join(PRESETS)}.")
]
RuleOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME=VALUE", help="A house rule, such as target=200. Repeatable.")
]


def port_option(*names: str, help: str) -> Any:
    return typer.Option(*names, min=0, max=65_535, metavar="PORT", help=help)


def check_text(texts: Mapping[str, str | None]) -> None:
    """Refuse text that is not valid UTF-8. Arguments may hold any bytes, but a protobuf string may not."""
    for what, text in texts.items():
        try:
            (text or "").encode()
        except UnicodeEncodeError:
            raise OperatorError(f"{what} is not valid UTF-8: check the terminal's encoding") from None


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """A refusal by one of our own checks or handlers ends the command with its one line."""
    import uvloop

    from femhundre_services.runtime.errors import ApiError

    try:
        return uvloop.run(work)
    except ApiError as error:
        raise OperatorError(error.message) from error
