"""Lists the games that are being played, with their scores."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing, suppress
from functools import partial

from femhundre.v1.feed_pb2 import ListedGame, ListedTurn
from femhundre_log import LogError
from femhundre_log.table.game import fold
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.process import Part
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.privacy import may_learn_of, may_learn_of_all
from femhundre_services.runtime.serving.reads import give_way
from femhundre_services.scoring.sheets.scoreboards import ScoreboardCalls
from femhundre_services.store.redis.keys import partition_key, partition_of
from femhundre_services.store.shared import live_index
from femhundre_services.store.shared.activity import ActivityLog
from femhundre_services.store.shared.happenings import record_of
from femhundre_services.store.shared.indexes import all_open_game_ids
from femhundre_services.store.shared.live_index import LiveEntry

_MOST_LOOKED_AT = 5000
_SCORED_AT_ONCE = 4


class LiveGames(Part):
    async def page(
        self, call: Call, page: Page, player_id: str, span: range, matches: Callable[[LiveEntry], bool]
    ) -> tuple[list[ListedGame], str]:
        """Everybody's or one player's games that started in a span, and the next page's position."""
        everybody = [live_index.PUBLIC, *[live_index.PRIVATE] * may_learn_of_all(call)]
        lowest, below = live_index.position_at(span.start), live_index.position_at(span.stop)
        lists, below = [player_id] if player_id else everybody, min(below, page.after or below)
        shown: dict[str, ListedGame] = {}
        looked_at, scored = 0, partial(self._scored, with_turn=may_learn_of_all(call))
        async with aclosing(live_index.newest_live(self.store, lists, lowest, below, page.size)) as pages:
            async for entries in pages:
                wanted = list(filter(matches, entries))
                while wanted:
                    count = min(_SCORED_AT_ONCE, page.size + 1 - len(shown))
                    some, wanted = wanted[:count], wanted[count:]
                    for entry, game in zip(some, await asyncio.gather(*map(scored, some)), strict=True):
                        if game and may_learn_of(call, game.setup):
                            if len(shown) == page.size:
                                return list(shown.values()), min(shown)
                            shown[entry.position] = game
                    await give_way()
                # A position holds a game's id, and a player's list has private games too.
                if (looked_at := looked_at + len(entries)) >= _MOST_LOOKED_AT and entries and not player_id:
                    return list(shown.values()), entries[-1].position
                await give_way()
        return list(shown.values()), ""

    async def _scored(self, entry: LiveEntry, with_turn: bool) -> ListedGame | None:
        """None if the game has just ended, or is damaged or lost."""
        try:
            board = await self.process.one(ScoreboardCalls).now(entry.game_id)
            turn = await self._turn(entry.game_id) if with_turn else None
        except (ApiError, LogError):
            return None
        game = ListedGame(setup=board.setup, rounds=len(board.rounds), totals=board.totals, turn=turn)
        game.start_time.FromMilliseconds(entry.start)
        return None if board.ended else game

    async def _turn(self, game_id: str) -> ListedTurn:
        now = await ActivityLog(self.store).latest(game_id) or record_of(
            fold(await self.process.logs.read(game_id))
        )
        turn = ListedTurn(seat=now.seat, paused=now.paused)
        turn.start_time.FromMilliseconds(now.turn_time)
        if now.deadline:
            turn.deadline.FromMilliseconds(now.deadline)
        return turn

    async def fill_index(self) -> None:
        """For the games that a store of format 2 has. Nothing else may be changing them."""
        for game_id in await all_open_game_ids(self.store):
            with suppress(LogError, IndexError):  # Nobody could watch a damaged game, and scoring reports it.
                first = (await self.process.logs.page(game_id, count=1))[0]
                setup, start = first.events[0].game_started.setup, first.time.ToMilliseconds()
                key = partition_key(partition_of(game_id, self.store.partitions), "open")
                for owner in live_index.live_owners(setup, start):
                    await self.store.call("ZADD", key, 0, f"{owner}:{game_id}")
