"""The one way to recognise a request that is sent again: by its `request_id`, which is an idempotency key."""

import hashlib
import hmac
import secrets
from copy import copy
from dataclasses import dataclass, field
from typing import Any

from femhundre.v1.lobby_records_pb2 import RecentRequests, RequestDigest
from femhundre_services.runtime.errors import request_id_reused
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_request_id
from femhundre_services.store.expiring import ExpiringRecords
from femhundre_services.store.records import Guard
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.transaction import Transaction

_REQUESTS_KEPT, _SECONDS_KEPT = 64, 24 * 3600


def digest(text: str) -> str:
    """It stands for users' text in keys and records."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def check_same_request(earlier: object, body: object) -> None:
    """Compares the digests of two requests that have the same id."""
    if earlier != body:
        raise request_id_reused()


def repeats(request: RequestDigest, earlier: RequestDigest) -> bool:
    if request.id == earlier.id:
        check_same_request(earlier.body, request.body)
    return request.id == earlier.id


def _is_among(request: RequestDigest, recent: RecentRequests | None) -> bool:
    return recent is not None and any(repeats(request, each) for each in recent.requests)


@dataclass(frozen=True, repr=False)
class Receipt:
    """One request of one player. `Receipt()` is an operator's, which is never sent again."""

    player_id: str = ""
    request_id: str = field(default_factory=secrets.token_hex)
    token: str = ""
    name: str = ""
    fields: str = ""
    """The request's bytes in hexadecimal. Empty if it has no id of its own, and so cannot be repeated."""

    @staticmethod
    def of(call: Call, request: Any) -> "Receipt":
        if call.is_operator or not checked_request_id(request.request_id):
            return Receipt(call.player_id)
        (known := copy(request)).DiscardUnknownFields()
        fields = known.SerializeToString(deterministic=True).hex()
        return Receipt(call.player_id, request.request_id, call.token, request.DESCRIPTOR.name, fields)

    @property
    def stored(self) -> RequestDigest:
        body = digest(f"{self.name} {self.fields}")[:16]
        return RequestDigest(id=digest(f"{self.player_id} {self.request_id}"), body=body)

    def secret(self, purpose: str) -> str:
        """32 hexadecimal digits that a retry gets again, and that nothing stored reveals: an id or a code."""
        key = hmac.digest(self.token.encode(errors="replace"), self.request_id.encode(), "sha256")
        return hmac.digest(key, purpose.encode(), "sha256").hex()[:32]


class Receipts(ExpiringRecords[RecentRequests]):
    """Each player's latest requests for one kind of change. `key` has the hash tag of what they change."""

    kind, poll_seconds = RecentRequests, 30

    def __init__(self, store: Store, key: str) -> None:
        self.key = key
        super().__init__(store)

    def lifetime(self, record: RecentRequests) -> float:
        return _SECONDS_KEPT

    async def has(self, receipt: Receipt) -> bool:
        return bool(receipt.fields) and _is_among(receipt.stored, await self.get(receipt.player_id))

    def once(self, receipt: Receipt) -> Guard[Any]:
        """A guard that calls a change off if this request has made it, and else is stored with the change."""

        async def guard(writing: Transaction, _: object) -> bool:
            if not receipt.fields:
                return True
            (before,), asked = await self.get_many([receipt.player_id]), receipt.stored
            if _is_among(asked, before):
                return False
            after = RecentRequests(requests=[*(before.requests if before else ()), asked][-_REQUESTS_KEPT:])
            self.put(writing, receipt.player_id, before and before.SerializeToString(), after)
            return True

        return guard

    async def forget(self, player_id: str) -> None:
        await self.change(player_id, lambda _: None)
