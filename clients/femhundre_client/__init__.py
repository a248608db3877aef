"""An async client for Fem hundre's services, which retries calls safely and resumes streams by itself.

Start with `Client`. Answers are the messages of the protobuf package `femhundre.v1`.
"""

from femhundre.v1.errors_pb2 import ErrorReason

from .bot import play_bot
from .client import Client
from .errors import FemhundreError
from .game import Game
from .news import News
from .retry import Patience
from .seat import Seat
from .tables import Tables

__all__ = [
    "Client",
    "ErrorReason",
    "FemhundreError",
    "Game",
    "News",
    "Patience",
    "Seat",
    "Tables",
    "play_bot",
]
