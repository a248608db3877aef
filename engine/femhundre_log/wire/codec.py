"""The engine's rules, moves and events, to and from protobuf."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import femhundre_engine as engine
from femhundre.v1 import event_pb2, move_pb2, setup_pb2
from femhundre.v1.event_pb2 import Event
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.errors import UpgradeNeeded

_FIRST_RULES = [rule.name for rule in HOUSE_RULES if rule.since == 1]
_ROUND_ENDS = {event_pb2.RoundEnd.Value(f"ROUND_END_{end.name}"): end for end in engine.RoundEnd}
_GAME_ENDS = {event_pb2.GameEnd.Value(f"GAME_END_{end.name}"): end for end in engine.GameEnd}


def decode_rules(rules: setup_pb2.Rules) -> engine.Rules:
    """Unset fields take their defaults. Raises ValueError, naming the rule, for one out of range."""
    return engine.Rules(**{field.name: value for field, value in rules.ListFields()})


def encode_rules(rules: engine.Rules) -> setup_pb2.Rules:
    # A later rule is unset at its default, as in every stored game: `verify` compares those with this.
    chosen: dict[str, Any] = {name: getattr(rules, name) for name in _FIRST_RULES} | rules.changes()
    return setup_pb2.Rules(**chosen)


def decode_move(move: move_pb2.Move) -> engine.Move:
    """Raises NotationError for an empty move, or one whose text or cards cannot be read."""
    match move.WhichOneof("kind"):
        case "draw":
            return engine.Draw()
        case "discard":
            return engine.Discard(engine.parse_card(move.discard.card))
        case "take":
            return engine.Take()
        case "meld":
            return engine.Meld(tuple(map(engine.parse_card, move.meld.cards)))
        case "lay_off":
            return engine.LayOff(tuple(map(engine.parse_card, move.lay_off.cards)), move.lay_off.meld)
        case "take_pile":
            return engine.TakePile()
        case "text":
            return engine.parse_move(move.text)
    raise engine.NotationError("the move is empty: set one of its kinds")


def encode_move(move: engine.Move) -> move_pb2.Move:
    match move:
        case engine.Discard(card):
            return move_pb2.Move(discard=move_pb2.Discard(card=card))
        case engine.Draw():
            return move_pb2.Move(draw=move_pb2.Draw())
        case engine.Take():
            return move_pb2.Move(take=move_pb2.Take())
        case engine.TakePile():
            return move_pb2.Move(take_pile=move_pb2.TakePile())
        case engine.Meld(cards):
            return move_pb2.Move(meld=move_pb2.Meld(cards=cards))
        case engine.LayOff(cards, meld):
            return move_pb2.Move(lay_off=move_pb2.LayOff(cards=cards, meld=meld))


def _decode_score(score: event_pb2.SeatScore) -> engine.SeatScore:
    return engine.SeatScore(
        tuple(score.hand), score.laid, score.in_hand, score.bonus, score.penalties, score.total
    )


def _decode_start(e: event_pb2.GameStarted) -> engine.GameStarted:
    seed_hash, seed = bytes.fromhex(e.seed_hash), bytes.fromhex(e.seed)
    return engine.GameStarted(
        e.rules_version, len(e.setup.seats), decode_rules(e.setup.rules), seed_hash, seed
    )


def _decode_deal(e: event_pb2.RoundDealt) -> engine.RoundDealt:
    hands, counts = tuple(tuple(hand.cards) for hand in e.hands), tuple(hand.count for hand in e.hands)
    return engine.RoundDealt(e.round, e.dealer, hands, counts, e.upcard, tuple(e.stock), e.stock_count)


# The events of nearly every move have few values, and looking one up is quicker than making it.
_cached = lru_cache(512)
_turn_began, _drew, _took, _discarded = map(
    _cached, (engine.TurnBegan, engine.Drew, engine.Took, engine.Discarded)
)

# Keyed by the name of the field in Event, and given that field.
DECODERS: dict[str | None, Callable[[Any], engine.Event]] = {
    "game_started": _decode_start,
    "round_dealt": _decode_deal,
    "turn_began": lambda e: _turn_began(e.seat),
    "drew": lambda e: _drew(e.seat, e.card or None),
    "took": lambda e: _took(e.seat, e.card),
    "took_pile": lambda e: engine.TookPile(e.seat, tuple(e.cards), e.count, e.must_meld),
    "stock_refilled": lambda e: engine.StockRefilled(tuple(e.stock), e.count),
    "melded": lambda e: engine.Melded(e.seat, e.meld, tuple(e.cards), tuple(e.points)),
    "laid_off": lambda e: engine.LaidOff(e.seat, e.meld, tuple(e.cards), tuple(e.points), e.below),
    "discarded": lambda e: _discarded(e.seat, e.card),
    "penalised": lambda e: engine.Penalised(e.seat, e.points),
    "round_ended": lambda e: engine.RoundEnded(
        e.round, _ROUND_ENDS[e.reason], e.seat, tuple(map(_decode_score, e.scores))
    ),
    "resigned": lambda e: engine.Resigned(e.seat),
    "game_ended": lambda e: engine.GameEnded(
        _GAME_ENDS[e.reason], tuple(e.totals), tuple(e.places), tuple(e.winners), bytes.fromhex(e.seed)
    ),
}


# The events about clocks, absence and hints. Everyone sees them whole, so none may hold a secret.
TABLE_EVENTS = frozenset(
    (
        "seat_handed_to_bot",
        "player_returned",
        "game_paused",
        "game_resumed",
        "deadline_moved",
        "player_left",
        "grace_extended",
        "hint_used",
    )
)


def unknown_event(version: int) -> UpgradeNeeded:
    return UpgradeNeeded(f"event {version} is of a kind that this program does not know")


def decode_event(event: Event) -> engine.Event | None:
    """None for an event that is not the engine's: one of TABLE_EVENTS, or of a kind from a newer server."""
    kind = event.WhichOneof("kind")
    return DECODERS[kind](getattr(event, kind)) if kind is not None and kind in DECODERS else None


def encode_round_end(event: engine.RoundEnded) -> event_pb2.RoundEnded:
    names = ("hand", "laid", "in_hand", "bonus", "penalties", "points", "total")
    return event_pb2.RoundEnded(
        round=event.round,
        reason=event_pb2.RoundEnd.Value(f"ROUND_END_{event.reason.name}"),
        seat=event.seat,
        scores=[
            event_pb2.SeatScore(**{name: getattr(score, name) for name in names}) for score in event.scores
        ],
    )


def encode_game_end(event: engine.GameEnded) -> event_pb2.GameEnded:
    return event_pb2.GameEnded(
        reason=event_pb2.GameEnd.Value(f"GAME_END_{event.reason.name}"),
        totals=event.totals,
        places=event.places,
        winners=event.winners,
        seed=event.seed.hex(),
    )


def _encode_deal(e: engine.RoundDealt) -> event_pb2.RoundDealt:
    hands = [
        event_pb2.Hand(cards=cards, count=count) for cards, count in zip(e.hands, e.hand_counts, strict=True)
    ]
    return event_pb2.RoundDealt(
        round=e.round, dealer=e.dealer, hands=hands, upcard=e.upcard, stock=e.stock, stock_count=e.stock_count
    )


def _encoder(kind: str) -> Callable[[Any], Event]:
    """For an event whose fields have the same names in protobuf."""
    return lambda e: Event(**{kind: {name: getattr(e, name) for name in e.__match_args__}})  # type: ignore[arg-type]


_ENCODERS: dict[type[engine.Event], Callable[[Any], Event]] = {
    engine.RoundDealt: lambda e: Event(round_dealt=_encode_deal(e)),
    engine.TurnBegan: _cached(_encoder("turn_began")),
    engine.Drew: _cached(_encoder("drew")),
    engine.Took: _cached(_encoder("took")),
    engine.TookPile: _encoder("took_pile"),
    engine.StockRefilled: _encoder("stock_refilled"),
    engine.Melded: _encoder("melded"),
    engine.LaidOff: _encoder("laid_off"),
    engine.Discarded: _cached(_encoder("discarded")),
    engine.Penalised: _encoder("penalised"),
    engine.RoundEnded: lambda e: Event(round_ended=encode_round_end(e)),
    engine.Resigned: _encoder("resigned"),
    engine.GameEnded: lambda e: Event(game_ended=encode_game_end(e)),
}


def encode_event(event: engine.Event, setup: setup_pb2.GameSetup) -> Event:
    """The result may be shared: copy it, as putting it in another message does, before changing it.

    `setup` fills in GameStarted, of whose table the engine knows only the size and the rules.
    """
    if not isinstance(event, engine.GameStarted):
        return _ENCODERS[type(event)](event)
    started = event_pb2.GameStarted(
        setup=setup, rules_version=event.rules_version, seed_hash=event.seed_hash.hex(), seed=event.seed.hex()
    )
    return Event(game_started=started)
