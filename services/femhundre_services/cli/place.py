"""The one way in which a command chooses where to work. An operator names a store, and an admin a server."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from femhundre_services.cli.option_groups import with_options
from femhundre_services.cli.options import run
from femhundre_services.cli.remote import CaFileOption, Server, TlsOption, TokenOption
from femhundre_services.cli.values import ADDRESS, PATH, STRIPPED
from femhundre_services.runtime.typed_values import variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_client import Client, Patience
    from femhundre_services.runtime.process import Process

Result = TypeVar("Result")


@dataclass(frozen=True)
class StorePlace:
    """Each field is an option. They have no `envvar`, since the variables count only if none is typed."""

    data: Annotated[
        Path | None,
        PATH,
        typer.Option(metavar="DIR", help="The data folder. Default: FEMHUNDRE_DATA, or the user's own."),
    ] = None
    redis: Annotated[
        str | None,
        STRIPPED,
        typer.Option(metavar="URL", help="A Redis or Cluster to use instead. Default: FEMHUNDRE_REDIS."),
    ] = None
    archive: Annotated[
        str | None,
        STRIPPED,
        typer.Option(
            metavar="URL",
            help="The archive: sqlite:///PATH or postgresql://…. "
            "Default: FEMHUNDRE_ARCHIVE, or the store's own.",
        ),
    ] = None

    @property
    def store(self) -> str | Path:
        """A Redis's URL, or a data folder. Beside a Redis, a folder holds only the archive."""
        from femhundre_services.store.archive.finding import default_data_dir

        if self.data is None and self.redis is None:
            return variable("REDIS") or Path(variable("DATA") or default_data_dir())
        return self.redis if self.redis is not None else self.data or default_data_dir()

    @property
    def archive_url(self) -> str | None:
        """None for a Redis that is left to find its own."""
        from femhundre_services.store.archive.finding import local_archive

        archive = self.archive
        # Where --data has overridden the environment's Redis, it overrides that Redis's archive too.
        if archive is None and not (self.data and variable("REDIS")):
            archive = variable("ARCHIVE")
        if archive is None and self.data and self.redis and (self.data.expanduser() / "redis").exists():
            raise OperatorError(f"{self.data} has a store of its own: name either it or --redis, not both")
        folder = self.store if isinstance(self.store, Path) else self.data
        return local_archive(folder) if archive is None and folder else archive

    @property
    def store_name(self) -> str:
        """For printing: any password is left out."""
        from femhundre_services.store.redis.clients import address_of

        return f"Redis at {address_of(self.store)}" if isinstance(self.store, str) else str(self.store)

    @contextmanager
    def redis_url(self, *, share: bool = True, create: bool = False) -> Iterator[str]:
        """A folder's own server runs for as long as the block."""
        from femhundre_services.operations.local.data_folder import local_redis

        if isinstance(self.store, str):
            yield self.store
        else:
            with local_redis(self.store, share=share, create=create) as url:
                yield url

    def on_store(
        self, work: Callable[["Process"], Awaitable[Result]], *, create: bool = False, logs_only: bool = False
    ) -> Result:
        """Run an operator's command, whether or not the services are running."""
        from femhundre_services.operations.in_process import as_operator

        with self.redis_url(create=create) as url:
            return run(as_operator(url, self.archive_url, work, logs_only=logs_only))


@dataclass(frozen=True)
class Place(StorePlace):
    # FEMHUNDRE_SERVER is not read: it is often set for playing, and these commands mean the store by default.
    server: Annotated[
        str | None, ADDRESS, typer.Option(metavar="HOST:PORT", help="Do it on this server, not on a store.")
    ] = None
    token: TokenOption = None
    tls: TlsOption = False
    ca_file: CaFileOption = None

    def __post_init__(self) -> None:
        if self.server is not None and (self.data or self.redis or self.archive):
            raise OperatorError("name either a server with --server, or a store with --data or --redis")

    def call(
        self,
        work: Callable[["Client"], Awaitable[Result]],
        *,
        as_admin: bool = True,
        patience: "Patience | None" = None,
    ) -> Result:
        """Give `work` a client of the API. On a store it is an operator's, and calls within this process."""
        if self.server is not None:
            server = Server(self.server, self.tls, self.ca_file, self.token)
            return (server.call_signed_in if as_admin or server.given_token else server.call)(work, patience)
        if self.token:
            raise OperatorError("--token needs --server")
        from femhundre_services.operations.in_process import operator_client

        return self.on_store(lambda process: work(operator_client(process)))


with_store, with_place = with_options(StorePlace), with_options(Place)
