"""What the gateway answers at which path, and the headers that go with every answer."""

import re
from typing import cast
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from femhundre_services.gateway import kept_player, page, protos, qr_codes
from femhundre_services.gateway.calls import Services
from femhundre_services.gateway.channels import Channels
from femhundre_services.gateway.endpoints import ServiceEndpoints
from femhundre_services.gateway.failures import ERROR_TRAILERS
from femhundre_services.gateway.pulse import with_pulse
from femhundre_services.gateway.readiness import services_not_ready
from femhundre_services.gateway.relay import PASSED_HEADERS
from femhundre_services.runtime.serving.handlers import APIS
from femhundre_services.runtime.settings import Settings

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # Only the page's script has a version in its name. A browser must ask whether the rest has changed.
    "cache-control": "no-cache",
    # Otherwise nginx holds a stream back until its buffer is full.
    "x-accel-buffering": "no",
}

PROTOCOL_HEADERS = (
    "connect-protocol-version",
    "connect-timeout-ms",
    "grpc-timeout",
    "x-grpc-web",
    "x-user-agent",
)
STATUS_HEADERS = (
    *ERROR_TRAILERS,
    *(f"trailer-{name}" for name in ERROR_TRAILERS),
    "grpc-status",
    "grpc-message",
    "grpc-status-details-bin",
)


def site(settings: Settings, services: Services, channels: Channels) -> ASGIApp:
    async def health(request: Request) -> Response:
        return PlainTextResponse("draining\n", 503) if services.draining else PlainTextResponse("ok\n")

    async def readiness(request: Request) -> Response:
        if not services.draining and (missing := await services_not_ready(channels)):
            return PlainTextResponse(f"not ready: {', '.join(missing)}\n", 503)
        return await health(request)

    apis = [ServiceEndpoints(service, services, settings) for service in APIS.values()]
    files = Router(page.routes(settings.public_url), redirect_slashes=False)
    router = Router(
        [
            *(Route(f"{api.path}/{{method}}", cast(ASGIApp, api)) for api in apis),
            kept_player.ROUTE,
            qr_codes.ROUTE,
            *protos.ROUTES,
            Route("/healthz", health),
            Route("/readyz", readiness),
            Mount("/", _mending_links(ExceptionMiddleware(files))),
        ]
    )
    return CORSMiddleware(
        _with_headers(with_pulse(router)),
        allow_origins=settings.allowed_origins,
        allow_methods=("POST",),
        allow_headers=PASSED_HEADERS + PROTOCOL_HEADERS,
        expose_headers=STATUS_HEADERS,
    )


def _mending_links(files: ASGIApp) -> ASGIApp:
    """Leads to the page if a link's `#` has become `%23`, or if punctuation follows the bare address."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        link = re.fullmatch(r"/(?:#(.*)|[^\w/]+)", scope["path"])
        # Relative, since a proxy may serve the page under a path of its own.
        root = "../" * (scope["raw_path"].count(b"/") - 1) or "./"
        await (RedirectResponse(f"{root}#{quote(link[1] or '/')}") if link else files)(scope, receive, send)

    return answer


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return answer
