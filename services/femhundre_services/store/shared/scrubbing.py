"""Each kind of stored value, with some players' names taken out. No I/O."""

import re
from collections.abc import Callable, Collection
from typing import TypeVar

from google.protobuf.message import DecodeError, Message

from femhundre.v1.log_pb2 import AccountRecord, Commit, PlayerRecord
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_log.files.erased import ERASED_NAME, erase_seats

Stored = TypeVar("Stored", bound=Message)
Scrub = Callable[[bytes, Collection[str]], bytes]
"""Gives the same bytes if they hold none of these players' names."""


def erase_record(record: PlayerRecord) -> None:
    """Keeps only what a restore needs: the revision, and the invitation, whose uses are counted from it."""
    record.name, record.token_hash = ERASED_NAME, ""
    record.ClearField("unchanged")
    record.account.CopyFrom(AccountRecord(erased=True, invitation_id=record.account.invitation_id))


def setup_in(first: Commit) -> GameSetup:
    """Empty if this is no game's first commit."""
    return first.events[0].game_started.setup if first.events else GameSetup()


def scrub_commit(stored: bytes, player_ids: Collection[str]) -> bytes:
    return scrubbed(Commit, stored, player_ids, lambda commit: erase_seats(setup_in(commit), player_ids))


def scrub_result(stored: bytes, player_ids: Collection[str]) -> bytes:
    return scrubbed(GameResult, stored, player_ids, lambda result: erase_seats(result.setup, player_ids))


def scrub_record(stored: bytes, player_ids: Collection[str]) -> bytes:
    try:
        record = PlayerRecord.FromString(stored)
    except DecodeError:
        # All that follows the id in a damaged record may be a name.
        found = re.search(_any_of(player_ids), stored)
        return stored[: found.end()].ljust(len(stored), b"\0") if found else stored
    if record.player_id not in player_ids or record.account.erased:
        return stored
    erase_record(record)
    return record.SerializeToString()


def blanked(damaged: bytes, player_ids: Collection[str]) -> bytes:
    """Overwrites the names in bytes that cannot be decoded, and leaves the rest for whoever mends them."""
    result = bytearray(damaged)
    # An Occupant's name follows its id: the field's tag, its length in one or two bytes, and the text.
    for found in re.finditer(_any_of(player_ids) + rb".([\0-\x7f]|[\x80-\xff]\x01?)", damaged, re.DOTALL):
        if not damaged.startswith(ERASED_NAME.encode(), found.end()):
            name = slice(found.end(), found.end() + found[1][0])
            result[name] = b"*" * len(result[name])
    return bytes(result)


def _any_of(player_ids: Collection[str]) -> bytes:
    return b"(?:%b)" % b"|".join(re.escape(player_id.encode()) for player_id in player_ids)


def scrubbed(
    kind: type[Stored], stored: bytes, player_ids: Collection[str], erase: Callable[[Stored], None]
) -> bytes:
    """A `Scrub` for any kind of message in which the names stand as Occupants."""
    if not any(player_id.encode() in stored for player_id in player_ids):
        return stored
    try:
        message = kind.FromString(stored)
    except DecodeError:
        return blanked(stored, player_ids)
    erase(message)
    return stored if message == kind.FromString(stored) else message.SerializeToString()
