"""Builds real games without the services, commit by commit, as the game service would write them."""

import hashlib
import secrets

import femhundre_engine as engine
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.setup_pb2 import ORIGIN_TABLE, GameSetup, Occupant
from femhundre_engine.rules import RULES_VERSION
from femhundre_log.table import commands, schedule
from femhundre_log.table.game import fold
from femhundre_log.table.result import result_of
from femhundre_services.game.deadlines import clock
from femhundre_services.game.play.commits import append_of, decided, new_commit
from femhundre_services.game.play.receipts import receipt_of
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.happenings import happenings
from femhundre_services.store.shared.player_log import whole_records
from femhundre_services.store.shared.players import Players, hash_token, new_token
from femhundre_services.store.shared.results import ResultLog

SETTINGS = Settings()


def steady(view):
    return engine.BOTS["steady"](view, ())


class GameBuilder:
    """`GameBuilder(3, turn_seconds=30).play(10).time_out().resign(1)` has `.commits` and the `.game`.

    `seats` is a number, a list of Occupants or a whole GameSetup. The keywords are GameSetup's fields.
    Each step takes `at`, its time in milliseconds, and a player's step takes a `request_id`.
    """

    def __init__(self, seats=2, seed=0, rules_version=RULES_VERSION, **fields):
        setup = seats if isinstance(seats, GameSetup) else setup_of(seats, **fields)
        self.id = setup.game_id
        start = commands.Start(setup, hashlib.sha256(str(seed).encode()).digest(), rules_version)
        self.commits = [new_commit(decided(None, start, SETTINGS), None)]
        self.game = fold(self.commits)
        self._stored = None

    def begun_ago(self, seconds):
        """Move the start into the past, so that a game can have steps there."""
        (first,) = self.commits
        first.time.seconds -= seconds
        if self.game.deadline is not None:
            first.events[-1].turn_began.deadline.seconds -= seconds
        self.game = fold(self.commits)
        return self

    def play(self, moves=None, choose=steady, until=lambda game: False, **step):
        """Play the moves that `choose` picks: that many, or until `until(game)` holds, or to the end."""
        made = 0
        while not self.game.state.ended and made != moves and not until(self.game):
            seat = self.game.state.turn
            move = choose(engine.view(self.game.state, seat))
            if schedule.is_servers_turn(self.game):
                self.bot_move(move, **step)
            else:
                self.move(move, **step)
            made += 1
        return self

    def move(self, *moves, **step):
        """The player whose turn it is makes these moves in one request. A move may be text."""
        seat = self.game.state.turn
        moves = [engine.parse_move(move) if isinstance(move, str) else move for move in moves]
        return self._commit(commands.MakeMoves(seat, moves), seat, **step)

    def bot_move(self, move, **step):
        return self._commit(commands.BotMove(move), **step)

    def time_out(self, at=None):
        """The turn's time runs out, by default at its deadline."""
        return self._commit(commands.TimeOut(), at=at or schedule.millis(self.game.deadline))

    def extend_turn(self, at=None, by=None):
        return self._commit(commands.ExtendTurn(by), at=at or schedule.millis(self.game.deadline))

    def seat_stand_in(self, seat, **step):
        return self._commit(commands.SeatStandIn(seat), **step)

    def end_grace(self, seat, at=None):
        """The absent player's time to return runs out, by default when it is due."""
        return self._commit(commands.EndGrace(seat), at=at or self.game.attendance.grace_of(seat).end)

    def extend_grace(self, seat, until, **step):
        return self._commit(commands.ExtendGrace(seat, until), **step)

    def resign(self, seat, **step):
        return self._commit(commands.Resign(seat), seat, **step)

    def claim_win(self, seat, **step):
        return self._commit(commands.ClaimWin(seat), seat, **step)

    def hand_to_bot(self, seat, by=None, was_there=False, **step):
        """With `was_there` the seat's player is not away, and the caller has any rights that a host has."""
        caller = seat if by is None else by
        command = commands.HandOver(caller, seat, caller != seat and not was_there, as_host=was_there)
        return self._commit(command, caller, **step)

    def use_hint(self, **step):
        return self._commit(commands.UseHint(self.game.state.turn), **step)

    def return_to_seat(self, seat, **step):
        return self._commit(commands.Return(seat), seat, **step)

    def abandon(self, reason=engine.GameEnd.OPERATOR, **step):
        return self._commit(commands.Abandon(reason), **step)

    def _commit(self, command, caller=None, at=0, request_id=""):
        if change := decided(self.game, command, SETTINGS, at):
            receipt = receipt_of(caller, request_id, "built")
            self.commits.append(new_commit(change, self.game, receipt))
            self.game = fold(self.commits[-1:], self.game)
        return self

    async def store(self, store):
        """Append the commits that are not stored yet. Gives the Game."""
        version = self._stored.version if self._stored else 0
        self._stored = await store_game(store, [c for c in self.commits if c.version > version], self._stored)
        return self._stored


class FollowedGame(GameBuilder):
    """Its `store` also writes the activity, as the game service does."""

    async def store(self, store):
        before = self._stored
        commits = [commit for commit in self.commits if not before or commit.version > before.version]
        activity = []
        for commit in commits:
            self._stored = fold([commit], self._stored)
            activity += happenings(commit, self._stored)
        due = clock.due(self.game, SETTINGS)
        assert await GameLogs(store).append(
            append_of(self.id, commits, before, self.game, due, True, activity)
        )
        return self.game


def setup_of(seats=2, **fields):
    """`seats` is a number of made-up players, or a list of Occupants."""
    if isinstance(seats, int):
        seats = [Occupant(player_id=secrets.token_hex(16), name=f"Player {n}") for n in range(seats)]
    return GameSetup(**{"game_id": secrets.token_hex(16), "seats": seats, "origin": ORIGIN_TABLE} | fields)


def played(setup, seed=0, moves=None, choose=steady):
    """The commits of a game played to its end, or for a number of moves."""
    return GameBuilder(setup, seed).play(moves, choose).commits


async def add_player(store, name="Åse"):
    """Store a player. Gives their Occupant and their token."""
    token, player_id = new_token(), secrets.token_hex(16)
    record = PlayerRecord(player_id=player_id, name=name, token_hash=hash_token(token), revision=1)
    record.time.GetCurrentTime()
    await Players(store).save(record, None)
    return Occupant(player_id=player_id, name=name), token


def player_records(store):
    """Every record in the players' log, oldest first."""
    return whole_records(stored async for _, stored in Players(store).log.entries())


async def store_game(store, commits, before=None, with_activity=False):
    """Append commits to a new game, or to the stored Game `before`. Gives the Game after them."""
    game, activity = before, []
    for piece in ([commit] for commit in commits) if with_activity else [commits]:
        game = fold(piece, game)
        activity += happenings(piece[0], game) if with_activity else ()
    append = append_of(
        game.setup.game_id, commits, before, game, clock.due(game, SETTINGS), activity=activity
    )
    assert await GameLogs(store).append(append)
    return game


async def store_ended_game(store, commits, with_activity=False):
    """Store a whole game and its result. Gives the Game."""
    ended = await store_game(store, commits, with_activity=with_activity)
    await ResultLog(store).add(result_of(ended))
    return ended
