"""Writes games that pin down what the present rules decide: `python -m tests.formats.make_rules`.

Once a version of the rules has been released, its samples are never written again.
"""

import gzip
import random
from dataclasses import replace
from pathlib import Path

from femhundre_engine import PRESETS, Discard, Rules
from femhundre_engine.rules import HOUSE_RULES, RULES_VERSION
from femhundre_log.files.writing import game_lines
from femhundre_log.wire.codec import encode_rules
from tests.support.games import GameBuilder

EVERY_RULE = Rules(**{name: limits[1] if limits else True for name, _, limits, _ in HOUSE_RULES})


def game(seats, rules):
    """Two rounds in which the players lay what they can, ask for hints and run out of time."""
    dice = random.Random(seats)

    def eager(view):
        return dice.choice(
            [move for move in view.legal_moves if type(move) is not Discard] or view.legal_moves
        )

    built = GameBuilder(seats, rules=encode_rules(replace(rules, rounds=2)), turn_seconds=30).use_hint()
    while not built.play(15, eager).game.state.ended:
        if built.game.deadline:
            built.time_out()
    return built.commits


if __name__ == "__main__":
    folder = Path(__file__).with_name(f"rules-{RULES_VERSION}")
    folder.mkdir(exist_ok=True)
    tables = {
        "swedish": (2, PRESETS["swedish"]),
        "danish": (3, PRESETS["danish"]),
        "every-rule": (5, EVERY_RULE),
    }
    for name, (seats, rules) in tables.items():
        text = "".join(game_lines(game(seats, rules)))
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"Wrote {folder}")
