"""Writes the samples of 55addbf: `python -m tests.formats.make_55addbf REDIS_SERVER NEW_FOLDER`.

It runs itself again under the released program, which plays the scenes and gives every expected answer.
Name a Redis 7.0, so that every supported Redis can open the data folder. Ids and deals differ each time.
"""

import asyncio
import json
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from tests.formats import scenes
from tests.formats.answers import CENTURY, as_json, femhundre, game_answers, player_answers
from tests.formats.stage import FIRST_DAY, Stage, compact_journal, main, released, save
from tests.support.waiting import eventually


class SkippingStage(Stage):
    """Its game clock can skip ahead."""

    def __init__(self, url):
        super().__init__(redis=url, match_turn_seconds=scenes.RATED_CLOCK, table_idle=CENTURY)
        self._offset = FIRST_DAY.timestamp() - time.time()
        released("game.schedule").time = SimpleNamespace(time_ns=lambda: int(self.now() * 1e9))
        released("game.uptime")._LONGEST_GAP = float("inf")  # or a skip would count as an outage

    def now(self):
        return time.time() + self._offset

    def skip(self, seconds):
        self._offset += seconds

    async def outage(self, seconds):
        await self.aclose()
        self.skip(seconds)
        await self.serve()

    async def abandon(self, game_id):
        await released("operations.acts").abandon_game(self.stack.process.store, game_id, self.settings)


async def _play(stage, samples):
    """Gives what a test needs to know of the games, players and table."""
    for number, name in enumerate(("Åse", "Bo", "Cato")):
        player = await stage.server.sign_up(name)
        stage.tokens[name] = await player.replace_token(f"a-token-for-these-samples-only-{number}")
    for part in (scenes.idle_games, scenes.ended_games, scenes.waiting_games, scenes.ticking_games):
        await part(stage)
    games = await stage.games()
    table = await stage.player("Bo").tables.create(
        seats=4, bots=["sharp"], rules=scenes.HOUSE_RULES, turn_seconds=45, private=True
    )
    table = await stage.player("Cato").tables.join(code=table.code)
    terminal = ("play", "--server", stage.stack.target, "--token-file", samples / "tokens.json")
    for name in ("Bo", "Åse"):
        await femhundre(*terminal, "--token", stage.tokens[name])
    (samples / "tokens.json.lock").unlink(missing_ok=True)
    return {"tokens": stage.tokens, "games": games, "table": as_json(table), "request": stage.request}


async def _record(url, samples):
    async with SkippingStage(url) as stage:
        await stage.serve()
        known = await _play(stage, samples)
        store, games = stage.stack.process.store, known["games"]

        async def scored():
            counts = [len([r async for r in stage.player(name).ended_games()]) for name in stage.tokens]
            seats = sum(len(game["players"]) for title, game in games.items() if title.startswith("ended"))
            return sum(counts) == seats and await released("scoring.projector").projection_lag(store) == 0

        await eventually(scored)
        known["players"] = await player_answers(stage.server, games, stage.tokens)
        for title, game in games.items():
            game["answers"] = await game_answers(stage.server, game, stage.tokens)
            file = samples / "games" / f"{title}.jsonl.gz"
            await femhundre("export", game["id"], "--redis", url, "--output", file)
    await femhundre("export", "--all", "--redis", url, "--output", samples / "backup.jsonl.gz")
    known["verdict"] = json.loads(await femhundre("verify", samples / "backup.jsonl.gz", "--json"))
    await compact_journal(url)
    return known


def record(samples):
    (samples / "games").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as data:
        with released("operations.local_redis").local_redis(Path(data)) as url:
            known = asyncio.run(_record(url, samples))
        save(samples, Path(data), known)


if __name__ == "__main__":
    main("55addbf", __doc__)
