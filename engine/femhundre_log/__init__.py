"""Games' logs: events to and from protobuf, log files, replay and verification. It needs no Redis."""

from femhundre_log.errors import LogError
from femhundre_log.game import Game, fold
from femhundre_log.public import view_of
from femhundre_log.result import result_of

__all__ = ["Game", "LogError", "fold", "result_of", "view_of"]
