"""Lists games: from the index of ended games, from a player's history, or from the live games."""

from collections.abc import Iterable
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
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.privacy import may_learn_of, may_learn_of_all
from femhundre_services.runtime.serving.reads import give_way, giving_way
from femhundre_services.scoring.history.listing import newest, place_of
from femhundre_services.scoring.history.live_games import LiveGames
from femhundre_services.scoring.history.pad_games import newest_pads, pad_result
from femhundre_services.scoring.ratings.feature import player_asked_about
from femhundre_services.store.shared.game_results import Kind, millis, parse_result
from femhundre_services.store.shared.live_index import LiveEntry
from femhundre_services.store.shared.player_results import history

_LIVE_POSITION, _PLACE = r"[0-9a-f]{1,47}", r"[0-9]{27}"
_IN_HISTORY = rf"[0-9]{{1,12}}(-{_PLACE})?"  # how far the results have come, and the pads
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

    def matches(self, result: GameResult) -> bool:
        is_of_kind = Kind.of(result.setup, result.rated) in self.kinds
        return is_of_kind and self.since <= millis(result.end_time) < self.before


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
        page = Page(request, call, _IN_HISTORY, player.player_id)
        wanted = _Filter(ListGamesRequest(), with_private=True)
        wanted.player_id = player.player_id
        games, last = await self._history(wanted, page, call)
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
        page = Page(
            request, call, _LIVE_POSITION if request.live else _IN_HISTORY if by_player else _PLACE, scope
        )
        if request.live:
            games, last = await self._live(wanted, page, call)
        elif by_player:
            results, last = await self._history(wanted, page, call)
            games = map(_ended, results)
        else:
            games, last = await self._of_everybody(wanted, page, call)
        response = ListGamesResponse(next_page_token=page.token_after(last))
        async for game in giving_way(games):
            response.games.append(game)
        return response

    async def _of_everybody(self, wanted: _Filter, page: Page, call: Call) -> Found:
        below, count = page.after or place_of(wanted.before), page.size + 1
        found: list[tuple[str, bytes | str]] = [
            *await newest(self.store, wanted.kinds, wanted.since, below, count),
            *await newest_pads(self.process, call, "", wanted.kinds, wanted.since, below, count),
        ]
        found.sort(key=lambda each: each[0], reverse=True)
        results = [
            parse_result(each) if isinstance(each, bytes) else await pad_result(self.process, call, each)
            async for _, each in giving_way(found[: page.size])
        ]
        return map(_ended, filter(None, results)), found[page.size - 1][0] if len(found) > page.size else ""

    async def _history(self, wanted: _Filter, page: Page, call: Call) -> tuple[list[GameResult], str]:
        """What the caller may learn of a player's games, on screens and on pads, merged by their ends."""
        first, _, pad_place = page.after.partition("-")
        position, below = int(first or 0), pad_place or place_of(wanted.before)
        games, unread = await self._on_screens(wanted, position, page.size + 1, call)
        pads = await newest_pads(
            self.process, call, wanted.player_id, wanted.kinds, wanted.since, below, page.size + 1
        )
        shown = []
        for _ in range(page.size):
            if games and not (pads and pads[0][0] > place_of(millis(games[0][1].end_time))):
                position, result = games.pop(0)
                shown.append(result)
            elif pads and (games or not unread):
                pad_place, pad_id = pads.pop(0)
                if of_pad := await pad_result(self.process, call, pad_id, wanted.player_id):
                    shown.append(of_pad)
                await give_way()
        position = unread if unread and not games else position
        return shown, f"{position}-{pad_place}".rstrip("-") if games or pads or unread else ""

    async def _on_screens(
        self, wanted: _Filter, last: int, count: int, call: Call
    ) -> tuple[list[tuple[int, GameResult]], int]:
        """One call reads only so much of a history. If it stops short, it also gives the position reached."""
        shown: list[tuple[int, GameResult]] = []
        for number in range(_MOST_HISTORY_PAGES):
            results = await history(self.store, wanted.player_id, last, _HISTORY_PAGE if number else count)
            async for last, result in giving_way(results):
                if result and wanted.matches(result) and may_learn_of(call, result.setup):
                    shown.append((last, result))
                    if len(shown) == count:
                        return shown, 0
            if not results:
                return shown, 0
        return shown, last

    async def _live(self, wanted: _Filter, page: Page, call: Call) -> Found:
        def matches(game: LiveEntry) -> bool:
            return Kind(game.seats, game.rated, private=False) in wanted.kinds

        span = range(wanted.since, wanted.before)
        return await self.process.one(LiveGames).page(call, page, wanted.player_id, span, matches)
