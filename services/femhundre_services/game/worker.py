"""What runs in the processes where bots think. It stands apart so that they import nothing of the service."""

import multiprocessing
import os
import signal
import threading

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit
from femhundre_log import Game
from femhundre_log.public import events_seen


def sharp_move(game: Game, this_round: Commit) -> engine.Move:
    seat = game.state.turn
    return engine.BOTS["sharp"](engine.view(game.state, seat), events_seen([this_round], game, seat))


def start_worker() -> None:
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the service's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
