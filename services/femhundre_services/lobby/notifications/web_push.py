"""Encrypts, signs and posts one message. It is slow to import, so that waits for a subscriber."""

import asyncio
import time
from urllib.parse import urlsplit

import aiohttp
from py_vapid import Vapid02
from pywebpush import WebPusher
from yarl import URL

from femhundre.v1.push_pb2 import PushSubscription
from femhundre.v1.push_records_pb2 import PushKeyRecord

_SIGNATURE_SECONDS = 12 * 3600


class WebPush:
    def __init__(self, public_url: str, timeout: float) -> None:
        # Push services want a contact, and Apple's refuses one that is not a public name.
        page = urlsplit(public_url)
        is_public = page.scheme == "https" and "." in (page.hostname or "")
        self._contact = f"https://{page.hostname}" if is_public else "mailto:femhundre@example.org"
        self._timeout = timeout
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0), cookie_jar=aiohttp.DummyCookieJar()
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(
        self, to: PushSubscription, origin: str, key: PushKeyRecord, payload: bytes, headers: dict[str, str]
    ) -> int:
        """The service's HTTP status, or 0 if it gave none in time. Its answer's body is never read."""
        signer = Vapid02.from_raw(key.private_key.encode())
        signer.conf["no-strict"] = True
        claims = {"aud": origin, "sub": self._contact, "exp": int(time.time()) + _SIGNATURE_SECONDS}
        keys = {"p256dh": to.public_key, "auth": to.auth_secret}
        body = WebPusher({"endpoint": to.endpoint, "keys": keys}).encode(payload)["body"]
        headers = {**headers, **signer.sign(claims), "Content-Encoding": "aes128gcm"}
        address = URL(to.endpoint, encoded=True)
        try:
            async with (
                asyncio.timeout(self._timeout),
                self._session.post(address, data=body, headers=headers, allow_redirects=False) as response,
            ):
                return response.status
        except (aiohttp.ClientError, OSError, ValueError):
            return 0
