"""The server's signing keys, and checks on a browser's. `cryptography` is imported only when it is needed."""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode

from femhundre.v1.push_records_pb2 import PushKeyRecord
from femhundre_services.store import clock
from femhundre_services.store.records import Records

_POINT_BYTES, _PRIVATE_BYTES, _AUTH_BYTES = 65, 32, 16


def _encoded(key: bytes) -> str:
    return urlsafe_b64encode(key).decode().rstrip("=")


def _decoded(text: str, size: int) -> bytes:
    """Raises ValueError unless it is so many bytes in base64url."""
    if not re.fullmatch(f"[A-Za-z0-9_-]{{{len(_encoded(bytes(size)))}}}={{0,2}}", text):
        raise ValueError
    return urlsafe_b64decode(text + "==")


def is_auth_secret(text: str) -> bool:
    try:
        return bool(_decoded(text, _AUTH_BYTES))
    except ValueError:
        return False


def is_public_key(text: str) -> bool:
    from cryptography.hazmat.primitives.asymmetric import ec

    try:
        ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), _decoded(text, _POINT_BYTES))
    except ValueError:
        return False
    return True


def _key_pair(secret: bytes | None = None) -> PushKeyRecord:
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

    curve = ec.SECP256R1()
    key = ec.derive_private_key(int.from_bytes(secret), curve) if secret else ec.generate_private_key(curve)
    return PushKeyRecord(
        public_key=_encoded(key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)),
        private_key=_encoded(key.private_numbers().private_value.to_bytes(_PRIVATE_BYTES)),
    )


def is_key_pair(record: PushKeyRecord) -> bool:
    try:
        return _key_pair(_decoded(record.private_key, _PRIVATE_BYTES)).public_key == record.public_key
    except ValueError:
        return False


class ServerKeys(Records[PushKeyRecord]):
    """By public key. A subscription works only with its own, so an import adds its key to the store's."""

    kind, key = PushKeyRecord, "fh:{push}:keys"

    async def offered(self) -> PushKeyRecord:
        """The oldest. The first is made when it is first asked for."""
        while not (keys := await self.all()):
            record, writing = _key_pair(), self.transaction()
            record.time.FromDatetime(clock.moment())
            writing.expect_below(1, None, "HLEN", self.key)
            self.put(writing, record.public_key, None, record)
            await writing.commit()
        return min(keys, key=lambda each: (each.time.ToMicroseconds(), each.public_key))
