"""The promise Once. A commit carries its request's receipt, so whoever has read the log knows a repeat."""

from hashlib import blake2b
from zlib import crc32

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import Commit, Receipt
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.fields import checked_request_id

_REMEMBERED = 16


def receipt_of(seat: int, request_id: str, body: str) -> Receipt | None:
    if not request_id:
        return None
    digest = blake2b(checked_request_id(request_id).encode(), digest_size=8).digest()
    return Receipt(seat=seat, id=int.from_bytes(digest), body=crc32(body.encode()))


class Receipts:
    """Each seat's latest receipts, with the versions of their commits."""

    __slots__ = ("_by_seat",)

    def __init__(self) -> None:
        self._by_seat: dict[int, dict[int, tuple[int, int]]] = {}

    def note(self, commit: Commit) -> None:
        if commit.HasField("receipt"):
            receipt = commit.receipt
            latest = self._by_seat.setdefault(receipt.seat, {})
            latest[receipt.id] = receipt.body, commit.version
            if len(latest) > _REMEMBERED:
                del latest[next(iter(latest))]

    def version_of(self, receipt: Receipt) -> int | None:
        """The commit that this request has caused already, if any."""
        latest = self._by_seat.get(receipt.seat)
        if latest is None or (found := latest.get(receipt.id)) is None:
            return None
        if found[0] != receipt.body:
            raise ApiError(ErrorReason.REQUEST_ID_REUSED, "That request id was used for a different request")
        return found[1]
