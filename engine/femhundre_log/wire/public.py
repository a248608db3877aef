"""What leaves the game service: updates and views, built only from what the engine lets a viewer see."""

from collections.abc import Iterable
from functools import lru_cache

import femhundre_engine as engine
from femhundre.v1.event_pb2 import Event, Hand
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.view_pb2 import Control, Cursor, LaidCard, MeldView, Revealed, SeatView, Update, View
from femhundre_engine import secrecy
from femhundre_log.table import leaving
from femhundre_log.table.game import Game
from femhundre_log.table.schedule import set_time
from femhundre_log.wire.codec import (
    TABLE_EVENTS,
    decode_event,
    decode_move,
    decode_rules,
    encode_event,
    encode_game_end,
    encode_move,
    encode_round_end,
    unknown_event,
)

Redactions = tuple[tuple[int, engine.Event], ...]


class Publication:
    """One commit, ready to be shown to any number of viewers."""

    __slots__ = ("_commit", "_rules", "_secrets", "_setup")

    def __init__(self, commit: Commit, game: Game) -> None:
        """`game` is the game at any version: only its setup matters."""
        self._commit = commit
        self._setup = game.opening.setup
        self._rules = rules = game.state.rules
        # What a spectator may see, every seat may, so only these events are redacted for each viewer.
        self._secrets: list[tuple[int, engine.Event]] = []
        for index, stored in enumerate(commit.events[:]):
            if (event := decode_event(stored)) is None:
                if stored.WhichOneof("kind") not in TABLE_EVENTS:  # nothing says what it hides
                    raise unknown_event(commit.version - len(commit.events) + index + 1)
            elif engine.redact(event, None, rules) is not event:
                self._secrets.append((index, event))

    def redactions(self, viewer: int | None) -> Redactions:
        """The events that this viewer sees only in part. Viewers with equal ones get equal updates."""
        found: Redactions = ()
        for index, event in self._secrets:
            if (seen := engine.redact(event, viewer, self._rules)) is not event:
                found += ((index, seen),)
        return found

    def write(self, update: Update, redactions: Redactions, after: int = 0) -> Update:
        """Fill in an empty update for a viewer's redactions, without any events up to the version `after`."""
        commit, cursor = self._commit, update.cursor
        events: list[Event] = commit.events[:]
        for index, seen in redactions:
            events[index] = encode_event(seen, self._setup)
        cursor.version, cursor.marker, update.maker = commit.version, commit.marker, commit.maker
        update.time.CopyFrom(commit.time)
        update.events.extend(events[after - commit.version :] if after else events)
        return update

    def update_for(self, viewer: int | None, after: int = 0) -> Update:
        return self.write(Update(), self.redactions(viewer), after)


def events_seen(commits: Iterable[Commit], game: Game, viewer: int) -> list[engine.Event]:
    """The present round as a seat saw it, which is all that a bot may remember."""
    events: list[engine.Event] = []
    for commit in commits:
        first = commit.version - len(commit.events) + 1
        for version, stored in enumerate(commit.events, first):
            if game.round_version <= version <= game.version and (event := decode_event(stored)):
                events.append(engine.redact(event, viewer, game.state.rules))
    return events


def view_of(game: Game, viewer: int | None = None, *, reveal: bool = False) -> View:
    """The table as a seat or a spectator sees it. `reveal` adds every face-down card."""
    state = game.state
    seen = engine.view(state, None)
    controls = map(game.control, range(state.seats))
    view = View(
        cursor=Cursor(version=game.version, marker=game.marker),
        setup=game.setup,
        seats=map(_seat_view, controls, seen.hand_counts, seen.totals, seen.has_melded, seen.penalties),
        round=seen.round,
        dealer=seen.dealer,
        turn=seen.turn,
        drawn=seen.drawn,
        must_meld=seen.must_meld,
        stock_count=seen.stock_count,
        pile_count=seen.pile_count,
        pile=seen.pile,
        melds=map(_meld_view, seen.melds),
        turns=seen.turns,
        refills=seen.refills,
        deadline=game.deadline,
        paused=game.attendance.paused,
        host_seat=game.host(),
        round_version=game.round_version,
        last_round=_round_end(state.history[-1]) if state.history else None,
        ended=encode_game_end(state.ended) if state.ended else None,
        seed_hash=game.opening.seed_hash,
        revealed=_revealed(state) if reveal else None,
    )
    for grace in game.attendance.graces:
        set_time(view.seats[grace.seat].leave_time, grace.end)
        if grace.stepped_away:
            view.seats[grace.seat].stepped_away = True
    for seat in game.attendance.hinted:
        view.seats[seat].used_hint = True
    take_seat(view, game, viewer)
    return view


def take_seat(view: View, game: Game, viewer: int | None) -> None:
    """Add to a spectator's view what only this viewer sees."""
    if viewer is not None:
        seen = engine.view(game.state, viewer)
        view.seat = viewer
        view.hand.extend(seen.hand)
        view.legal_moves.extend(map(_move, seen.legal_moves))
        view.must_meld = seen.must_meld
        view.meld_from.extend(seen.meld_from)
        view.if_resigned, view.if_handed_over, view.may_claim_win, claim_time = leaving.choices(game, viewer)
        if claim_time is not None:
            set_time(view.claim_time, claim_time)


# Most of a view is as it was a move ago. These parts are copied into each, and never handed out.
_move = lru_cache(4096)(encode_move)
_round_end = lru_cache(512)(encode_round_end)


@lru_cache(4096)
def _seat_view(control: Control.ValueType, cards: int, total: int, melded: bool, penalties: int) -> SeatView:
    return SeatView(control=control, hand_count=cards, total=total, has_melded=melded, penalties=penalties)


@lru_cache(4096)
def _meld_view(meld: tuple[engine.LaidCard, ...]) -> MeldView:
    return MeldView(cards=[LaidCard(card=laid.card, seat=laid.seat, points=laid.points) for laid in meld])


def _revealed(state: engine.State) -> Revealed:
    cards = secrecy.reveal(state)
    hands = [Hand(cards=hand, count=len(hand)) for hand in cards.hands]
    return Revealed(hands=hands, stock=cards.stock, pile=cards.pile)


def decode_view(view: View) -> engine.View:
    """A view from the wire, as a bot takes it."""
    return engine.View(
        seat=view.seat if view.HasField("seat") else None,
        rules=decode_rules(view.setup.rules),
        round=view.round,
        dealer=view.dealer,
        turn=view.turn,
        turns=view.turns,
        refills=view.refills,
        drawn=view.drawn,
        must_meld=view.must_meld,
        hand=tuple(view.hand),
        hand_counts=tuple(seat.hand_count for seat in view.seats),
        has_melded=tuple(seat.has_melded for seat in view.seats),
        penalties=tuple(seat.penalties for seat in view.seats),
        totals=tuple(seat.total for seat in view.seats),
        stock_count=view.stock_count,
        pile_count=view.pile_count,
        pile=tuple(view.pile),
        melds=tuple(
            tuple(engine.LaidCard(laid.card, laid.seat, laid.points) for laid in meld.cards)
            for meld in view.melds
        ),
        legal_moves=tuple(map(decode_move, view.legal_moves)),
        over=view.HasField("ended"),
        meld_from=tuple(view.meld_from),
    )
