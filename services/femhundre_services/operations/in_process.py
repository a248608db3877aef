"""Lets an operator's command call the API with no server: the Python client calls the handlers directly."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

import grpc
import structlog
from redis.exceptions import ResponseError

from femhundre_client import Client, Patience
from femhundre_services.features import FEATURES
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.dispatch import handlers_of
from femhundre_services.runtime.settings import Settings, load_settings
from femhundre_services.runtime.telemetry.log_lines import configure_logs
from femhundre_services.store.archive.finding import is_bound
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.opening import open_store
from femhundre_services.store.redis.rights import check_rights, is_about_rights, lacking_rights

Result = TypeVar("Result")


async def as_operator(
    redis: str, archive: str | None, work: Callable[[Process], Awaitable[Result]], *, logs_only: bool = False
) -> Result:
    """A store of an older format is upgraded first, unless the work only reads its logs."""
    settings = operators_settings()
    timeout = max(settings.redis_timeout, 10)
    async with open_store(
        redis,
        archive=archive,
        data=settings.data,
        wait_replicas=settings.wait_replicas,
        timeout=timeout,
        partitions=settings.partitions,
    ) as store:
        await check_rights(store, may_only_read=True)
        try:
            process = Process(settings, store, FEATURES)
            if not logs_only:
                await _refuse_to_upgrade_from_afar(process)
                await process.upgrade_store()
            return await work(process)
        except ResponseError as error:
            if is_about_rights(error):  # a user who may only read has tried more
                raise lacking_rights(error) from error
            raise


async def _refuse_to_upgrade_from_afar(process: Process) -> None:
    """The store's history would move to this machine, which may be a laptop or a short-lived container."""
    store = process.store
    is_near = store.is_on_this_machine or urlsplit(store.url).hostname in ("localhost", "127.0.0.1", "::1")
    if store.is_older and not (
        is_near or store.archive.is_named or process.settings.data or await is_bound(store)
    ):
        raise OperatorError(
            "The store must be upgraded, which moves its results to an archive. "
            "Start the services once, or name the archive with --archive or FEMHUNDRE_ARCHIVE"
        )


def operators_settings() -> Settings:
    settings = load_settings()
    if not structlog.is_configured():  # Its default would write into the command's output.
        configure_logs(settings)
    return settings


def operator_client(process: Process) -> Client:
    """It never retries or times out, and a handler's own exception reaches its caller."""
    patience = Patience(overall=0, attempt=math.inf, silence=math.inf)
    return Client(channel=cast(grpc.aio.Channel, _Channel(process)), patience=patience)


class OperatorCall(Call):
    is_operator = True

    def __init__(self, process: Process) -> None:
        super().__init__({}, process.settings)
        self.responses: asyncio.Queue[object] = asyncio.Queue(1)

    def peer(self) -> str:
        return "local"

    def seconds_to_answer(self, at_most: float) -> float:
        return math.inf

    async def send(self, response: object) -> None:
        await self.responses.put(response)


class _Stream:
    """As much of gRPC's stream as the client uses."""

    def __init__(self, handling: Awaitable[None], call: OperatorCall) -> None:
        async def run() -> None:
            try:
                await handling
            except Exception as error:
                await call.send(error)
            else:
                await call.send(grpc.aio.EOF)

        self._call, self.cancel = call, asyncio.create_task(run()).cancel

    async def read(self) -> object:
        if isinstance(response := await self._call.responses.get(), Exception):
            raise response
        return response

    async def __aiter__(self) -> AsyncIterator[object]:
        while (response := await self.read()) is not grpc.aio.EOF:
            yield response


class _Channel:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._handlers = {handler.rpc.name: handler for handler in handlers_of(process)}

    def unary_unary(self, path: str, **_: object) -> Callable[..., Any]:
        def invoke(request: object, **_: object) -> object:
            handler, call = self._handlers[path.rpartition("/")[2]], OperatorCall(self._process)
            handling = getattr(self._process.one(handler.part), handler.name)(request, call)
            return _Stream(handling, call) if handler.rpc.server_streaming else handling

        return invoke

    unary_stream = stream_stream = unary_unary
