"""Lets the page tell a quiet HTTP stream from a dead connection, as a ping does on its WebSocket."""

import asyncio

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

PULSE_SECONDS = 2.0
_HEADER = "femhundre-pulse"
_EMPTY_ENVELOPE = {"type": "http.response.body", "body": bytes(5), "more_body": True}


def with_pulse(app: ASGIApp) -> ASGIApp:
    """Sends empty envelopes between a stream's messages, but only on request: other clients reject them."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or _HEADER not in Headers(scope=scope):
            return await app(scope, receive, send)
        pulse: asyncio.Task[None] | None = None

        async def keep_pulsing() -> None:
            while True:
                await asyncio.sleep(PULSE_SECONDS)
                await send(_EMPTY_ENVELOPE)

        async def send_between_pulses(message: Message) -> None:
            nonlocal pulse
            if pulse:
                pulse.cancel()
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)[_HEADER] = "on"
            await send(message)
            if message.get("more_body"):
                pulse = asyncio.create_task(keep_pulsing())

        try:
            await app(scope, receive, send_between_pulses)
        finally:
            if pulse:
                pulse.cancel()

    return answer
