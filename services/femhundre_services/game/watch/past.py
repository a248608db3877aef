"""Reads a game's past for a caller: a page of its log, or its table at an earlier version."""

from contextlib import aclosing

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2 import GetViewRequest, ListEventsRequest, ListEventsResponse
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.view_pb2 import Cursor, View
from femhundre_log.table.game import Game, fold
from femhundre_log.wire.public import Publication, view_of
from femhundre_services.game.play.pieces import log_in_pieces
from femhundre_services.game.play.seats import not_seated, viewer_of
from femhundre_services.runtime.errors import ApiError, out_of_range
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.paging import Page
from femhundre_services.runtime.serving.reads import costly, giving_way
from femhundre_services.store.shared.games import GameLogs

PAGE_POSITION = r"[0-9]{1,9}-[0-9a-f]{8}"  # a cursor's version and marker
_FEW_EVENTS = 64


def history_changed(cause: str = "The cursor is not in this game's log") -> ApiError:
    return ApiError(ErrorReason.HISTORY_CHANGED, f"{cause}: start over")


def game_not_over() -> ApiError:
    return ApiError(ErrorReason.GAME_NOT_OVER, "That is possible only once the game has ended")


def _version_not_reached() -> ApiError:
    return ApiError(ErrorReason.VERSION_NOT_REACHED, "The game has not reached that version")


def is_far_back(game: Game, version: int) -> bool:
    """Whether reading on from a version is costly. A player who catches up with the table must not queue."""
    return game.version - version > _FEW_EVENTS or bool(game.state.ended and game.version > version)


def commit_at(commits: list[Commit], cursor: Cursor) -> Commit:
    """The commit that holds a cursor's event, given a page of the log that begins at its version."""
    if cursor.marker and (not commits or commits[0].marker != cursor.marker):
        raise history_changed()
    if not commits:
        raise _version_not_reached()
    return commits[0]


async def list_events(
    logs: GameLogs, game: Game, request: ListEventsRequest, call: Call, page: Page
) -> ListEventsResponse:
    after = request.after
    if page.after:
        version, marker = page.after.split("-")
        after = Cursor(version=int(version), marker=int(marker, 16))
    viewer, response = viewer_of(game, call, request.spectate), ListEventsResponse()
    async with costly(call, when=bool(game.state.ended) or is_far_back(game, after.version)):
        commits = await logs.page(game.setup.game_id, after.version, page.size + 1)
        if after.version:
            commit_at(commits, after)
        async for commit in giving_way([c for c in commits if c.version > after.version][: page.size]):
            publication = Publication(commit, game)
            redactions = () if game.state.ended else publication.redactions(viewer)
            publication.write(response.updates.add(), redactions, after.version)
    if response.updates and (last := response.updates[-1].cursor).version < game.version:
        response.next_page_token = page.token_after(f"{last.version}-{last.marker:08x}")
    return response


async def game_at(logs: GameLogs, game: Game, version: int, call: Call) -> Game:
    """The game as it was at a version."""
    if version == game.version:
        return game
    if version == 0:
        raise out_of_range("version", 1, None)
    if version > game.version:
        raise _version_not_reached()
    earlier = None
    async with costly(call), aclosing(log_in_pieces(logs, game.setup.game_id)) as pieces:
        async for commits in pieces:
            if (earlier := fold(commits, earlier, until=version)).version == version:
                return earlier
    raise history_changed("The game's log has become shorter")


async def get_view(logs: GameLogs, game: Game, request: GetViewRequest, call: Call) -> View:
    viewer = viewer_of(game, call, request.spectate)
    if request.reveal and not game.state.ended:
        raise game_not_over()
    if request.HasField("seat") and request.seat != viewer:
        if request.seat >= game.state.seats:
            raise out_of_range("seat", 0, game.state.seats - 1)
        if not game.state.ended:
            raise not_seated()
        viewer = request.seat
    if request.HasField("version"):
        game = await game_at(logs, game, request.version, call)
    return view_of(game, viewer, reveal=request.reveal)
