"""Where the projections lie. The live generation has fixed keys, so readers need not look it up.

A rebuild writes a draft under other keys in the same hash tags, and renames them over the live ones.
Each hash holds its consumer's cursor beside its data, so the two can only change together.
"""

import secrets
from typing import NamedTuple, Self

from femhundre_services.store.connection import Store
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.keys import partition_key
from femhundre_services.store.ratings import TALLIES_KEY
from femhundre_services.store.script import Script

CURSOR_FIELD = "#cursor"
_SWITCH = Script(__package__, "switch")
_DRAFT_SECONDS = 300


class Cursor(NamedTuple):
    """How far a consumer has come. Naming the generation voids all work begun before a switch."""

    position: int = 0
    generation: str = ""

    @classmethod
    def parse(cls, stored: bytes | None) -> Self:
        position, _, generation = (stored or b"0").decode(errors="replace").partition("@")
        if not position.isdecimal():
            raise OperatorError("A cursor of the scoring service is damaged: run `femhundre rebuild`")
        return cls(int(position), generation)

    def __str__(self) -> str:
        return f"{self.position}@{self.generation}" if self.position else ""


class ResultKeys(NamedTuple):
    tallies: str
    """A hash of Tally messages by player."""
    leaderboard: str
    """The rated players, scored by their ordinal's negative."""
    history: str
    """A member `PLAYER:POSITION` for each player of each result, sorted as text."""


class Generation(NamedTuple):
    draft: str = ""
    """A draft's random name. Empty for the live generation."""

    @classmethod
    def new_draft(cls) -> Self:
        return cls(secrets.token_hex(6))

    @property
    def lifetime(self) -> int:
        """Seconds for which the keys outlive their last write, so that a killed rebuild leaves nothing."""
        return _DRAFT_SECONDS if self.draft else 0

    def sheets(self, partition: int) -> str:
        """A hash of ScoreSheet messages by game."""
        return self._key(partition_key(partition, "sheets"))

    def results(self) -> ResultKeys:
        return ResultKeys(*map(self._key, (TALLIES_KEY, "fh:{results}:leaderboard", "fh:{results}:history")))

    def advance(self, cursor: Cursor, position: int) -> Cursor:
        return Cursor(position, cursor.generation or self.draft)

    def _key(self, live: str) -> str:
        return f"{live}:draft:{self.draft}" if self.draft else live


LIVE = Generation()


async def switch(store: Store, draft: list[str], live: list[str], at: Cursor, *, force: bool) -> bool:
    """Make a draft live if it stands at `at` and, unless forced, is not behind the live generation."""
    return bool(await store.run(_SWITCH, [*draft, *live], [str(at), at.position, int(force)]))
