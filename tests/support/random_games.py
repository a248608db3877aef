"""Games in which everything that can happen at a table does, at random."""

import random
from contextlib import suppress

import femhundre_engine as engine
from femhundre.v1.setup_pb2 import BOT_LEVEL_STEADY, Occupant
from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_engine.rules import RULES_VERSION
from femhundre_engine.turn import decide_all
from femhundre_log.table import schedule
from femhundre_log.wire.codec import encode_rules
from femhundre_services.game.deadlines import clock
from femhundre_services.runtime.errors import ApiError
from tests.support.games import SETTINGS, GameBuilder, setup_of
from tests.support.house_rules import short_rules


def eventful_game(seed, steps=150, rules_version=RULES_VERSION):
    """The commits of a game under random rules, whose players also run out of time, leave and return."""
    dice = random.Random(seed)
    rules = encode_rules(short_rules(random.Random(f"rules {seed}"), 100, rules_version))
    setup = setup_of(dice.randint(2, 5), turn_seconds=dice.choice([0, 30]), rules=rules)
    if dice.random() < 0.5:
        setup.seats[-1].CopyFrom(Occupant(name="Bot", bot=BOT_LEVEL_STEADY))
    setup.rated = bool(setup.turn_seconds and not setup.seats[-1].bot and seed % 2)
    built = GameBuilder(setup, seed, rules_version)
    while not built.game.state.ended and len(built.commits) < steps:
        with suppress(ApiError):
            _take_a_step(built, dice)
    return built.commits


def _take_a_step(built, dice):
    game = built.game
    turn, soon, lot = game.state.turn, schedule.millis(game.time) + 700, dice.random()
    anyone = dice.choice([seat for seat, who in enumerate(game.setup.seats) if not who.bot])
    request = {"at": soon, "request_id": f"request {len(built.commits)}"}
    if lot < 0.002:
        built.abandon(at=soon)
    elif lot < 0.01:
        built.resign(anyone, **request)
    elif lot < 0.02:
        built.claim_win(anyone, **request)
    elif lot < 0.05:
        built.return_to_seat(anyone, **request)
    elif lot < 0.06:
        built.hand_to_bot(turn, by=anyone, was_there=True, **request | {"at": soon + schedule.OVERDUE_AFTER})
    elif lot < 0.1:
        built.hand_to_bot(dice.randrange(game.state.seats), by=anyone, **request)
    elif 0.12 < lot < 0.16 and game.attendance.graces:
        seat, start, end, _ = clock.next_grace(game)
        built.end_grace(seat) if lot < 0.15 else built.extend_grace(seat, end + (end - start) // 2, at=end)
    elif lot < 0.12 and game.deadline:
        built.extend_turn()
    elif lot < 0.35 and game.deadline:
        built.time_out()
    elif lot < 0.11 and not schedule.is_servers_turn(game):
        built.abandon(engine.GameEnd.IDLE, at=clock.due(game, SETTINGS))
    elif 0.4 < lot < 0.42:
        built.use_hint(at=soon)
    elif schedule.is_servers_turn(game) and (lot < 0.9 or game.setup.seats[turn].bot):
        built.bot_move(_some_moves(game.state, dice)[0], at=soon)
    elif game.control(turn) == CONTROL_PLAYER or (lot > 0.9 and turn in game.attendance.stand_ins):
        built.move(*_some_moves(game.state, dice), **request)


def _some_moves(state, dice):
    legal = engine.legal_moves(state, state.turn)
    move = dice.choice([move for move in legal if not isinstance(move, engine.Discard)] or legal)
    events, after = decide_all(state, state.turn, [move])
    goes_on = isinstance(events[-1], engine.Melded | engine.LaidOff) and dice.random() < 0.5
    return [move, *_some_moves(after, dice)] if goes_on else [move]
