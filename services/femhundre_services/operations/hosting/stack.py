"""The three services and the gateway in one process."""

import errno
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from femhundre_services import gateway
from femhundre_services.operations.hosting.home_network import home_address
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.operations.in_process import operator_client
from femhundre_services.operations.local.data_folder import private_socket
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.errors import OperatorError, StoreUnavailable

_ALL_INTERFACES = ("0.0.0.0", "::")
_SPARE_PORTS = 10


@dataclass(frozen=True)
class Stack:
    target: str
    """Where a gRPC client on this machine connects."""
    page: str
    public_url: str
    """The page's address for other devices. Empty if there is none."""
    web_port: int
    members_only: bool
    first_invitation: str
    """At a members-only server that has no player yet, a link for one. Otherwise empty."""


@asynccontextmanager
async def whole_stack(settings: Settings, *, lan: bool = False) -> AsyncIterator[Stack]:
    """Serve everything until the block ends. With `lan`, invite links name this machine's address."""
    public_host = _public_host(settings) if lan and not settings.public_url else None
    async with AsyncExitStack() as stack:
        inner = stack.enter_context(private_socket())
        hosted = await stack.enter_async_context(
            hosting(settings.model_copy(update={"private_socket": inner}))
        )
        ports = _web_ports(settings)
        for port in ports:
            public_url = _url(settings, public_host, port) if public_host else settings.public_url
            web = settings.model_copy(update={"web_port": port, "public_url": public_url})
            try:
                await stack.enter_async_context(gateway.serving(web, f"unix:{inner}", hosted.methods))
                break
            except OperatorError as error:
                if port == ports[-1] or getattr(error.__cause__, "errno", None) != errno.EADDRINUSE:
                    raise
        page = _url(settings, hosted.target.rpartition(":")[0], port)
        hosted.process.replicas.own.page_url = public_url or page
        with suppress(StoreUnavailable):  # the next check-in publishes the address anyway
            await hosted.process.replicas.check_in()
        process, members_only, invitation = hosted.process, hosted.process.admission.members_only, ""
        if members_only and await process.players.are_none():
            invitation = (await operator_client(process).admin.invite(page_url=public_url or page)).link.url
        yield Stack(hosted.target, page, public_url, port, members_only, invitation)


def _public_host(settings: Settings) -> str:
    if settings.host not in _ALL_INTERFACES:
        return f"[{settings.host}]" if ":" in settings.host else settings.host
    if address := home_address():
        return address
    raise OperatorError("This machine has no address on a network, so --lan has nothing to offer")


def _web_ports(settings: Settings) -> list[int]:
    """The ports to try in turn. Never port 0, since the gateway needs its own address before it listens."""
    if settings.web_port == 0:
        return [_free_port() for _ in range(_SPARE_PORTS)]
    if "web_port" in settings.model_fields_set:
        return [settings.web_port]
    # A browser remembers its player by port, so the next run should pick the same one.
    return [*range(settings.web_port, settings.web_port + _SPARE_PORTS), _free_port()]


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _url(settings: Settings, host: str, port: int) -> str:
    return f"{'https' if settings.tls_cert else 'http'}://{host}:{port}"
