"""Converts plain Python values to the fields of requests."""

import secrets
from collections.abc import Iterable
from typing import TypeAlias

import femhundre_engine as engine
from femhundre.v1 import move_pb2, setup_pb2
from femhundre.v1.game_pb2 import MakeMovesRequest
from femhundre.v1.view_pb2 import Cursor
from femhundre_log.wire.codec import encode_rules

AnyMove: TypeAlias = str | engine.Move | move_pb2.Move

LEVELS = {
    name.removeprefix("BOT_LEVEL_").lower(): level for name, level in setup_pb2.BotLevel.items() if level
}


def new_token() -> str:
    return secrets.token_urlsafe(32)


def new_request_id() -> str:
    return secrets.token_urlsafe(12)


def bot_level(name: str) -> setup_pb2.BotLevel.ValueType:
    if name not in LEVELS:
        raise ValueError(f"{name!r} is not a bot level: use {', '.join(LEVELS)}")
    return LEVELS[name]


def house_rules(rules: engine.Rules | setup_pb2.Rules | None) -> setup_pb2.Rules | None:
    return encode_rules(rules) if isinstance(rules, engine.Rules) else rules


def moves_request(
    game_id: str, moves: Iterable[AnyMove], expected: Cursor | int | None, request_id: str | None
) -> MakeMovesRequest:
    version, marker = (expected.version, expected.marker) if isinstance(expected, Cursor) else (expected, 0)
    return MakeMovesRequest(
        game_id=game_id,
        moves=[move if isinstance(move, move_pb2.Move) else move_pb2.Move(text=str(move)) for move in moves],
        request_id=request_id or new_request_id(),
        expected_version=version,
        expected_marker=marker,
    )
