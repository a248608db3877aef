"""Activity cursors as callers get them. A plain one would count the turns of private games."""

import re
import secrets
from base64 import urlsafe_b64decode, urlsafe_b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV

from femhundre_services.store.redis.connection import Store
from femhundre_services.store.shared.activity import Cursor, CursorLost

CURSOR_KEY = "fh:{meta}:activity-key"
_POSITION_BYTES, _SALT_BYTES = 7, 4
_TEXT = re.compile(r"a[A-Za-z0-9_-]{36,5000}")


class CursorSeal:
    """Encrypts cursors, all to the same length. A restore makes a new key, which ends all earlier ones."""

    def __init__(self, key: bytes) -> None:
        self._cipher = AESSIV(key)

    @staticmethod
    async def of(store: Store) -> "CursorSeal":
        while not (key := await store.call("GET", CURSOR_KEY)):
            await store.call("SET", CURSOR_KEY, secrets.token_bytes(32), "NX")
        return CursorSeal(key)

    def text(self, cursor: Cursor, *, salted: bool = False) -> str:
        """A salted one differs each time, so that nobody can tell whether it has moved."""
        salt = secrets.token_bytes(_SALT_BYTES) if salted else bytes(_SALT_BYTES)
        plain = salt + b"".join([position.to_bytes(_POSITION_BYTES) for position in cursor.positions])
        return "a" + urlsafe_b64encode(self._cipher.encrypt(plain, None)).decode().rstrip("=")

    def parse(self, text: str) -> Cursor:
        """Raises ValueError if it is no cursor, and CursorLost if it was not made with this key."""
        if not _TEXT.fullmatch(text):
            raise ValueError("not a cursor")
        try:
            plain = self._cipher.decrypt(urlsafe_b64decode(f"{text[1:]}=="), None)
        except InvalidTag:
            raise CursorLost from None
        starts = range(_SALT_BYTES, len(plain), _POSITION_BYTES)
        return Cursor(tuple(int.from_bytes(plain[at : at + _POSITION_BYTES]) for at in starts))
