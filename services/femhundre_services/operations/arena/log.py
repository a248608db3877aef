"""Writes an arena game as the file that `verify` and `replay` read."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from femhundre.v1.log_pb2 import Commit
from femhundre.v1.setup_pb2 import ORIGIN_TABLE, GameSetup, Occupant
from femhundre_engine import Move, Rules
from femhundre_log.files.writing import game_lines
from femhundre_log.table.commands import Command, MakeMoves, Start
from femhundre_log.table.game import Game, fold
from femhundre_log.wire.codec import encode_rules
from femhundre_services.game.play.commits import decided, new_commit
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError

_LONGEST_NAME = 40


def write_log(path: Path, names: Sequence[str], seed: bytes, rules: Rules, moves: Sequence[Move]) -> None:
    """Every bot is seated as a player of its name, since only the built-in ones have a level."""
    setup = GameSetup(
        # The name counts, since bots that are alike play the same game when they have changed seats.
        game_id=hashlib.sha256(repr((path.name, names, seed, rules, moves)).encode()).hexdigest()[:32],
        seats=[Occupant(player_id=f"seat{n}", name=name[-_LONGEST_NAME:]) for n, name in enumerate(names)],
        rules=encode_rules(rules),
        origin=ORIGIN_TABLE,
        private=True,
    )
    commits: list[Commit] = []
    settings = Settings.model_construct()

    def append(game: Game | None, command: Command) -> Game:
        change = decided(game, command, settings)
        assert change is not None
        commits.append(new_commit(change, game))
        return fold(commits[-1:], game)

    game = append(None, Start(setup, seed))
    for move in moves:
        game = append(game, MakeMoves(game.state.turn, [move]))
    try:
        path.write_text("".join(game_lines(commits)))
    except OSError as error:
        raise OperatorError(f"cannot write {path}: {error.strerror}") from None
