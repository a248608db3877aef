"""The screen that is used when input or output is not a terminal."""

import asyncio
import codecs
import io
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

from rich.console import Console

from femhundre_log.files.story import plain

from .screen import Screen

_MARKED = {codecs.BOM_UTF8[:2]: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


class PipeScreen(Screen):
    """Reads lines from a script or another program, and prints the scene before each read."""

    interactive = False

    def __init__(self) -> None:
        super().__init__(Console())
        self._lines = _script_lines()
        self._next: asyncio.Future[str] | None = None

    async def read(self, wanted: asyncio.Event | None = None) -> str:
        if wanted:
            await wanted.wait()
        self.say(self.scene.render())
        if self._next is None:
            self._next = asyncio.get_running_loop().create_future()
            # A daemon, since nothing can interrupt a blocked read, and it must not hold up the exit.
            threading.Thread(target=_read_line, args=(self._lines, self._next), daemon=True).start()
        raw, self._next = await asyncio.shield(self._next), None
        if not raw:
            raise EOFError
        line = raw.strip()
        self.say(f"> {plain(line)}")
        return line

    def refresh(self) -> None:
        """The next `read` prints it."""


def _script_lines() -> Iterator[str]:
    """Standard input in the encoding that its byte order mark names, or with none in the terminal's."""
    # Not sys.stdin: a thread that holds the lock of its buffer would abort Python's shutdown.
    stream = io.BufferedReader(io.FileIO(0, closefd=False))
    encoding = _MARKED.get(stream.peek(2)[:2], sys.stdin.encoding)
    yield from io.TextIOWrapper(stream, encoding, "replace")


def _read_line(lines: Iterator[str], result: asyncio.Future[str]) -> None:
    try:
        line = next(lines, "")
    except OSError:
        line = ""
    with suppress(RuntimeError):
        result.get_loop().call_soon_threadsafe(result.set_result, line)
