"""Updates that come with `changes` in place of a view: when they suffice, and how a client applies them."""

from collections.abc import Iterator, Sequence

from femhundre.v1.event_pb2 import Event, LaidOff, Melded
from femhundre.v1.game_pb2 import ViewChanges
from femhundre.v1.view_pb2 import LaidCard, Update, View
from femhundre_log.table.game import Game

_ORDINARY_EVENTS = frozenset(("drew", "took", "melded", "laid_off", "discarded", "turn_began"))
_ORDINARY_PHASES = ("picking up", "laying")


def changes_suffice(before: Game, events: Sequence[Event], after: Game) -> bool:
    """Whether `apply_changes` covers all that these events do to a view."""
    if before.state.phase not in _ORDINARY_PHASES:
        return False
    if before.version == before.attendance.hint_version:
        return False  # The player who had the hint got no view with it.
    if before.attendance != after.attendance and not _only_first_turns_passed(before, after):
        return False
    return _ORDINARY_EVENTS.issuperset([event.WhichOneof("kind") for event in events])


def _only_first_turns_passed(before: Game, after: Game) -> bool:
    """A view shows whether every seat has had a turn, but not which have."""
    waiting = after.attendance.yet_to_play
    return bool(waiting) and before.attendance._replace(yet_to_play=waiting) == after.attendance


def apply_changes(view: View, update: Update, changes: ViewChanges) -> None:
    """Bring the view from before the update up to date. The page does the same in js/core/api/changes.js."""
    view.cursor.CopyFrom(update.cursor)
    view.ClearField("legal_moves")
    view.legal_moves.extend(changes.legal_moves)
    view.pile[:] = changes.pile
    if changes.hand:
        view.hand[:] = changes.hand
    for event in update.events:
        match event.WhichOneof("kind"):
            case "drew":
                view.drawn = True
                view.seats[event.drew.seat].hand_count += 1
                view.stock_count -= 1
            case "took":
                view.drawn = True
                view.seats[event.took.seat].hand_count += 1
                view.pile_count -= 1
            case "melded":
                view.melds.add(cards=_laid_cards(event.melded))
                view.seats[event.melded.seat].hand_count -= len(event.melded.cards)
                view.seats[event.melded.seat].has_melded = True
            case "laid_off":
                laid = event.laid_off
                cards = view.melds[laid.meld - 1].cards
                for index, card in enumerate(_laid_cards(laid)):
                    cards.insert(index if index < laid.below else len(cards), card)
                view.seats[laid.seat].hand_count -= len(laid.cards)
            case "discarded":
                view.seats[event.discarded.seat].hand_count -= 1
                view.pile_count += 1
                view.turns += 1
            case "turn_began":
                view.turn, view.drawn = event.turn_began.seat, False
                view.ClearField("deadline")
                if event.turn_began.HasField("deadline"):
                    view.deadline.CopyFrom(event.turn_began.deadline)


def _laid_cards(laid: Melded | LaidOff) -> Iterator[LaidCard]:
    for card, points in zip(laid.cards, laid.points, strict=True):
        yield LaidCard(card=card, seat=laid.seat, points=points)
