"""Cards, names and errors as styled text. Nothing here is read as markup or as an escape code."""

from collections.abc import Iterable, Mapping

from rich.table import Table
from rich.text import Text

from femhundre.v1 import table_pb2
from femhundre.v1.setup_pb2 import BotLevel, GameSetup
from femhundre_log.files.rule_words import differences, goal
from femhundre_log.files.story import faces, plain
from femhundre_log.wire.codec import decode_rules

from ..errors import FemhundreError
from ..fields import LEVELS
from .clocks import time_in_words


def cards(names: Iterable[str]) -> Text:
    return Text(" ").join(map(_face, names))


def _face(card: str) -> Text:
    ink = "color(160)" if card[-1] in "DH" else "color(16)"
    return Text.assemble((plain(faces([card])), f"bold {ink} on color(231)"))


def level_name(level: BotLevel.ValueType) -> str:
    return next((name for name, known in LEVELS.items() if known == level), "bot")


def count(amount: int, noun: str) -> str:
    return f"{amount} {noun}" if amount == 1 else f"{amount} {noun}s"


def error_line(error: FemhundreError | ValueError) -> Text:
    message = plain(error.message if isinstance(error, FemhundreError) else str(error))
    return Text(f"✗ {message}", "red")


def rules_line(table: GameSetup | table_pb2.Table) -> str:
    """A table's house rules, clock and hints in a line."""
    rules = decode_rules(table.rules)
    parts = [goal(rules), *differences(rules, ("pile_penalty", "high_ace"))]
    parts.append(f"{time_in_words(table.turn_seconds)} a turn" if table.turn_seconds else "no clock")
    return " · ".join([*parts, "no hints"] if table.no_hints else parts)


def command_list(commands: Mapping[str, str]) -> Table:
    """Commands in one column, and what they do in the next."""
    grid = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    for command, meaning in commands.items():
        grid.add_row(Text(command, "cyan"), Text(meaning))
    return grid


def number(word: str, what: str, least: int, most: int) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 10 and least <= int(word) <= most):
        raise ValueError(f"{what} is a number from {least} to {most}, not {word!r}")
    return int(word)


def seat_number(word: str, seats: int) -> int:
    """People count seats from 1, and the API from 0."""
    return number(word, "a seat", 1, seats) - 1
