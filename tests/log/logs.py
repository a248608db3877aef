"""Logs for the tests: made as the game service makes them, and altered as a forger would."""

import hashlib
import io
import json
import random
from unittest.mock import patch

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Receipt
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY, Occupant, Rules
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_log import LineError, fold, read_game
from femhundre_log.writing import game_lines
from femhundre_services.game import changes, schedule
from femhundre_services.game.commits import commit_of
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.settings import Settings
from tests.support.games import played, setup_of

SETTINGS = Settings()


def short_game(seats=2, seed=0, moves=None, **fields):
    return played(setup_of(seats, rules=Rules(target=50), **fields), seed, moves)


def eventful_game(seed, steps=150):
    """A game in which players also run out of time, leave, return and resign, at random."""
    dice = random.Random(seed)
    setup = setup_of(dice.randint(2, 5), turn_seconds=dice.choice([0, 30]), rules=Rules(target=100))
    if dice.random() < 0.5:
        setup.seats[-1].CopyFrom(Occupant(name="Bot", bot=BOT_LEVEL_STEADY))
    commits = played(setup, seed, moves=0)
    game = fold(commits)
    while not game.state.ended and len(commits) < steps:
        try:
            change, caller, at = _something(game, dice)
        except ApiError:
            continue
        if change:
            receipt = None if caller is None else Receipt(seat=caller, id=dice.getrandbits(64), body=1)
            with patch.object(schedule, "now", return_value=at):
                commits.append(commit_of(change, game.setup, game, SETTINGS, receipt))
            game = fold(commits[-1:], game)
    return commits


def _something(game, dice):
    """A change that the service could make now, who asked for it and when."""
    turn, soon, lot = game.state.turn, schedule.millis(game.time) + 700, dice.random()
    anyone = dice.choice([seat for seat, who in enumerate(game.setup.seats) if not who.bot])
    if lot < 0.002:
        return changes.abandon(game, engine.GameEnd.OPERATOR), None, soon
    if lot < 0.01:
        return changes.resign(game, anyone), anyone, soon
    if lot < 0.05:
        return changes.return_to_seat(game, anyone), anyone, soon
    if lot < 0.1:
        return changes.hand_seat_to_bot(game, anyone, dice.randrange(game.state.seats)), anyone, soon
    if lot < 0.35 and game.deadline:
        change = changes.extend_turn() if lot < 0.12 else changes.time_out(game)
        return change, None, schedule.millis(game.deadline)
    if lot < 0.11 and not schedule.is_servers_turn(game):
        return changes.abandon(game, engine.GameEnd.IDLE), None, schedule.due(game, SETTINGS)
    moves = _some_moves(game.state, dice)
    if schedule.is_servers_turn(game) and (lot < 0.9 or game.setup.seats[turn].bot):
        return changes.bot_move(game, moves[0]), None, soon
    if game.control(turn) == CONTROL_PLAYER or (lot > 0.9 and turn in game.attendance.stand_ins):
        return changes.make_moves(game, turn, moves, None), turn, soon
    return None, None, soon


def _some_moves(state, dice):
    legal = engine.legal_moves(state, state.turn)
    move = dice.choice([move for move in legal if not isinstance(move, engine.Discard)] or legal)
    events, after = engine.decide_all(state, state.turn, [move])
    goes_on = isinstance(events[-1], engine.Melded | engine.LaidOff) and dice.random() < 0.5
    return [move, *_some_moves(after, dice)] if goes_on else [move]


def text_of(commits):
    return "".join(game_lines(commits))


def records_of(text):
    return [json.loads(line) for line in text.splitlines()]


def text_from(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def digest_of(records):
    """As docs/logs.md describes it."""
    lines = (json.dumps(each, sort_keys=True, separators=(",", ":"), ensure_ascii=False) for each in records)
    return hashlib.sha256("".join(line + "\n" for line in lines).encode(errors="surrogatepass")).hexdigest()


def forged(events):
    """A game's file with these event lines, with the versions, the count and the digest made to fit."""
    records = [{"header": {"formatVersion": 1, "content": "EXPORT_CONTENT_GAME"}}]
    records += [event | {"version": version} for version, event in enumerate(events, 1)]
    return text_from([*records, {"footer": {"count": len(events), "digest": digest_of(records)}}])


def resealed(records):
    """A backup's text with its footer made to fit."""
    covered = [record for record in records[:-1] if "event" not in record]
    return text_from([*records[:-1], {"footer": {"count": len(covered) - 1, "digest": digest_of(covered)}}])


def events_of(commits):
    return records_of(text_of(commits))[1:-1]


def read(content, **options):
    return read_game(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def fault_in(content):
    """What `verify` finds wrong with a game's file, if anything."""
    try:
        read(content, verify=True)
    except LineError as error:
        return error
    return None
