"""All that the features keep about one player, as one JSON object."""

import json
from collections.abc import AsyncIterator
from typing import Any

from google.protobuf.message import Message

from femhundre_log.files.writing import as_json
from femhundre_services.runtime.process import Process

_LONGEST_PIECE = 100_000
_SECRETS = frozenset(("tokenHash", "passwordHash", "codeHash", "requestDigest", "request"))


async def download(process: Process, player_id: str) -> AsyncIterator[str]:
    """The text in pieces, each small enough for one message."""
    async for text in _parts(process, player_id):
        for start in range(0, len(text), _LONGEST_PIECE):
            yield text[start : start + _LONGEST_PIECE]


async def _parts(process: Process, player_id: str) -> AsyncIterator[str]:
    fields: dict[str, object] = {"playerId": player_id}
    for feature in process.features:
        fields |= await feature.download(player_id)
    streams = {name: value for name, value in fields.items() if isinstance(value, AsyncIterator)}
    summary = _without_secrets({name: value for name, value in fields.items() if name not in streams})
    yield json.dumps(summary, indent=1, ensure_ascii=False).removesuffix("\n}")
    for name, texts in streams.items():
        yield f',\n "{name}": ['
        separator = ""
        async for text in texts:
            yield f"{separator}\n{text}"
            separator = ","
        yield "]"
    yield "\n}\n"


def _without_secrets(value: Any) -> Any:
    """A hash would let whoever finds the file guess at the password, and says nothing about the player."""
    if isinstance(value, Message):
        value = as_json(value)
    if isinstance(value, dict):
        return {key: _without_secrets(inner) for key, inner in value.items() if key not in _SECRETS}
    return list(map(_without_secrets, value)) if isinstance(value, list) else value
