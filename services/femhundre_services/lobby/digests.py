"""Digests, which stand for users' text in keys and records."""

import copy
import hashlib
import secrets

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.lobby_pb2 import FindMatchRequest
from femhundre.v1.lobby_records_pb2 import RequestDigest
from femhundre.v1.table_pb2 import AddBotRequest, ClearSeatRequest, CreateTableRequest, UpdateTableRequest
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.fields import checked_request_id

Repeatable = AddBotRequest | ClearSeatRequest | CreateTableRequest | FindMatchRequest | UpdateTableRequest


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def request_digest(player_id: str, request: Repeatable) -> RequestDigest:
    """A request with no id gets a random one, so that it is never taken for another."""
    request_id = checked_request_id(request.request_id) or secrets.token_hex(16)
    known = copy.copy(request)
    known.DiscardUnknownFields()
    body = f"{request.DESCRIPTOR.name} {known.SerializeToString(deterministic=True).hex()}"
    return RequestDigest(id=digest(f"{player_id} {request_id}"), body=digest(body)[:16])


def repeats(request: RequestDigest, earlier: RequestDigest) -> bool:
    if request.id == earlier.id and request.body != earlier.body:
        raise ApiError(ErrorReason.REQUEST_ID_REUSED, "That request_id was used for a different request")
    return request.id == earlier.id
