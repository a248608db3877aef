"""The screen of a script, or of another program."""

import asyncio
import io
import threading
from contextlib import suppress

from rich.console import Console

from femhundre_log.story import plain

from .screen import Screen


class Pipe(Screen):
    """Lines from a script or another program. The scene is printed whenever one is wanted."""

    interactive = False

    def __init__(self) -> None:
        super().__init__(Console())
        self._next: asyncio.Future[bytes] | None = None

    async def read(self, wanted: asyncio.Event | None = None) -> str:
        if wanted:
            await wanted.wait()
        self.say(self.scene.picture())
        if self._next is None:
            self._next = asyncio.get_running_loop().create_future()
            # A daemon, since nothing can interrupt a blocked read, and it must not hold up the exit.
            threading.Thread(target=_read_line, args=(self._next,), daemon=True).start()
        raw, self._next = await asyncio.shield(self._next), None
        if not raw:
            raise EOFError
        line = raw.decode(errors="replace").strip()
        self.say(f"> {plain(line)}")
        return line

    def refresh(self) -> None:
        """The next `read` prints it."""


def _read_line(result: asyncio.Future[bytes]) -> None:
    try:
        # Unbuffered: a thread that holds the lock of sys.stdin's buffer would abort Python's shutdown.
        line = io.FileIO(0, closefd=False).readline()
    except OSError:
        line = b""
    with suppress(RuntimeError):
        result.get_loop().call_soon_threadsafe(result.set_result, line)
