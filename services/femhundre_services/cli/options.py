"""The options that several commands share, and the store that they name."""

import os
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.store.redis.connection import Store

Result = TypeVar("Result")

DataOption = Annotated[
    Path | None,
    typer.Option(
        "--data", envvar="FEMHUNDRE_DATA", metavar="DIR", help="The data folder. Default: the user's own."
    ),
]
RedisOption = Annotated[
    str | None,
    typer.Option(
        "--redis", envvar="FEMHUNDRE_REDIS", metavar="URL", help="A Redis server or Cluster to use instead."
    ),
]
ArchiveOption = Annotated[
    str | None,
    typer.Option(
        "--archive",
        envvar="FEMHUNDRE_ARCHIVE",
        metavar="URL",
        help="The archive of ended games: sqlite:///PATH or postgresql://…. Default: the data folder's own.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def port_option(*names: str, help: str) -> Any:
    return typer.Option(*names, min=0, max=65_535, metavar="PORT", help=help)


def check_text(texts: Mapping[str, str | None]) -> None:
    """Refuse text that is not valid UTF-8. Arguments may hold any bytes, but a protobuf string may not."""
    for what, text in texts.items():
        try:
            (text or "").encode()
        except UnicodeEncodeError:
            raise OperatorError(f"{what} is not valid UTF-8: check the terminal's encoding") from None


def run(work: Coroutine[Any, Any, Result]) -> Result:
    import uvloop

    return uvloop.run(work)


@contextmanager
def redis_url(
    data: Path | None, redis: str | None, *, share: bool = True, create: bool = False
) -> Iterator[str]:
    """The Redis that --data or --redis names. A folder's own server runs for as long as the block."""
    from femhundre_services.operations.local.data_folder import local_redis

    chosen = chosen_store(data, redis)
    if isinstance(chosen, str):
        yield chosen
    else:
        with local_redis(chosen, share=share, create=create) as url:
            yield url


def archive_url(data: Path | None, redis: str | None, archive: str | None) -> str | None:
    """The archive that --archive names, or else the data folder's own. With --redis there may be none."""
    from femhundre_services.operations.local.data_folder import local_archive

    chosen = chosen_store(data, redis)
    if isinstance(chosen, str):
        return archive
    # Where --data has overridden the environment's Redis, it overrides that Redis's archive too.
    is_another_stores = redis is not None and archive == os.environ.get("FEMHUNDRE_ARCHIVE")
    return local_archive(chosen) if archive is None or is_another_stores else archive


def store_name(data: Path | None, redis: str | None) -> str:
    """The store that --data or --redis names, for printing: any password is left out."""
    from femhundre_services.store.redis.clients import address_of

    chosen = chosen_store(data, redis)
    return f"Redis at {address_of(chosen)}" if isinstance(chosen, str) else str(chosen)


def chosen_store(data: Path | None, redis: str | None) -> str | Path:
    """A Redis's URL, or a data folder."""
    from femhundre_services.operations.local.data_folder import default_data_dir

    if data is not None and redis is not None:
        # An option on the command line overrides an environment variable.
        redis_typed = redis != os.environ.get("FEMHUNDRE_REDIS")
        if redis_typed == (data != Path(os.environ.get("FEMHUNDRE_DATA", "\0"))):
            raise OperatorError("Name the store with either --data or --redis, not both")
        redis = redis if redis_typed else None
    return redis if redis is not None else data or default_data_dir()


def with_store(
    data: Path | None,
    redis: str | None,
    work: Callable[["Store"], Awaitable[Result]],
    *,
    archive: str | None = None,
    create: bool = False,
) -> Result:
    """Run an operator's command on the store, whether or not the services are running."""
    import structlog
    from redis.exceptions import ResponseError

    from femhundre_services.runtime.logs import configure_logs
    from femhundre_services.runtime.settings import load_settings
    from femhundre_services.store.opening import open_store
    from femhundre_services.store.rights import check_rights, is_about_rights, lacking_rights

    async def opened(url: str) -> Result:
        settings = load_settings()
        if not structlog.is_configured():  # Its default would write into the command's output.
            configure_logs(settings)
        timeout = max(settings.redis_timeout, 10)
        async with open_store(
            url,
            archive=archive_url(data, redis, archive),
            wait_replicas=settings.wait_replicas,
            timeout=timeout,
        ) as store:
            await check_rights(store, may_only_read=True)
            try:
                return await work(store)
            except ResponseError as error:
                if is_about_rights(error):  # a user who may only read has tried more
                    raise lacking_rights(error) from error
                raise

    with redis_url(data, redis, create=create) as url:
        return run(opened(url))
