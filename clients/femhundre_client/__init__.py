"""An async client for Fem hundre's services, which retries calls safely and resumes streams by itself.

Start with `Client`. Answers are the messages of the protobuf package `femhundre.v1`.
"""

from femhundre.v1.account_pb2 import Role
from femhundre.v1.errors_pb2 import ErrorReason, FieldReason
from femhundre.v1.pad_pb2 import PadCards
from femhundre.v1.talk_pb2 import Phrase

from .admin import Admin
from .bot import play_bot
from .challenges import Challenges
from .client import Client
from .errors import FemhundreError
from .game import Game
from .pads import Pads
from .retry import Patience
from .seat import Seat
from .tables import Tables
from .tournaments import Tournaments
from .watching import News

__all__ = [
    "Admin",
    "Challenges",
    "Client",
    "ErrorReason",
    "FemhundreError",
    "FieldReason",
    "Game",
    "News",
    "PadCards",
    "Pads",
    "Patience",
    "Phrase",
    "Role",
    "Seat",
    "Tables",
    "Tournaments",
    "play_bot",
]
