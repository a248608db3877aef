"""Each game's scoreboard, worked out from its cards."""

from femhundre_services.runtime.feature import Erasing, Feature
from femhundre_services.scoring.sheets.scoreboards import ScoreboardCalls
from femhundre_services.scoring.sheets.sheets import Sheets
from femhundre_services.store.redis.keys import partition_of
from femhundre_services.store.redis.nodes import keys_matching


class Scoreboards(Feature):
    service = "scoring"
    calls = (ScoreboardCalls,)
    stores = ("fh:{p*}:sheets*",)
    backup = "They are made again from the games."
    personal = "Their name and scores in each game, which a download has in the game's log."

    async def projections(self) -> list[Sheets]:
        return [Sheets(self.process.logs, partition) for partition in range(self.store.partitions)]

    async def erase(self, erasing: Erasing) -> bool:
        for draft in await keys_matching(self.store, "fh:{p*}:sheets:draft:*"):
            await self.store.call("UNLINK", draft)  # A rebuild that loses its draft starts it again.
        found = False
        for partition, sheets in enumerate(await self.projections()):
            if games := [
                each for each in erasing.game_ids if partition_of(each, self.store.partitions) == partition
            ]:
                found |= await sheets.erase(games, erasing.player_ids)
        return found
