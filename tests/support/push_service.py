"""A push service on loopback. It follows RFC 8291 and 8292 by itself, with none of the server's libraries."""

import asyncio
import json
import secrets
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import asynccontextmanager, suppress

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tests.support.waiting import eventually


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


def decoded(text):
    return urlsafe_b64decode(text + "==")


def point(data):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), data)


class Device:
    """A browser's subscription. `answers` are the statuses for its next posts. None waits for `release`."""

    def __init__(self, origin, server_key):
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), secrets.token_bytes(16)
        self._public = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.origin, self.server_key, self.path = origin, server_key, f"/to/{secrets.token_urlsafe()}"
        self.answers, self.notices, self.headers = [], [], []
        self.release = asyncio.Event()

    def subscription(self, **changes):
        keys = {"public_key": encoded(self._public), "auth_secret": encoded(self._auth)}
        return {"endpoint": self.origin + self.path, **keys, "server_key": self.server_key} | changes

    @property
    def titles(self):
        return [notice["title"] for notice in self.notices]

    async def got(self, count):
        """The notice with that number, counted from 1, once it has come."""
        await eventually(lambda: len(self.notices) >= count)
        return self.notices[count - 1]

    def check_signature(self, authorization):
        scheme, _, rest = authorization.partition(" ")
        parts = dict(part.strip().split("=", 1) for part in rest.split(","))
        assert (scheme, parts["k"]) == ("vapid", self.server_key)
        header, claims, signature = map(decoded, parts["t"].split("."))
        numbers = encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
        point(decoded(parts["k"])).verify(numbers, parts["t"].rpartition(".")[0].encode(), ec.ECDSA(SHA256()))
        claims = json.loads(claims)
        assert (json.loads(header)["alg"], claims["aud"]) == ("ES256", self.origin)
        assert 0 < claims["exp"] - time.time() <= 24 * 3600
        assert claims["sub"].startswith(("mailto:", "https://"))

    def decrypt(self, body):
        salt, sender, ciphertext = body[:16], body[21 : 21 + body[20]], body[21 + body[20] :]
        shared = self._key.exchange(ec.ECDH(), point(sender))
        secret = HKDF(SHA256(), 32, self._auth, b"WebPush: info\0" + self._public + sender).derive(shared)
        key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
        nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
        text = AESGCM(key).decrypt(nonce, ciphertext, None).rstrip(b"\0")
        assert text.endswith(b"\2")
        return json.loads(text[:-1])


class PushService:
    def __init__(self):
        self.origin, self.devices, self.faults = "", {}, []

    def device(self, server_key):
        device = Device(self.origin, server_key)
        self.devices[device.path] = device
        return device

    async def subscribe(self, caller, **changes):
        """Subscribes a Caller's device."""
        device = self.device((await caller.GetPushKey()).server_key)
        await caller.SetPushSubscription(subscription=device.subscription(**changes))
        return device

    async def answer(self, reader, writer):
        try:
            with suppress(ConnectionError, asyncio.IncompleteReadError):
                status = await self._receive(reader)
                more = "Location: /elsewhere\r\nContent-Length: 0\r\nConnection: close"
                writer.write(f"HTTP/1.1 {status} Whatever\r\n{more}\r\n\r\n".encode())
        except Exception as error:
            self.faults.append(error)
        finally:
            writer.close()

    async def _receive(self, reader):
        first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
        headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
        method, path, _ = first.split()
        device, body = self.devices[path], await reader.readexactly(int(headers["content-length"]))
        assert (method, headers["content-encoding"]) == ("POST", "aes128gcm")
        assert len(body) <= 4096
        assert 0 <= int(headers["ttl"]) <= 28 * 24 * 3600
        device.check_signature(headers["authorization"])
        device.notices.append(device.decrypt(body))
        device.headers.append(headers)
        if (status := device.answers.pop(0) if device.answers else 201) is None:
            await device.release.wait()
        return status or 201


@asynccontextmanager
async def push_service():
    """A post that is malformed, badly signed or to an unknown address fails the block."""
    service = PushService()
    server = await asyncio.start_server(service.answer, "127.0.0.1", 0)
    service.origin = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    try:
        yield service
    finally:
        server.close()
        for device in service.devices.values():
            device.release.set()
    assert service.faults == []
