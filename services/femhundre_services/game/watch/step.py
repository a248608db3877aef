"""A commit on its way to the viewers."""

from functools import lru_cache

import femhundre_engine as engine
from femhundre.v1.game_pb2 import ViewChanges, WatchGameResponse
from femhundre.v1.log_pb2 import Commit
from femhundre_engine.cards import in_order
from femhundre_log.table.game import Game
from femhundre_log.wire.changes import changes_suffice
from femhundre_log.wire.codec import encode_move
from femhundre_log.wire.public import Publication, Redactions, take_seat, view_of
from femhundre_services.store.shared.games import Head


class Step:
    """A commit and where it came from. Each form of its update is serialised once.

    `game` is the game after the commit, or a later one where the step answers a repeat of an old request.
    """

    __slots__ = ("_before", "_changes", "_commit", "_messages", "_public_view", "after", "game", "head")

    def __init__(self, after: Head, commit: Commit, game: Game, before: Game | None = None) -> None:
        self.after = after
        self.head = Head(commit.version, commit.marker)
        self.game = game
        self._commit = commit
        self._messages: dict[int | None, bytes] = {}
        self._public_view = b""
        self._before = before
        self._changes: dict[int | None, bytes] = {}

    def is_hint_to(self, viewer: int | None) -> bool:
        return self.game.attendance.hint_version == self.head.version and viewer == self.game.state.turn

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

    def changes_for(self, viewer: int | None) -> bytes:
        """A watch's response with the changes to the view before this step. Empty if only a view will do."""
        if (before := self._before) is not None:
            self._before = None
            if changes_suffice(before, self._commit.events[:], self.game):
                self._changes = _changes_by_viewer(before.state.turn, self.game.state)
        return self._changes.get(viewer) or self._changes.get(None, b"")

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


def _changes_by_viewer(mover: int, state: engine.State) -> dict[int | None, bytes]:
    """Only the mover has a new hand, and only the seat to move has legal moves. The rest share None's."""
    seen = engine.view(state, state.turn)
    public = _pile_changes(seen.pile)
    hand = seen.hand if mover == state.turn else in_order(state.hands[mover])
    changes: dict[int | None, bytes] = {None: public, mover: public + b"".join(map(_card_changes, hand))}
    changes[state.turn] = changes.get(state.turn, public) + b"".join(map(_move_changes, seen.legal_moves))
    return changes


@lru_cache(256)
def _pile_changes(pile: tuple[engine.Card, ...]) -> bytes:
    return WatchGameResponse(changes=ViewChanges(pile=pile)).SerializeToString()


@lru_cache(256)
def _card_changes(card: engine.Card) -> bytes:
    return WatchGameResponse(changes=ViewChanges(hand=[card])).SerializeToString()


@lru_cache(4096)
def _move_changes(move: engine.Move) -> bytes:
    return WatchGameResponse(changes=ViewChanges(legal_moves=[encode_move(move)])).SerializeToString()
