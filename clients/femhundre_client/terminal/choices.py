"""What a host chooses, read from the words that they type."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from femhundre_engine import Rules
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS

from ..fields import bot_level
from .text import number

SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
RULE_NAMES = tuple(asdict(Rules()))


@dataclass(frozen=True, slots=True)
class Wishes:
    """What the command line asks of every table and ticket of a sitting."""

    rules: Rules = field(default_factory=Rules)
    turn_seconds: int | None = None
    seed: str = ""
    pool: str = ""
    bots_after: float | None = None
    way_back: str = "femhundre play --resume"
    """The command that leads back to an open game at this server."""


def amended(rules: Rules, settings: Iterable[str]) -> Rules:
    """Each setting is like `target=200` or `open_pile=yes`."""
    for setting in settings:
        name, _, word = setting.lower().partition("=")
        name = name.replace("-", "_")
        if name not in RULE_NAMES:
            raise ValueError(f"{name!r} is not a house rule: use {', '.join(RULE_NAMES)}")
        change: dict[str, Any] = {name: int(word) if word.isdecimal() else SWITCH.get(word or "yes")}
        rules = replace(rules, **change)
    return rules


def table_size(word: str) -> int:
    return number(word, "a table's size", MIN_SEATS, MAX_SEATS)


def bot_levels(words: list[str]) -> list[str]:
    """A level for each bot, or a number of steady ones."""
    if len(words) == 1 and words[0].isdecimal():
        return ["steady"] * number(words[0], "the number of bots", 1, MAX_SEATS - 1)
    for word in words:
        bot_level(word)
    return words or ["steady"]
