"""What the commands that run the club share. An operator names a store, and an admin names a server."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias, TypeVar

import typer

from femhundre_services.cli.option_groups import with_options
from femhundre_services.cli.options import (
    ArchiveOption,
    DataOption,
    RedisOption,
    check_text,
    run,
    with_store,
)
from femhundre_services.cli.remote import CaFileOption, TlsOption, connected
from femhundre_services.cli.values import ADDRESS
from femhundre_services.runtime.typed_values import variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre.v1.admin_pb2 import Member
    from femhundre_client import Admin, Client
    from femhundre_services.accounts.members.feature import Club
    from femhundre_services.store.redis.connection import Store

Result = TypeVar("Result")
AnyClub: TypeAlias = "Club | Admin"
_MOST_IDS_NAMED = 5

PlayerArgument = Annotated[
    str,
    typer.Argument(metavar="PLAYER", help="A player's id, or their name or user name if nobody shares it."),
]
# FEMHUNDRE_SERVER is not read: it is often set for playing, and these commands mean the store by default.
_ServerOption = Annotated[
    str | None,
    ADDRESS,
    typer.Option("--server", metavar="HOST:PORT", help="Do it as an admin of this server, not on a store."),
]
_TokenOption = Annotated[
    str | None, typer.Option("--token", help="Be the player who has this token. Default: FEMHUNDRE_TOKEN.")
]


@dataclass(frozen=True)
class Place:
    """Where a command does its work. Each field is an option."""

    data: DataOption = None
    redis: RedisOption = None
    archive: ArchiveOption = None
    server: _ServerOption = None
    token: _TokenOption = None
    tls: TlsOption = False
    ca_file: CaFileOption = None

    def __post_init__(self) -> None:
        if self.server is not None and (self.data or self.redis or self.archive):
            raise OperatorError("name either a server with --server, or a store with --data or --redis")
        if self.server is None and self.token:
            raise OperatorError("--token needs --server")


with_place = with_options(Place)


def saved_token(place: Place) -> str:
    """--token, or else that of the player who last played on that server from here."""
    from femhundre_client.terminal.tokens import TokenFile

    assert place.server is not None
    token, path = place.token or variable("TOKEN"), variable("TOKEN_FILE")
    try:
        tokens = [token] if token else TokenFile(Path(path) if path else None, place.server).tokens()
    except ValueError as error:
        raise OperatorError(str(error)) from None
    if not tokens:
        raise OperatorError(
            f"sign in first with `femhundre account sign-in --server {place.server}`, or give --token"
        )
    return tokens[0].strip()


@asynccontextmanager
async def signed_in(place: Place) -> AsyncIterator["Client"]:
    assert place.server is not None
    async with connected(place.server, place.tls, place.ca_file) as server:
        yield server.sign_in(saved_token(place))


def as_operator(place: Place, work: Callable[["Club"], Awaitable[Result]]) -> Result:
    from femhundre_services.accounts.members.feature import Club
    from femhundre_services.runtime.errors import ApiError
    from femhundre_services.runtime.settings import load_settings
    from femhundre_services.store.shared.audit_log import Actor

    def on_store(store: "Store") -> Awaitable[Result]:
        return work(Club(store, load_settings(), Actor()))

    try:
        return with_store(place.data, place.redis, on_store, archive=place.archive)
    except ApiError as error:
        raise OperatorError(error.message) from None


def with_club(place: Place, work: Callable[[AnyClub], Awaitable[Result]]) -> Result:
    async def on_server() -> Result:
        async with signed_in(place) as client:
            return await work(client.admin)

    return as_operator(place, work) if place.server is None else run(on_server())


async def members_called(club: AnyClub, who: str) -> list["Member"]:
    """Those with this id, name or user name, in any letter case, or shown as `Name #1a2b3c`."""
    from femhundre_services.game.search import id_tag, is_called

    check_text({"the player's name": who})
    found = {
        member.player_id: member
        for query in filter(None, (who, id_tag(who)))
        async for member in club.members(query)
    }
    return [each for each in found.values() if is_called(who, each.player_id, each.name, each.user_name)]


async def the_player_id(club: AnyClub, who: str) -> str:
    ids = [member.player_id for member in await members_called(club, who)]
    # Anyone may take another player's id as their name, so an id comes first.
    if (as_id := who.strip().lower()) in ids:
        return as_id
    if not ids:
        raise OperatorError(f"no player has the name or id {who!r}")
    if len(ids) > 1:
        some = ", ".join(ids[:_MOST_IDS_NAMED]) + ", …" * (len(ids) > _MOST_IDS_NAMED)
        raise OperatorError(f"{len(ids)} players are called {who!r}: name one by id ({some})")
    return ids[0]
