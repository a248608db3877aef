"""The stored score sheets of one partition's games, which follow its feed."""

from collections.abc import Sequence

from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_services.store.projections.projection import Projection, Write
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.keys import partition_key


class Sheets(Projection):
    def __init__(self, store: Store, partition: int) -> None:
        super().__init__(store, partition_key(partition, "feed"), partition_key(partition, "sheets"))
        self.partition = partition

    async def read(self, game_ids: Sequence[str]) -> dict[str, bytes | None]:
        """Each game's serialised ScoreSheet, if it has one."""
        stored = await self.store.call("HMGET", self.keys[0], *game_ids) if game_ids else []
        return dict(zip(game_ids, stored, strict=True))

    async def feed_counter(self) -> int:
        """The last position given out in the feed, though its entry may be gone. 0 in an older store."""
        return int(await self.store.call("GET", partition_key(self.partition, "feed:last")) or 0)

    def put(self, game_id: str, sheet: ScoreSheet) -> Write:
        return Write(self.keys[0], game_id, sheet.SerializeToString())
