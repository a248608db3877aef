"""Names a caller's request for the audit log."""

import hmac
from typing import Protocol

from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.fields import checked_request_id
from femhundre_services.store.shared.audit_log import Actor


class Repeatable(Protocol):
    request_id: str

    def SerializeToString(self, *, deterministic: bool) -> bytes: ...


def actor_of(call: Call, request: Repeatable) -> Actor:
    """The key comes from the token itself, so nothing that is stored reveals the codes derived from it."""
    player_id = call.player.player_id
    if not checked_request_id(request.request_id):
        return Actor(player_id)
    token = call.headers["authorization"].partition(" ")[2].strip().encode(errors="replace")
    key = hmac.digest(token, request.request_id.encode(), "sha256")
    body = type(request).__name__.encode() + b" " + request.SerializeToString(deterministic=True)
    return Actor(player_id, key, body)
