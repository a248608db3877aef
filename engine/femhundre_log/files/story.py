"""Events as English sentences. An event that was redacted is told without its hidden cards."""

import unicodedata
from collections.abc import Iterable, Sequence

from femhundre.v1 import event_pb2
from femhundre.v1.event_pb2 import MAKER_CLOCK, MAKER_UNSPECIFIED, Event, GameEnded, Maker, RoundEnded
from femhundre_log.files.rule_words import differences, goal
from femhundre_log.wire.codec import decode_rules

_SUITS = str.maketrans("CDHS", "♣♦♥♠")
_DIRECTION_MARKS = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")
ABANDONED = {
    event_pb2.GAME_END_ALL_RESIGNED: "The game was abandoned: every player resigned.",
    event_pb2.GAME_END_IDLE: "The game was abandoned: nobody played for too long.",
    event_pb2.GAME_END_OPERATOR: "The game was abandoned by an operator or an admin.",
    event_pb2.GAME_END_CALLED_OFF: "The game was called off: a player left before everyone had had a turn.",
    event_pb2.GAME_END_STOPPED: "The organiser stopped the game. The tournament counts its finished rounds.",
}
_WON_EARLY = {
    event_pb2.GAME_END_OTHERS_RESIGNED: "everyone else resigned",
    event_pb2.GAME_END_WIN_CLAIMED: "everyone else had left, and the win was claimed",
    event_pb2.GAME_END_IDLE_AFTER_RESIGNATION: "nobody played for too long, and those who resigned lose",
}
_WON_AFTER = {
    event_pb2.GAME_END_ROUND_LIMIT: " after the last round",
    event_pb2.GAME_END_TIME_LIMIT: " at the time limit",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def plain(text: str) -> str:
    """Text from a file or another player, with the characters that control a terminal replaced."""
    return "".join(
        "\N{REPLACEMENT CHARACTER}"
        if unicodedata.category(char) in ("Cc", "Cs") or unicodedata.bidirectional(char) in _DIRECTION_MARKS
        else char
        for char in text
    )


def tell(event: Event, names: Sequence[str], maker: Maker.ValueType = MAKER_UNSPECIFIED) -> str:
    """Empty for an unknown kind. `names` are in seat order. `maker` lets it mark the clock's moves."""
    kind = event.WhichOneof("kind")
    if kind is None:
        return ""
    e = getattr(event, kind)
    who = names[e.seat] if hasattr(e, "seat") else ""
    mover = f"Out of time, {who}" if maker == MAKER_CLOCK else who
    match kind:
        case "game_started":
            rules = decode_rules(e.setup.rules)
            house = f" House rules: {'; '.join(told)}." if (told := differences(rules)) else ""
            return f"{_listed(names)} sat down to play {goal(rules).removeprefix('first ')}.{house}"
        case "round_dealt":
            return f"Round {e.round}: {names[e.dealer]} dealt and turned {faces([e.upcard])}."
        case "turn_began":
            return f"{who} is to move."
        case "drew":
            return f"{mover} drew {faces([e.card]) or 'a card'}."
        case "took":
            return f"{who} took {faces([e.card])} from the pile."
        case "took_pile":
            return f"{who} took the whole pile: {faces(e.cards) or _counted(e.count, 'card')}."
        case "stock_refilled":
            return f"The pile was shuffled into a new stock of {_counted(e.count, 'card')}."
        case "melded":
            return f"{who} melded {faces(e.cards)} for {sum(e.points)} (meld {e.meld})."
        case "laid_off":
            return f"{who} laid off {faces(e.cards)} on meld {e.meld} for {sum(e.points)}."
        case "discarded":
            return f"{mover} discarded {faces([e.card])}."
        case "penalised":
            return f"{who} took the pile and laid no meld for it, and lost {_counted(e.points, 'point')}."
        case "round_ended":
            return _round_end(e, who)
        case "game_ended":
            return _game_end(e, names)
        case "resigned":
            return f"{who} resigned."
        case "seat_handed_to_bot":
            return f"A bot stands in for {who}."
        case "player_left":
            return f"{who} has not come back, and counts as having left."
        case "grace_extended":
            return f"The server was down for a while, so {who} has longer to come back."
        case "hint_used":
            return f"{who} used a hint."
        case "player_returned":
            return f"{who} is back."
        case "game_paused":
            return "Everyone is away, so the game is paused."
        case "game_resumed":
            return "The game goes on."
        case "deadline_moved":
            return "The turn's clock started again."
    return ""


def _round_end(ended: RoundEnded, who: str) -> str:
    if ended.reason == event_pb2.ROUND_END_WENT_OUT:
        return f"{who} went out, which ends round {ended.round}."
    if ended.reason == event_pb2.ROUND_END_STOCK_EXHAUSTED:
        return f"{who} found the stock used up, which ends round {ended.round}."
    return f"Round {ended.round} ended at the limit on turns."


def _game_end(ended: GameEnded, names: Sequence[str]) -> str:
    if ended.reason in ABANDONED:
        return ABANDONED[ended.reason]
    if not ended.winners:
        return "The game is over."
    verb = "won" if len(ended.winners) == 1 else "shared the win"
    when = _WON_AFTER.get(ended.reason, "")
    winners = _listed([names[seat] for seat in ended.winners])
    if ended.reason in _WON_EARLY:
        return f"{winners} {verb}: {_WON_EARLY[ended.reason]}."
    return f"{winners} {verb}{when} with {ended.totals[ended.winners[0]]} points."


def faces(cards: Iterable[str]) -> str:
    return " ".join(cards).translate(_SUITS)


def _counted(amount: int, noun: str) -> str:
    return f"{amount} {noun}{'s' * (amount != 1)}"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
