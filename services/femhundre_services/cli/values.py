"""How an option's text is read. Each of these goes in the option's annotation, where Typer applies it."""

from collections.abc import Callable
from typing import Any

import typer
from pydantic import BeforeValidator, WrapValidator

from femhundre_log.files.links import game_id_in
from femhundre_services.runtime.typed_values import home_expanded, plain_number, server_address, unquoted
from femhundre_services.store.redis.keys import HEX_ID


def _read_by(read: Callable[[str], str]) -> BeforeValidator:
    def validate(value: Any) -> Any:
        try:
            return read(value) if isinstance(value, str) else value
        except ValueError as error:
            raise typer.BadParameter(str(error)) from None

    return BeforeValidator(validate)


def _path(text: str) -> str:
    """An unset variable in a script gives an empty path, which would mean the current folder."""
    if not text.strip():
        raise ValueError("the path is empty")
    return home_expanded(text.removesuffix("\r"))


def _turn_time(text: str) -> str:
    from femhundre_client.terminal.clocks import turn_seconds

    return str(turn_seconds(text)) if text.strip()[-1:].isalpha() else plain_number(text)


def _minutes(text: str) -> str:
    from femhundre_client.terminal.clocks import turn_seconds

    with_unit = text if text.strip()[-1:].isalpha() else f"{plain_number(text)}m"
    try:
        return str(turn_seconds(with_unit))
    except ValueError:
        raise ValueError(f"give minutes, or a time such as 90s or 2h, not {text!r}") from None


NUMBER = _read_by(plain_number)
MINUTES = _read_by(_minutes)
"""Gives seconds."""
TURN_TIME = _read_by(_turn_time)
PATH = _read_by(_path)
PATHS = BeforeValidator(lambda texts: [PATH.func(text) for text in texts])  # type: ignore[call-arg]
STRIPPED = _read_by(str.strip)
ADDRESS = _read_by(server_address)
GAME = _read_by(lambda text: game_id_in(text).lower())
FILE_OR_GAME = _read_by(
    lambda text: game_id_in(text) if HEX_ID.fullmatch(game_id_in(text).lower()) else _path(text)
)


def or_unset(default: object = None) -> WrapValidator:
    """For an option with a variable: drops the quotes, and gives the default if they held nothing.

    It must come after the option's other validators, so that it runs first.
    """

    def validate(value: Any, read: Callable[[Any], Any]) -> Any:
        if not value or not isinstance(value, str):
            return read(value)
        return read(text) if (text := unquoted(value)) else default

    return WrapValidator(validate)
