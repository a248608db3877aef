"""The options that several commands share, and the store that they name."""

from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from femhundre_services.cli.values import PATH, STRIPPED
from femhundre_services.runtime.typed_values import variable
from femhundre_services.store.errors import OperatorError

if TYPE_CHECKING:
    from femhundre_services.store.redis.connection import Store

Result = TypeVar("Result")

# These have no `envvar`, so that None means "not typed". `chosen_store` and `archive_url` read the variables.
DataOption = Annotated[
    Path | None,
    PATH,
    typer.Option(
        "--data", metavar="DIR", help="The data folder. Default: FEMHUNDRE_DATA, or the user's own."
    ),
]
RedisOption = Annotated[
    str | None,
    STRIPPED,
    typer.Option(
        "--redis", metavar="URL", help="A Redis or Cluster to use instead. Default: FEMHUNDRE_REDIS."
    ),
]
ArchiveOption = Annotated[
    str | None,
    STRIPPED,
    typer.Option(
        "--archive",
        metavar="URL",
        help="The archive: sqlite:///PATH or postgresql://…. Default: FEMHUNDRE_ARCHIVE, or the folder's.",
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
    # Where --data has overridden the environment's Redis, it overrides that Redis's archive too.
    if archive is None and not (data and variable("REDIS")):
        archive = variable("ARCHIVE")
    return local_archive(chosen) if archive is None and isinstance(chosen, Path) else archive


def store_name(data: Path | None, redis: str | None) -> str:
    """The store that --data or --redis names, for printing: any password is left out."""
    from femhundre_services.store.redis.clients import address_of

    chosen = chosen_store(data, redis)
    return f"Redis at {address_of(chosen)}" if isinstance(chosen, str) else str(chosen)


def chosen_store(data: Path | None, redis: str | None) -> str | Path:
    """A Redis's URL, or a data folder. The variables count only if neither option is given."""
    from femhundre_services.operations.local.data_folder import default_data_dir

    if data is None and redis is None:
        folder, redis = variable("DATA"), variable("REDIS")
        data = Path(folder) if folder else None
    if data is not None and redis is not None:
        raise OperatorError("Name the store with either --data or --redis, not both")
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

    from femhundre_services.runtime.settings import load_settings
    from femhundre_services.runtime.telemetry.log_lines import configure_logs
    from femhundre_services.store.opening import open_store
    from femhundre_services.store.redis.rights import check_rights, is_about_rights, lacking_rights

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
