"""A commit on its way to the viewers."""

from femhundre.v1.game_pb2 import WatchGameResponse
from femhundre.v1.log_pb2 import Commit
from femhundre_log import Game
from femhundre_log.public import Publication, Redactions
from femhundre_services.store.games import Head


class Step:
    """A commit and where it came from. Each form of its update is serialised once.

    `game` is the game after the commit, or a later one where the step answers a repeat of an old request.
    """

    __slots__ = ("_messages", "after", "game", "head", "publication")

    def __init__(self, after: Head, commit: Commit, game: Game) -> None:
        self.after = after
        self.head = Head(commit.version, commit.marker)
        self.game = game
        self.publication = Publication(commit, game)
        self._messages: dict[Redactions, bytes] = {}

    def message_for(self, viewer: int | None) -> bytes:
        """A response whose field 1 is the update, as in every response that carries one.

        Protobuf merges what is concatenated, so a view or an answer can be added to the bytes.
        """
        redactions = self.publication.redactions(viewer)
        message = self._messages.get(redactions)
        if message is None:
            response = WatchGameResponse()
            self.publication.write(response.update, redactions)
            message = self._messages[redactions] = response.SerializeToString()
        return message
