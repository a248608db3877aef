"""Takes a measure with the archive in SQLite, and again in PostgreSQL."""

import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

from bench.figures import Figure
from femhundre_services.store.archive.finding import local_archive
from tests.support.postgres import MISSING, Postgres, postgres_programs

NewArchive = Callable[[], str]
"""Gives the URL of an empty database."""


async def on_both(measure: Callable[[NewArchive], Awaitable[list[Figure]]]) -> list[Figure]:
    with tempfile.TemporaryDirectory(prefix="femhundre-bench-") as folder:
        figures = await measure(lambda: local_archive(Path(tempfile.mkdtemp(dir=folder))))
    if not postgres_programs():
        print(f"  The other half {MISSING}", file=sys.stderr)
        return figures
    print("  on PostgreSQL:", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="femhundre-bench-") as folder, Postgres(Path(folder)) as server:
        await server.start()
        others = await measure(server.new_database)
    return figures + [figure._replace(key=f"{figure.key}_postgresql") for figure in others]
