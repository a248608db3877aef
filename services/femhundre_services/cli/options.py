"""The options that several commands share, and the store that they name."""

from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from femhundre_services.store.connection import Store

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
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def run(work: Coroutine[Any, Any, Result]) -> Result:
    import uvloop

    return uvloop.run(work)


@contextmanager
def redis_url(
    data: Path | None, redis: str | None, *, share: bool = True, create: bool = False
) -> Iterator[str]:
    """The Redis that --data or --redis names. A folder's own server runs for as long as the block."""
    import os

    from femhundre_services.operations.local_redis import default_data_dir, local_redis
    from femhundre_services.store.errors import OperatorError

    if data is not None and redis is not None:
        # What was typed counts for more than what the environment holds.
        redis_typed = redis != os.environ.get("FEMHUNDRE_REDIS")
        if redis_typed == (data != Path(os.environ.get("FEMHUNDRE_DATA", "\0"))):
            raise OperatorError("Name the store with either --data or --redis, not both")
        redis = redis if redis_typed else None
    if redis is not None:
        yield redis
    else:
        with local_redis(data or default_data_dir(), share=share, create=create) as url:
            yield url


def with_store(
    data: Path | None,
    redis: str | None,
    work: Callable[["Store"], Awaitable[Result]],
    *,
    create: bool = False,
) -> Result:
    """Run an operator's command on the store, whether or not the services are running."""
    from femhundre_services.runtime.settings import load_settings
    from femhundre_services.store.opening import open_store

    async def opened(url: str) -> Result:
        settings = load_settings()
        timeout = max(settings.redis_timeout, 10)
        async with open_store(url, wait_replicas=settings.wait_replicas, timeout=timeout) as store:
            return await work(store)

    with redis_url(data, redis, create=create) as url:
        return run(opened(url))
