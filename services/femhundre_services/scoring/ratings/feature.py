"""The players' statistics, and the leaderboard."""

from collections.abc import Mapping

from femhundre.v1 import scoring_pb2 as pb
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import player_not_found
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.privacy import may_learn_of_all
from femhundre_services.scoring.ratings.counting import shown_rating, stats_of
from femhundre_services.scoring.ratings.tallies import KEYS, PUBLIC_KEY, ByPlayer, PublicTallies, Tallies
from femhundre_services.store.shared.pad_results import add_sums, pad_tally
from femhundre_services.store.shared.players import shown_name


async def player_asked_about(process: Process, player_id: str, call: Call) -> PlayerRecord:
    """With no id, the caller."""
    if (player := await process.players.get(player_id or call.player.player_id)) is None:
        raise player_not_found()
    return player


class Ratings(Feature):
    service = "scoring"
    stores = tuple(f"{key}*" for key in (*KEYS, PUBLIC_KEY))
    backup = "They are made again from the results."
    personal = "Their statistics and rating, by id."

    async def projections(self) -> list[ByPlayer]:
        return [Tallies(self.store), PublicTallies(self.store)]

    async def download(self, player_id: str) -> Mapping[str, object]:
        (tally,) = await Tallies(self.store).read([player_id])
        add_sums(tally, await pad_tally(self.store, player_id, only_public=False))
        if tally.rating.games:
            tally.rating.CopyFrom(shown_rating(tally))
        return {"tally": tally}

    @rpc(Access.READER, costly=True)
    async def list_leaderboard(
        self, request: pb.ListLeaderboardRequest, call: Call
    ) -> pb.ListLeaderboardResponse:
        page = Page(request, call)
        shown, token = page.cut(await Tallies(self.store).leaderboard(page.offset, page.size + 1))
        players = await self.process.players.get_many([standing.player_id for standing in shown])
        for standing, player in zip(shown, players, strict=True):
            standing.name = shown_name(player) if player else ""
            if player and player.account.bot_player:
                standing.bot_player = True
        return pb.ListLeaderboardResponse(standings=shown, next_page_token=token)

    @rpc(Access.READER)
    async def get_player_stats(
        self, request: pb.GetPlayerStatsRequest, call: Call
    ) -> pb.GetPlayerStatsResponse:
        player, tallies = await player_asked_about(self.process, request.player_id, call), Tallies(self.store)
        (tally,) = await tallies.read([player.player_id])
        if only_public := not may_learn_of_all(call, player.player_id):
            rating, (tally,) = tally.rating, await PublicTallies(self.store).read([player.player_id])
            tally.rating.CopyFrom(rating)  # No private game is rated.
        add_sums(tally, await pad_tally(self.store, player.player_id, only_public=only_public))
        stats = stats_of(player.player_id, shown_name(player), tally)
        stats.rank = await tallies.rank(player.player_id)
        return pb.GetPlayerStatsResponse(stats=stats)
