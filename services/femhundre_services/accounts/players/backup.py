"""The players' log for a backup. A file with a gap in it would be refused whole, so damage is bridged."""

import copy
from collections.abc import AsyncIterator, Callable, Iterator

from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_log.files.verifying import has_id_and_tokens
from femhundre_services.store.shared.players import PlayerLog


async def unbroken_records(players: PlayerLog, note: Callable[[str], None]) -> AsyncIterator[PlayerRecord]:
    """Each record holds the whole player, so a later one can stand in for one that is damaged."""
    revisions: dict[str, int] = {}
    damaged: list[str] = []

    def up_to(record: PlayerRecord) -> Iterator[PlayerRecord]:
        for revision in range(revisions.get(record.player_id, 0) + 1, record.revision + 1):
            numbered = record if revision == record.revision else copy.copy(record)
            revisions[record.player_id] = numbered.revision = revision
            yield numbered

    def fits(record: PlayerRecord) -> bool:
        missing = record.revision - revisions.get(record.player_id, 0) - 1
        return has_id_and_tokens(record) and 0 <= missing <= len(damaged)

    async for position, record in players.records(on_damage=damaged.append):
        if fits(record):
            for numbered in up_to(record):
                yield numbered
        else:
            damaged.append(position)
    if damaged:
        note(f"Damaged player records, each replaced by that player's next or current one: {len(damaged)}")
        async for records in players.latest_records():
            for record in filter(fits, records):
                for numbered in up_to(record):
                    yield numbered
