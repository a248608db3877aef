"""Speaks Connect and gRPC-Web byte by byte, so that the tests share no code with the gateway."""

import asyncio
import json
import struct
from contextlib import closing
from http.client import HTTPConnection


def envelope(payload):
    return struct.pack(">BI", 0, len(payload)) + payload


class Stream:
    def __init__(self, connection, response):
        self.close = connection.close
        self._response = response

    async def read(self):
        """The next envelope's flags and bytes."""

        def read():
            flags, length = struct.unpack(">BI", self._response.read(5))
            return flags, self._response.read(length)

        return await asyncio.to_thread(read)

    async def json(self):
        return json.loads((await self.read())[1])


class Web:
    def __init__(self, port):
        self.port = port
        self.streams = []

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=30)

    async def fetch(self, path, body=None, headers=None, verb=None):
        """The response, with its `body` read."""

        def fetch():
            with closing(self.connect()) as connection:
                connection.request(verb or ("GET" if body is None else "POST"), path, body, headers or {})
                response = connection.getresponse()
                response.body = response.read()
                return response

        return await asyncio.to_thread(fetch)

    async def call(self, method, request, headers=None):
        """The response, with its body as `json`."""
        body = request if isinstance(request, bytes) else json.dumps(request).encode()
        headers = {"content-type": "application/json"} | (headers or {})
        response = await self.fetch(f"/femhundre.v1.{method}", body, headers)
        response.json = json.loads(response.body)
        response.reason = response.getheader("trailer-femhundre-reason")
        return response

    async def open(self, method, request):
        """A Connect stream for a dict, and gRPC-Web for a message."""
        is_json = isinstance(request, dict)
        body = envelope(json.dumps(request).encode() if is_json else request.SerializeToString())
        headers = {"content-type": "application/connect+json" if is_json else "application/grpc-web+proto"}
        connection = self.connect()
        await asyncio.to_thread(connection.request, "POST", f"/femhundre.v1.{method}", body, headers)
        self.streams.append(Stream(connection, await asyncio.to_thread(connection.getresponse)))
        return self.streams[-1]
