"""The promise Once. A commit carries its request's receipt, so whoever has read the log knows a repeat."""

from hashlib import blake2b
from struct import Struct
from zlib import crc32

from femhundre.v1.log_pb2 import Commit, Receipt
from femhundre_services.runtime.serving.fields import checked_request_id
from femhundre_services.runtime.serving.receipts import check_same_request

_KEY = Struct("<QB")
_ENTRY = Struct("<QBII")


def receipt_of(seat: int, request_id: str, body: str) -> Receipt | None:
    if not request_id:
        return None
    digest = blake2b(checked_request_id(request_id).encode(), digest_size=8).digest()
    return Receipt(seat=seat, id=int.from_bytes(digest), body=crc32(body.encode()))


class GameReceipts:
    """All of a game's receipts, with the versions of their commits. They are packed, to keep the cache small.

    None is forgotten: a frozen replica can wake up with a request that others answered many moves ago.
    """

    __slots__ = ("_packed",)

    def __init__(self) -> None:
        self._packed = bytearray()

    def note(self, commit: Commit) -> None:
        if commit.HasField("receipt"):
            receipt = commit.receipt
            self._packed += _ENTRY.pack(receipt.id, receipt.seat % 256, receipt.body, commit.version)

    def version_of(self, receipt: Receipt) -> int | None:
        """The commit that this request has caused already, if any."""
        key = _KEY.pack(receipt.id, receipt.seat)
        at = self._packed.find(key)
        while at > 0 and at % _ENTRY.size:
            at = self._packed.find(key, at + 1)
        if at < 0:
            return None
        _, _, body, version = _ENTRY.unpack_from(self._packed, at)
        check_same_request(body, receipt.body)
        return int(version)
