"""Tells the server that this terminal shows a game, so that the player's phone is not notified of it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ..errors import FemhundreError
from ..fields import new_request_id
from ..game import Game

_RETRY_SECONDS = 2


@asynccontextmanager
async def looking_at(game: Game) -> AsyncIterator[None]:
    """No failure is shown, since the game's own calls report whatever is wrong."""
    screen_id = new_request_id()

    async def keep_telling() -> None:
        while True:
            try:
                pause = await game.note_looking(screen_id)
            except FemhundreError as error:
                if not error.transient:
                    return
                pause = _RETRY_SECONDS
            await asyncio.sleep(pause)

    telling = asyncio.create_task(keep_telling())
    try:
        yield
    finally:
        telling.cancel()
        with suppress(FemhundreError):
            await game.note_looking(screen_id, left=True)
