"""What a stored result says. No I/O."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from google.protobuf.message import DecodeError
from google.protobuf.timestamp_pb2 import Timestamp

from femhundre.v1.result_pb2 import GameResult
from femhundre.v1.setup_pb2 import ORIGIN_PRACTICE, GameSetup


def is_private(setup: GameSetup) -> bool:
    return setup.private or setup.origin == ORIGIN_PRACTICE


class Kind(NamedTuple):
    """Each kind of game has a range of the listing's index to itself, so a filter never has to skip rows."""

    seats: int
    rated: bool
    private: bool

    @staticmethod
    def of(setup: GameSetup, rated: bool) -> "Kind":
        return Kind(len(setup.seats), rated, is_private(setup))

    def __int__(self) -> int:
        return 100 * self.seats + 10 * self.rated + self.private


def millis(time: Timestamp) -> int:
    """Unlike `ToMilliseconds`, it takes a damaged time too."""
    return time.seconds * 1000 + time.nanos // 10**6


def players_of(result: GameResult) -> list[str]:
    return [occupant.player_id for occupant in result.setup.seats if occupant.player_id]


def is_well_formed(result: GameResult) -> bool:
    """Whether it has one outcome for each seat, and no player in two seats."""
    players = players_of(result)
    return len(result.seats) == len(result.setup.seats) >= 2 and len(set(players)) == len(players)


def parse_result(stored: bytes) -> GameResult | None:
    """None if it is damaged."""
    with suppress(DecodeError):
        if is_well_formed(result := GameResult.FromString(stored)):
            return result
    return None


def sound_results(entries: Mapping[int, bytes]) -> dict[int, GameResult]:
    return {position: result for position, stored in entries.items() if (result := parse_result(stored))}
