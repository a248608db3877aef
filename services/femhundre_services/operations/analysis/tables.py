"""The columns of each table, and the rows that one ended game gives it. docs/api/feed.md describes them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from femhundre.v1.event_pb2 import ROUND_END_WENT_OUT, GameEnd, Maker, RoundEnd
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import ORIGIN_REAL_CARDS, BotLevel, Origin
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.pad.state import PadState
from femhundre_log.pad.views import scoreboard
from femhundre_log.wire.codec import decode_rules
from femhundre_services.runtime.spreadsheet import Row

# The events that are moves, each with the name of its move.
_MOVES = {
    "drew": "draw",
    "took": "take",
    "took_pile": "take_pile",
    "melded": "meld",
    "laid_off": "lay_off",
    "discarded": "discard",
}
# The column `rounds` counts those that were played.
_RULE_COLUMNS: dict[str, type] = {
    "fixed_rounds" if rule.name == "rounds" else rule.name: type(rule.default) for rule in HOUSE_RULES
}


class Table(NamedTuple):
    columns: dict[str, type]
    rows: Callable[[GameResult, Sequence[Commit]], Iterator[Row]]
    needs_log: bool = False
    """If not, `rows` is given no commits, and the game's log is never read."""
    pad_rows: Callable[[GameResult, PadState], Iterable[Row]] = lambda result, pad: ()
    """The rows of a game with real cards."""


def _word(enum: Any, value: int) -> str | None:
    """GAME_END_IDLE becomes "idle", and an unset value nothing."""
    prefix = enum.Name(0).removesuffix("UNSPECIFIED")
    return str(enum.Name(value)).removeprefix(prefix).lower() if value else None


def _game_rows(result: GameResult, _: object) -> Iterator[Row]:
    setup, rules = result.setup, decode_rules(result.setup.rules)
    yield (
        *(setup.game_id, result.start_time.ToDatetime(UTC), result.end_time.ToDatetime(UTC)),
        *(_word(GameEnd, result.reason), _word(Origin, setup.origin), result.rated, setup.private),
        *(len(setup.seats), result.rounds, setup.turn_seconds),
        *(getattr(rules, rule.name) for rule in HOUSE_RULES),
        setup.no_hints,
        result.confirmed if setup.origin == ORIGIN_REAL_CARDS else None,
    )


def _seat_rows(result: GameResult, _: object) -> Iterator[Row]:
    for number, (who, seat) in enumerate(zip(result.setup.seats, result.seats, strict=True)):
        yield (
            *(result.setup.game_id, number, who.player_id or None, who.name, _word(BotLevel, who.bot)),
            *(seat.place, seat.total, seat.won, seat.resigned, seat.rounds_gone_out, seat.pile_penalties),
            who.bot_player,
        )


def _round_rows(result: GameResult, commits: Sequence[Commit]) -> Iterator[Row]:
    dealer = 0
    for event in (event for commit in commits for event in commit.events):
        if event.HasField("round_dealt"):
            dealer = event.round_dealt.dealer
        elif event.HasField("round_ended"):
            ended = event.round_ended
            for seat, score in enumerate(ended.scores):
                went_out = ended.reason == ROUND_END_WENT_OUT and ended.seat == seat
                yield (
                    *(result.setup.game_id, ended.round, seat, _word(RoundEnd, ended.reason)),
                    *(seat == dealer, went_out, score.laid, score.in_hand, score.bonus, score.penalties),
                    *(score.points, score.total, " ".join(score.hand) or None),
                )


def _pad_round_rows(result: GameResult, pad: PadState) -> Iterator[Row]:
    for ended, each in zip(scoreboard(pad, {}).rounds, pad.rounds, strict=False):
        dealer = (pad.first_dealer + ended.round - 1) % len(ended.scores)
        for seat, score in enumerate(ended.scores):
            went_out = ended.reason == ROUND_END_WENT_OUT and ended.seat == seat
            parts = score.laid, score.in_hand, score.bonus, score.penalties
            yield (
                *(
                    result.setup.game_id,
                    ended.round,
                    seat,
                    _word(RoundEnd, ended.reason),
                    seat == dealer,
                    went_out,
                ),
                *(parts if each.written.scores[seat].HasField("cards") else (None,) * len(parts)),
                *(score.points, score.total, " ".join(score.hand) or None),
            )


def _move_rows(result: GameResult, commits: Sequence[Commit]) -> Iterator[Row]:
    game_id, round_number, turn = result.setup.game_id, 0, 0
    for commit in commits:
        time, maker = commit.time.ToDatetime(UTC), _word(Maker, commit.maker)
        for version, event in enumerate(commit.events, commit.version - len(commit.events) + 1):
            kind = event.WhichOneof("kind")
            if kind == "round_dealt":
                round_number, turn = event.round_dealt.round, 0
            elif kind == "turn_began":
                turn += 1
            elif kind in _MOVES:
                move = getattr(event, kind)
                cards = move.card if kind in ("drew", "took", "discarded") else " ".join(move.cards)
                laid = (move.meld, sum(move.points)) if kind in ("melded", "laid_off") else (None, None)
                yield game_id, version, time, round_number, turn, move.seat, maker, _MOVES[kind], cards, *laid


def _columns(names: str, **other_types: type) -> dict[str, type]:
    """Columns hold integers unless another type is given."""
    return {"game_id": str} | {name: other_types.get(name, int) for name in names.split()}


TABLES = {
    "games": Table(
        _columns(
            "start_time end_time end_reason origin rated private seats rounds turn_seconds",
            **dict.fromkeys(["start_time", "end_time"], datetime),
            **dict.fromkeys(["end_reason", "origin"], str),
            **dict.fromkeys(["rated", "private"], bool),
        )
        | _RULE_COLUMNS
        | {"no_hints": bool, "confirmed": bool},
        _game_rows,
        pad_rows=_game_rows,
    ),
    "seats": Table(
        _columns(
            "seat player_id name bot place total won resigned rounds_gone_out pile_penalties bot_player",
            **dict.fromkeys(["player_id", "name", "bot"], str),
            **dict.fromkeys(["won", "resigned", "bot_player"], bool),
        ),
        _seat_rows,
        pad_rows=_seat_rows,
    ),
    "rounds": Table(
        _columns(
            "round seat end_reason dealer went_out laid in_hand bonus penalties points total hand",
            **dict.fromkeys(["end_reason", "hand"], str),
            **dict.fromkeys(["dealer", "went_out"], bool),
        ),
        _round_rows,
        needs_log=True,
        pad_rows=_pad_round_rows,
    ),
    "moves": Table(
        _columns(
            "version time round turn seat maker move cards meld points",
            time=datetime,
            **dict.fromkeys(["maker", "move", "cards"], str),
        ),
        _move_rows,
        needs_log=True,
    ),
}
