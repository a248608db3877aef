"""What the gateway answers at which path, and the headers that go with every answer."""

from typing import cast

from starlette.datastructures import MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route, Router
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from femhundre_services.gateway.endpoints import SERVICES, ServiceEndpoints
from femhundre_services.gateway.failures import REASON_TRAILER
from femhundre_services.gateway.relay import PASSED_HEADERS, Relay
from femhundre_services.runtime.settings import Settings
from femhundre_web import STATIC

HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # The files have no version in their names, so a browser must ask whether they have changed.
    "cache-control": "no-cache",
}

PROTOCOL_HEADERS = (
    "connect-protocol-version",
    "connect-timeout-ms",
    "grpc-timeout",
    "x-grpc-web",
    "x-user-agent",
)
STATUS_HEADERS = (
    REASON_TRAILER,
    f"trailer-{REASON_TRAILER}",
    "grpc-status",
    "grpc-message",
    "grpc-status-details-bin",
)


def site(settings: Settings, relay: Relay) -> ASGIApp:
    async def health(request: Request) -> Response:
        return PlainTextResponse("draining\n", 503) if relay.draining else PlainTextResponse("ok\n")

    async def page_settings(request: Request) -> Response:
        return JSONResponse({"publicUrl": settings.public_url})

    apis = [ServiceEndpoints(service, relay, settings.max_message_bytes) for service in SERVICES]
    router = Router(
        [
            *(Route(f"{api.path}/{{method}}", cast(ASGIApp, api)) for api in apis),
            Route("/healthz", health),
            Route("/settings.json", page_settings),
            Mount("/", ExceptionMiddleware(StaticFiles(directory=STATIC, html=True))),
        ]
    )
    return CORSMiddleware(
        _with_headers(router),
        allow_origins=settings.allowed_origins,
        allow_methods=("POST",),
        allow_headers=PASSED_HEADERS + PROTOCOL_HEADERS,
        expose_headers=STATUS_HEADERS,
    )


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app(scope, receive, send_with_headers)

    return answer
