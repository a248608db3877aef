"""The stored score sheets of one partition's games, which follow its milestones."""

import secrets
from collections.abc import Collection, Sequence
from itertools import chain
from typing import Self

from google.protobuf.message import DecodeError

from femhundre.v1.projection_pb2 import ScoreSheet
from femhundre_log import LogError
from femhundre_log.files.erased import erase_seats
from femhundre_services.scoring.sheets.reading import read_sheet, read_sheets
from femhundre_services.store.projections.projection import (
    ANY_POSITION,
    CatchUp,
    Changes,
    Entries,
    Problem,
    Projection,
    Report,
    Write,
)
from femhundre_services.store.redis.connection import Argument
from femhundre_services.store.redis.keys import LAST_MILESTONE, MILESTONES, partition_key
from femhundre_services.store.redis.script import Script
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import milestone_pages
from femhundre_services.store.shared.scrubbing import scrubbed

_REPLACE = Script(__package__, "replace_sheets")


class Sheets(Projection):
    """A read adds the rest of the log itself, so nobody waits for these. Polling makes for larger batches."""

    shows_progress = True

    def __init__(self, logs: GameLogs, partition: int) -> None:
        super().__init__(logs.store, partition_key(partition, MILESTONES), partition_key(partition, "sheets"))
        self._logs, self.share = logs, partition

    async def read(self, game_ids: Sequence[str]) -> dict[str, bytes | None]:
        """Each game's serialised ScoreSheet, if it has one."""
        stored = await self.store.call("HMGET", self.keys[0], *game_ids) if game_ids else []
        return dict(zip(game_ids, stored, strict=True))

    async def project(self, entries: Entries) -> Changes:
        stored = await self.read([game_id.decode() for game_id in entries.values()])
        writes, problems = [], []
        for game_id, sheet in (await read_sheets(self._logs, stored, traced=True)).items():
            if isinstance(sheet, LogError):
                problems.append(Problem("game", game_id, str(sheet)))
            elif isinstance(sheet, Exception):
                raise sheet
            elif not sheet.scoreboard.version:
                problems.append(Problem("game", game_id, "its log is missing"))
            else:
                writes.append(Write(self.keys[0], game_id, sheet.SerializeToString()))
        return writes, problems

    async def compare(self, draft: Self, catch_up: CatchUp, differs: Report) -> None:
        checkpoint = await self.checkpoint()
        await catch_up(ANY_POSITION)
        last = int(
            await self.store.call("GET", partition_key(self.share, LAST_MILESTONE)) or 0
        )  # 0 in format 1
        if checkpoint.position > max((await draft.checkpoint()).position, last):
            differs(Problem("index", self.keys[0], "its checkpoint is past the last milestone"))
        async for games in milestone_pages(self.store, self.share):
            await draft.renew_draft()
            game_ids = [game_id for game_id, _ in games]
            stored, right = await self.read(game_ids), await draft.read(game_ids)
            for game_id, position in games:
                # The draft lacks the games that it has reported as unreadable, and those begun since.
                if right[game_id] in (None, sheet := stored[game_id]):
                    continue
                if sheet is not None:
                    if cause := await self._difference(game_id, sheet):
                        differs(Problem("game", game_id, cause))
                # It may have moved to the archive since the draft was made.
                elif position <= checkpoint.position and await self._logs.is_in_redis(game_id):
                    differs(Problem("game", game_id, "its scoreboard is missing"))

    async def _difference(self, game_id: str, stored: bytes) -> str:
        """Compares at the version that the stored sheet has reached, so that lag is no difference."""
        try:
            live = ScoreSheet.FromString(stored)
        except DecodeError:
            return "its stored scoreboard cannot be decoded"
        right = await read_sheet(self._logs, game_id, None, until=live.scoreboard.version)
        return "" if live == right else "its stored scoreboard does not follow from its log"

    async def erase(self, game_ids: Sequence[str], player_ids: Collection[str]) -> bool:
        """Call it once the games' logs have lost the names. Says whether any sheet held one."""

        def scrub(stored: bytes) -> bytes:
            return scrubbed(
                ScoreSheet, stored, player_ids, lambda s: erase_seats(s.scoreboard.setup, player_ids)
            )

        sheets = (await self.read(game_ids)).items()
        changes: list[tuple[Argument, ...]] = [
            (id_, old, new) for id_, old in sheets if old and (new := scrub(old)) != old
        ]
        await self.store.run(_REPLACE, self.keys, [secrets.token_hex(6), *chain(*changes)])
        return bool(changes)
