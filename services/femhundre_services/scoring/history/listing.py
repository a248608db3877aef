"""The index of ended games by kind and time, which follows the log of results.

Results stay in Redis when their games are archived, so a listing never depends on where a game lies.
"""

from collections.abc import Iterable
from typing import NamedTuple

from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import GameSetup
from femhundre_services.runtime.serving.privacy import is_private
from femhundre_services.store.projections.projection import Changes, Entries, Projection, Write
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.results import RESULTS_CHANNEL, RESULTS_KEY, sound_results

_READ = Script(__package__, "listing")
KEYS = ("fh:{results}:listing:checkpoint", "fh:{results}:listing")


class Kind(NamedTuple):
    """Each kind of game has a range of the index to itself, so a filter never has to skip entries."""

    seats: int
    rated: bool
    private: bool

    @staticmethod
    def of(setup: GameSetup, rated: bool) -> "Kind":
        return Kind(len(setup.seats), rated, is_private(setup))

    def __str__(self) -> str:
        return f"{self.seats}{self.rated:d}{self.private:d}"


def place_of(millis: int, position: int = 0) -> str:
    """Digits that sort by time, and then by position in the log of results."""
    return f"{max(millis, 0):015d}{position:012d}"


class Listing(Projection):
    channel = RESULTS_CHANNEL

    def __init__(self, store: Store) -> None:
        super().__init__(store, RESULTS_KEY, *KEYS)

    async def project(self, entries: Entries) -> Changes:
        return [self._add(position, result) for position, result in sound_results(entries).items()], []

    def _add(self, position: int, result: GameResult) -> Write:
        place = place_of(result.end_time.seconds * 1000 + result.end_time.nanos // 10**6, position)
        return Write(self.keys[1], f"{Kind.of(result.setup, result.rated)}:{place}", 0)

    async def newest(
        self, kinds: Iterable[Kind], lowest: str, below: str, count: int
    ) -> list[tuple[str, bytes]]:
        """Undecoded results between two places, each with its own place, the last to end first."""
        found = await self.store.run(
            _READ, [self.keys[1], self.source], [count, below, lowest, *map(str, kinds)]
        )
        return [(place.decode(), stored) for place, stored in found]
