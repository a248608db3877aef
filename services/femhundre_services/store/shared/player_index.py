"""The entries by which players are listed and searched. They change in the same step as the record."""

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_log.files.names import folded

PART_LENGTH = 6
# By code point, å would come before æ and ø.
_ALPHABET = str.maketrans("æøå", "åæø")


def names_of(record: PlayerRecord) -> tuple[str, str]:
    return folded(record.name), folded(record.account.user_name)


def position_of(record: PlayerRecord) -> str:
    """Text that sorts players by name."""
    return f"{folded(record.name).translate(_ALPHABET).encode()[:120].hex()}-{record.player_id}"


def entries_of(record: PlayerRecord) -> list[str]:
    """Each ends in the player's id. A `part` is what a name has from one of its letters on."""
    account, player_id = record.account, record.player_id
    if account.erased:
        return []
    groups = {"name": True, "admin": account.role == ROLE_ADMIN, "banned": account.HasField("ban")}
    parts = {name[at : at + PART_LENGTH] for name in names_of(record) for at in range(len(name))}
    return [
        f"id:{player_id}",
        *(f"{group}:{position_of(record)}" for group, is_in in groups.items() if is_in),
        *(f"part:{part}\n{player_id}" for part in parts),
    ]
