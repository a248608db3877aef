"""Reads a game's past for a caller: a page of its log, or its table at an earlier version."""

import re

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.game_pb2 import GetViewRequest, ListEventsRequest, ListEventsResponse
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.view_pb2 import Cursor, View
from femhundre_log import Game, fold, view_of
from femhundre_log.public import Publication
from femhundre_services.game.seats import not_seated, viewer_of
from femhundre_services.runtime.call import Call
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.store.games import GameLogs

_EVENTS_FOR_A_CALL = 40
_PAGE_TOKEN = re.compile(r"([0-9]{1,9})-([0-9a-f]{8})")


def history_changed() -> ApiError:
    return ApiError(ErrorReason.HISTORY_CHANGED, "The cursor is not in this game's log: start over")


def game_not_over() -> ApiError:
    return ApiError(ErrorReason.GAME_NOT_OVER, "That is possible only once the game has ended")


def _version_not_reached() -> ApiError:
    return ApiError(ErrorReason.VERSION_NOT_REACHED, "The game has not reached that version")


def _checked(commits: list[Commit], cursor: Cursor) -> Commit:
    if cursor.marker and (not commits or commits[0].marker != cursor.marker):
        raise history_changed()
    if not commits:
        raise _version_not_reached()
    return commits[0]


async def commit_at(logs: GameLogs, game_id: str, cursor: Cursor) -> Commit:
    """The commit that holds a cursor's event."""
    return _checked(await logs.page(game_id, cursor.version, 1), cursor)


async def list_events(
    logs: GameLogs, game: Game, request: ListEventsRequest, call: Call, page_size: int
) -> ListEventsResponse:
    after = request.after
    if request.page_token:
        if not (token := _PAGE_TOKEN.fullmatch(request.page_token)):
            raise invalid("page_token is not one that this call gave")
        after = Cursor(version=int(token[1]), marker=int(token[2], 16))
    commits = await logs.page(game.setup.game_id, after.version, page_size + 1)
    if after.version:
        _checked(commits, after)
    viewer = viewer_of(game, call, request.spectate)
    response = ListEventsResponse()
    for commit in [commit for commit in commits if commit.version > after.version][:page_size]:
        publication = Publication(commit, game)
        redactions = () if game.state.ended else publication.redactions(viewer)
        publication.write(response.updates.add(), redactions, after.version)
    if response.updates and (last := response.updates[-1].cursor).version < game.version:
        response.next_page_token = f"{last.version}-{last.marker:08x}"
    return response


async def game_at(logs: GameLogs, game: Game, version: int, call: Call) -> Game:
    """The game as it was at a version. The caller's rate limit pays for the replay."""
    if version == game.version:
        return game
    if version == 0:
        raise invalid("version counts from 1")
    if version > game.version:
        raise _version_not_reached()
    call.allowance.spend(version // _EVENTS_FOR_A_CALL)
    return fold(await logs.page(game.setup.game_id, count=version), until=version)


async def get_view(logs: GameLogs, game: Game, request: GetViewRequest, call: Call) -> View:
    viewer = viewer_of(game, call, request.spectate)
    if request.reveal and not game.state.ended:
        raise game_not_over()
    if request.HasField("seat") and request.seat != viewer:
        if request.seat >= game.state.seats:
            raise invalid(f"seat must be from 0 to {game.state.seats - 1}")
        if not game.state.ended:
            raise not_seated()
        viewer = request.seat
    if request.HasField("version"):
        game = await game_at(logs, game, request.version, call)
    return view_of(game, viewer, reveal=request.reveal)
