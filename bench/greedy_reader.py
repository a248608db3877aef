"""A caller with no token who repeats one read on 40 connections, and prints a dot for each answer.

It reads a JSON object from its input: the transport, the two ports, the method, and requests to take in turn.
"""

import asyncio
import json
import struct
import sys
from collections.abc import Iterator
from itertools import cycle
from typing import Any

import grpc
import uvloop
from websockets.asyncio.client import connect

from femhundre_services.gateway.calls import RPCS
from femhundre_services.gateway.codec import from_json

CONNECTIONS = 40


def _report(is_answered: bool) -> None:
    print("." if is_answered else "x", end="", flush=True)


async def _over_grpc(order: dict[str, Any], requests: Iterator[Any]) -> None:
    options = [("grpc.use_local_subchannel_pool", 1)]
    async with grpc.aio.insecure_channel(order["target"], options) as channel:
        # On the wire, a unary call is a stream of one.
        method: Any = channel.unary_stream(f"/{order['method']}")
        for request in requests:
            try:
                async for _ in method(from_json(request, RPCS[order["method"]].input_type)):
                    _report(True)
            except grpc.aio.AioRpcError:
                _report(False)


async def _over_http(order: dict[str, Any], requests: Iterator[Any]) -> None:
    is_stream = RPCS[order["method"]].server_streaming
    for request in requests:
        body = json.dumps(request).encode()
        body = struct.pack(">BI", 0, len(body)) + body if is_stream else body
        reader, writer = await asyncio.open_connection("127.0.0.1", order["web_port"])
        head = (
            f"POST /{order['method']} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n"
            f"content-type: application/{'connect+' * is_stream}json\r\ncontent-length: {len(body)}\r\n"
            "accept-encoding: gzip\r\nconnect-accept-encoding: gzip\r\n\r\n"
        )
        writer.write(head.encode() + body)
        is_answered = b" 200 " in await reader.readline()
        while await reader.read(2**22):
            _report(is_answered)
        writer.close()


async def _over_socket(order: dict[str, Any], requests: Iterator[Any]) -> None:
    async with connect(f"ws://127.0.0.1:{order['web_port']}/socket", proxy=None, max_size=None) as socket:
        for number, request in enumerate(requests):
            await socket.send(json.dumps({"id": number, "method": order["method"], "request": request}))
            while True:
                message = await socket.recv(decode=False)
                _report(b'"error"' not in message[:40])
                if b'"end"' in message[-14:]:
                    break


TRANSPORTS = {"gRPC": _over_grpc, "Connect": _over_http, "WebSocket": _over_socket}


async def main(order: dict[str, Any]) -> None:
    requests = cycle(order["requests"])
    await asyncio.gather(*(TRANSPORTS[order["transport"]](order, requests) for _ in range(CONNECTIONS)))


if __name__ == "__main__":
    uvloop.run(main(json.load(sys.stdin)))
