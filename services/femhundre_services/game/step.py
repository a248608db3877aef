"""A commit on its way to the viewers."""

from femhundre.v1.game_pb2 import WatchGameResponse
from femhundre.v1.log_pb2 import Commit
from femhundre_log import Game, view_of
from femhundre_log.public import Publication, Redactions, take_seat
from femhundre_services.store.games import Head


class Step:
    """A commit and where it came from. Each form of its update is serialised once.

    `game` is the game after the commit, or a later one where the step answers a repeat of an old request.
    """

    __slots__ = ("_commit", "_messages", "_public_view", "after", "game", "head")

    def __init__(self, after: Head, commit: Commit, game: Game) -> None:
        self.after = after
        self.head = Head(commit.version, commit.marker)
        self.game = game
        self._commit = commit
        self._messages: dict[int | None, bytes] = {}
        self._public_view = b""

    def message_for(self, viewer: int | None) -> bytes:
        """A response whose field 1 is the update, as in every response that carries one.

        Protobuf merges what is concatenated, so a view or an answer can be added to the bytes.
        """
        if not self._messages:
            self.serialise()
        return self._messages.get(viewer) or self._messages[None]

    def view_for(self, viewer: int | None) -> bytes:
        """A watch's response with the view of `game`. The part that all may see is made once."""
        if not self._public_view:
            self._public_view = WatchGameResponse(view=view_of(self.game)).SerializeToString()
        response = WatchGameResponse.FromString(self._public_view)
        take_seat(response.view, self.game, viewer)
        return response.SerializeToString()

    def serialise(self) -> None:
        """Make the spectator's message, and those of the seats that may see more."""
        publication = Publication(self._commit, self.game)
        public = publication.redactions(None)
        self._messages[None] = _message(publication, public)
        for seat in range(self.game.state.seats if public else 0):
            if (redactions := publication.redactions(seat)) != public:
                self._messages[seat] = _message(publication, redactions)


def _message(publication: Publication, redactions: Redactions) -> bytes:
    response = WatchGameResponse()
    publication.write(response.update, redactions)
    return response.SerializeToString()
