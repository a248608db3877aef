"""Options for tables and the queue, and how they are parsed from typed words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from femhundre_engine import PRESETS, Rules
from femhundre_engine.rules import HOUSE_RULES, MAX_SEATS, MIN_SEATS

from ..fields import bot_level
from .text import number

SWITCH = dict.fromkeys(("true", "yes", "on", "ja", "1"), True) | dict.fromkeys(
    ("false", "no", "off", "nei", "0"), False
)
_RULES = {rule.name: rule for rule in HOUSE_RULES}


@dataclass(frozen=True, slots=True)
class PlayOptions:
    """The command line's options, which apply to every table and ticket of a session."""

    rules: Rules = field(default_factory=Rules)
    turn_seconds: int | None = None
    seed: str = ""
    pool: str = ""
    bots_after: float | None = None
    resume_command: str = "femhundre play --resume"
    """The command to print for resuming an open game on this server."""
    with_bot_players: bool = False
    no_hints: bool = False


def preset_rules(name: str | None) -> Rules:
    if (rules := PRESETS.get(name.strip().lower()) if name else Rules()) is None:
        raise ValueError(f"{name!r} is not a preset: use {', '.join(PRESETS)}")
    return rules


def with_house_rules(rules: Rules, settings: Iterable[str]) -> Rules:
    """Apply settings such as `target=200` or `open_pile=yes`."""
    for setting in settings:
        name, _, word = map(str.strip, setting.lower().partition("="))
        name = re.sub("[- ]", "_", name)
        if name not in _RULES:
            raise ValueError(f"{name!r} is not a house rule: use {', '.join(_RULES)}")
        word = re.sub(r"(?<=\d)\s(?=\d{3}$)", "", word)  # as in 1 000
        is_number = _RULES[name].limits and word.isdecimal()
        change: dict[str, Any] = {name: int(word) if is_number else SWITCH.get(word or "yes")}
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
