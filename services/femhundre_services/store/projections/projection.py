"""A projection lies in a hash that holds its checkpoint beside its data, and any sorted sets.

The live generation has fixed keys. A rebuild fills a draft under other keys, and renames those over them.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from copy import copy
from typing import NamedTuple, Self
from zlib import crc32

from redis.exceptions import ResponseError

from femhundre_services.store.errors import OperatorError, StoreUnavailable
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script

_SCAN = Script(__package__, "scan")
_HASH, _SORTED_SET = ("HSCAN", "HLEN", "HMGET"), ("ZSCAN", "ZCARD", "ZMSCORE")
ANY_POSITION = 2**53
CHECKPOINT_FIELD = "#cursor"
DRAFT_SECONDS = 300
"""How long a draft outlives its last use, so that a killed rebuild leaves nothing behind."""


class Checkpoint(NamedTuple):
    """The last position consumed. Its generation refuses work from before a rebuild or an erasure."""

    position: int = 0
    generation: str = ""

    @classmethod
    def parse(cls, stored: bytes | None) -> Self:
        position, _, generation = (stored or b"0").decode(errors="replace").partition("@")
        if not position.isdecimal():
            raise OperatorError("A checkpoint of the scoring service is damaged: run `femhundre rebuild`")
        return cls(int(position), generation)

    def __str__(self) -> str:
        return f"{self.position}@{self.generation}" if self.position or self.generation else ""


class Write(NamedTuple):
    """Sets a field of the projection's hash, or a member's score in one of its sorted sets."""

    key: str
    member: str
    value: bytes | float


class Problem(NamedTuple):
    """Something that cannot be read, or that differs from what the logs give."""

    kind: str
    """Such as game, result, player or index."""
    id: str
    """For a result, its position in the log. For an index, its key."""
    cause: str
    """It never names a card."""


Report = Callable[[Problem], None]
CatchUp = Callable[[int], Awaitable[bool]]
"""Brings a draft to a position, and says whether its source has got so far."""
Entries = dict[int, bytes]
"""A source's entries by position, in order. Positions may have gaps."""
Changes = tuple[list[Write], list[Problem]]
"""What some entries change in a projection, and which of them had to be left out."""


class Projection(ABC):
    channel = ""
    """Where its source announces new entries. With none, it is only polled."""
    adds_to_lag = True
    saves_when_full = False
    """Whether it goes on while Redis is out of memory, as it must if it helps to make room."""
    shows_progress = False
    """Whether a rebuild counts its entries as done. Of the projections of one source, only one does."""

    def __init__(self, store: Store, source: str, *keys: str) -> None:
        """`source` is a stream, or a sorted set scored by position. All must be in one hash tag."""
        self.store = store
        self.source = source
        self.keys = keys
        self.draft_name = ""
        self.share = crc32(keys[0].encode())
        """Decides which replica keeps it up to date."""

    @abstractmethod
    async def project(self, entries: Entries) -> Changes: ...

    async def archived(self, after: int, until: int, count: int) -> Entries:
        """For a source that is a `LongLog`: the first of the entries that have left Redis."""
        return {}

    async def after_write(self) -> None:  # noqa: B027 (most have nothing to do)
        """Is called after each batch is stored, and when a rebuilt one has been made live."""

    async def compare(self, draft: Self, catch_up: CatchUp, differs: Report) -> None:
        """Report where it differs from a draft, entry by entry, while it moves on.

        The draft is brought to this one's checkpoint for each page, so lag is no difference.
        """
        for key, draft_key in zip(self.keys, draft.keys, strict=True):
            is_hash = key == self.keys[0]
            scan, size_of, look_up = _HASH if is_hash else _SORTED_SET
            cursor = None
            while cursor != b"0":
                reply = await self.store.run(_SCAN, [self.keys[0], key], [scan, size_of, cursor or 0])
                stored, size, cursor, page = reply
                if not await catch_up(Checkpoint.parse(stored).position):
                    return differs(Problem("index", self.keys[0], "its checkpoint does not fit its log"))
                found = dict(zip(page[::2], page[1::2], strict=True))
                found.pop(CHECKPOINT_FIELD.encode(), None)
                expected = await self.store.call(look_up, draft_key, *found) if found else []
                for (member, value), right in zip(found.items(), expected, strict=True):
                    # Redis spells a score in more than one way, by command and by encoding.
                    if value != right and (is_hash or right is None or float(value) != float(right)):
                        differs(self.wrong_entry(key, member.decode(errors="replace")))
            if size != (right_size := await self.store.call(size_of, draft_key)):
                differs(Problem("index", key, f"it has {size} entries, and the results give {right_size}"))
        await catch_up(ANY_POSITION)  # This reports what cannot be read in the rest of the source.

    def wrong_entry(self, key: str, member: str) -> Problem:
        return Problem(
            "index", key, f"an entry in the {key.rpartition(':')[2]} does not follow from the results"
        )

    async def checkpoint(self) -> Checkpoint:
        return Checkpoint.parse(await self.store.call("HGET", self.keys[0], CHECKPOINT_FIELD))

    @asynccontextmanager
    async def draft(self) -> AsyncIterator[Self]:
        """An empty generation, which is deleted when the block ends unless it has been made live."""
        draft = copy(self)
        draft.draft_name = secrets.token_hex(6)
        draft.keys = tuple(f"{key}:draft:{draft.draft_name}" for key in self.keys)
        try:
            yield draft
        except ResponseError as error:
            raise OperatorError(f"Redis refused to go on: {error}") from error
        finally:
            with suppress(StoreUnavailable):
                await self.store.call("UNLINK", *draft.keys)

    async def renew_draft(self) -> None:
        for key in self.keys:
            await self.store.call("EXPIRE", key, DRAFT_SECONDS)
