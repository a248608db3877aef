"""Follows the partitions' feeds, and stores each game's score sheet."""

from collections.abc import Sequence
from typing import NamedTuple

from femhundre_log import LogError
from femhundre_services.scoring.findings import Finding, Report
from femhundre_services.scoring.generations import Cursor, Generation
from femhundre_services.scoring.reading import read_sheets
from femhundre_services.store.connection import Argument, Store
from femhundre_services.store.keys import partition_key
from femhundre_services.store.script import Script

_UNREAD = Script(__package__, "unread_games")
_SAVE = Script(__package__, "save_sheets")
_GAMES_A_STEP = 256


class Unread(NamedTuple):
    """What one partition's consumer has left to do."""

    partition: int
    cursor: Cursor
    games: int
    stored: dict[str, bytes | None]
    """The first of those games, in the feed's order, each with its stored sheet."""
    position: int
    """Where in the feed the last of `stored` stands."""


def _keys(generation: Generation, partitions: Sequence[int]) -> list[str]:
    return [key for p in partitions for key in (generation.sheets(p), partition_key(p, "feed"))]


async def unread_games(
    store: Store, generation: Generation, partitions: Sequence[int], *, count_only: bool = False
) -> list[Unread]:
    """For each partition of one slot group."""
    most = 0 if count_only else max(_GAMES_A_STEP // len(partitions), 16)
    replies = await store.run(_UNREAD, _keys(generation, partitions), [most])
    return [
        Unread(
            partition,
            Cursor.parse(cursor),
            count,
            {game_id.decode(): sheet for game_id, _, sheet in games},
            int(games[-1][1]) if games else 0,
        )
        for partition, (cursor, count, games) in zip(partitions, replies, strict=True)
    ]


async def score_games(store: Store, generation: Generation, unread: Sequence[Unread], report: Report) -> int:
    """Score and store the games that `unread` lists. Gives how many were stored rather than overtaken."""
    unread = [work for work in unread if work.stored]
    if not unread:
        return 0
    sheets = await read_sheets(store, {game: sheet for work in unread for game, sheet in work.stored.items()})
    arguments: list[Argument] = [generation.lifetime]
    for _, cursor, _, stored, position in unread:
        fields: list[Argument] = []
        for game_id in stored:
            sheet = sheets[game_id]
            if isinstance(sheet, LogError):
                report(Finding("game", game_id, str(sheet)))
            elif not sheet.scoreboard.version:
                report(Finding("game", game_id, "its log is missing"))
            else:
                fields += (game_id, sheet.SerializeToString())
        after = generation.advance(cursor, position)
        arguments += (str(cursor), str(after), next(reversed(stored)), position, len(fields) // 2, *fields)
    keys = _keys(generation, [work.partition for work in unread])
    accepted = await store.run(_SAVE, keys, arguments, replicated=False)
    return sum(len(work.stored) for work, saved in zip(unread, accepted, strict=True) if saved)
