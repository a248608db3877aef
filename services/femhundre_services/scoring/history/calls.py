"""Lists games: from the index of ended games, from a player's history, or from the live games."""

from collections.abc import Callable, Iterable
from itertools import product

from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.errors_pb2 import FIELD_MALFORMED
from femhundre.v1.feed_pb2 import ListedGame, ListGamesRequest, ListGamesResponse
from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.scoring_pb2 import ListPlayerGamesRequest, ListPlayerGamesResponse
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_services.runtime.errors import invalid, out_of_range
from femhundre_services.runtime.process import Part
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.runtime.serving.paging import NUMBER, Page
from femhundre_services.runtime.serving.privacy import may_learn_of, may_learn_of_all
from femhundre_services.runtime.serving.reads import giving_way
from femhundre_services.scoring.history.listing import newest, place_of
from femhundre_services.scoring.history.live_games import LiveGames
from femhundre_services.scoring.ratings.feature import player_asked_about
from femhundre_services.store.shared.game_results import Kind, parse_result
from femhundre_services.store.shared.live_index import LiveEntry
from femhundre_services.store.shared.player_results import history

_LIVE_POSITION, _PLACE = r"[0-9a-f]{1,47}", r"[0-9]{27}"
_END_OF_TIME = 253_402_300_800_000  # the year 10000 in Unix milliseconds, where a Timestamp stops
_HISTORY_PAGE = 200
_MOST_HISTORY_PAGES = 25

Found = tuple[Iterable[ListedGame], str]
"""A page's games, and the position after which the next page starts, which is empty if there is none."""


def _limit(request: ListGamesRequest, field: str, unset: int) -> int:
    """A time in milliseconds. Games' times are whole milliseconds, so rounding up keeps comparisons exact."""
    if not request.HasField(field):  # type: ignore[arg-type]
        return unset
    time: Timestamp = getattr(request, field)
    if not (0 <= time.nanos < 10**9 and abs(time.seconds) * 1000 < _END_OF_TIME):
        raise invalid(field, FIELD_MALFORMED, f"{field} is not a valid timestamp")
    return time.seconds * 1000 - (-time.nanos // 10**6)


class _Filter:
    def __init__(self, request: ListGamesRequest, *, with_private: bool) -> None:
        if request.seats and not MIN_SEATS <= request.seats <= MAX_SEATS:
            raise out_of_range("seats", MIN_SEATS, MAX_SEATS)
        self.player_id = request.player_id and checked_id(request.player_id, "player_id")
        self.since, self.before = _limit(request, "since", 0), _limit(request, "before", _END_OF_TIME)
        sizes = [request.seats] if request.seats else range(MIN_SEATS, MAX_SEATS + 1)
        rated = [request.rated] if request.HasField("rated") else [False, True]
        self.kinds = {Kind(*kind) for kind in product(sizes, rated, {False, with_private})}

    def matches(self, kind: Kind, time: Timestamp) -> bool:
        return kind in self.kinds and self.since <= time.ToMilliseconds() < self.before


def _ended(result: GameResult) -> ListedGame:
    return ListedGame(
        setup=result.setup,
        start_time=result.start_time,
        rounds=result.rounds,
        totals=[seat.total for seat in result.seats],
        result=result,
    )


class GameLists(Part):
    @rpc(Access.READER, costly=True)
    async def list_player_games(self, request: ListPlayerGamesRequest, call: Call) -> ListPlayerGamesResponse:
        player = await player_asked_about(self.process, request.player_id, call)
        page = Page(request, call, scope=player.player_id)
        games, last = await self._history(player.player_id, page, call)
        response = ListPlayerGamesResponse(next_page_token=page.token_after(last))
        async for game in giving_way(games):
            response.games.append(game)
        return response

    @rpc(Access.READER, costly=True)
    async def list_games(self, request: ListGamesRequest, call: Call) -> ListGamesResponse:
        by_player = bool(request.player_id) and not request.live
        wanted = _Filter(request, with_private=bool(request.player_id) or may_learn_of_all(call))
        rated = request.rated if request.HasField("rated") else None
        scope = f"{request.live} {wanted.player_id} {wanted.since} {wanted.before} {request.seats} {rated}"
        page = Page(request, call, _LIVE_POSITION if request.live else NUMBER if by_player else _PLACE, scope)
        if request.live:
            games, last = await self._live(wanted, page, call)
        elif by_player:
            games, last = await self._of_player(wanted, page, call)
        else:
            games, last = await self._of_everybody(wanted, page)
        response = ListGamesResponse(next_page_token=page.token_after(last))
        async for game in giving_way(games):
            response.games.append(game)
        return response

    async def _of_everybody(self, wanted: _Filter, page: Page) -> Found:
        below = page.after or place_of(wanted.before)
        found = await newest(self.store, wanted.kinds, wanted.since, below, page.size + 1)
        games = (_ended(result) for _, stored in found[: page.size] if (result := parse_result(stored)))
        return games, found[page.size - 1][0] if len(found) > page.size else ""

    async def _of_player(self, wanted: _Filter, page: Page, call: Call) -> Found:
        def matches(result: GameResult) -> bool:
            return wanted.matches(Kind.of(result.setup, result.rated), result.end_time)

        results, last = await self._history(wanted.player_id, page, call, matches)
        return map(_ended, results), last

    async def _history(
        self, player_id: str, page: Page, call: Call, matches: Callable[[GameResult], bool] = lambda _: True
    ) -> tuple[list[GameResult], str]:
        """What the caller may learn of a player's history, and the next page's position.

        One call reads only so much of it, so the page may come out short.
        """
        shown: dict[int, GameResult] = {}
        last, count = page.offset, page.size + 1
        for _ in range(_MOST_HISTORY_PAGES):
            results = await history(self.store, player_id, last, count)
            async for last, result in giving_way(results):
                if result and matches(result) and may_learn_of(call, result.setup):
                    if len(shown) == page.size:
                        return list(shown.values()), str(min(shown))
                    shown[last] = result
            if not results:
                return list(shown.values()), ""
            count = _HISTORY_PAGE
        return list(shown.values()), str(last)

    async def _live(self, wanted: _Filter, page: Page, call: Call) -> Found:
        def matches(game: LiveEntry) -> bool:
            return Kind(game.seats, game.rated, private=False) in wanted.kinds

        span = range(wanted.since, wanted.before)
        return await self.process.one(LiveGames).page(call, page, wanted.player_id, span, matches)
