"""What runs in the processes where bots think. A module of its own, so they need not import the service."""

import os
import signal
import threading

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit
from femhundre_log.table.game import Game
from femhundre_log.wire.public import events_seen
from femhundre_services.runtime.parent import exit_with_parent


def sharp_move(game: Game, this_round: Commit) -> engine.Move:
    seat = game.state.turn
    return engine.BOTS["sharp"](engine.view(game.state, seat), events_seen([this_round], game, seat))


def start_worker() -> None:
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the service's to handle
    threading.Thread(target=exit_with_parent, daemon=True).start()
