"""The entry point of compose's Redis image. It checks the journal at every start, as `femhundre up` does.

The image holds only the standard library and the modules that deploy/redis.Dockerfile lists.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from femhundre_services.operations.local import journal_files
from femhundre_services.operations.local.journal import Journal, salvage
from femhundre_services.store.errors import OperatorError

_OFFICIAL_ENTRY_POINT = "docker-entrypoint.sh"
_JOURNAL = Journal(
    Path("/data"),
    copies=Path("/journal-copies"),  # a volume that the services have too, so that an erasure can empty it
    restore="deploy/restore",
    run="stop this service, open a shell in it with `docker compose run --rm SERVICE sh`, and run",
)


def _serve(command: list[str]) -> int:
    folder = _JOURNAL.folder
    if notice := _JOURNAL.mend():
        print(notice, file=sys.stderr, flush=True)
    with subprocess.Popen([_OFFICIAL_ENTRY_POINT, *command, "--aof-load-truncated", "no"]) as redis:
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: redis.terminate())
        while redis.poll() is None and not journal_files.files_of(folder):
            time.sleep(0.1)
        # From now on, this file shows that the volume has had a journal.
        if redis.poll() is None and not (sign := folder / journal_files.KNOWN_LENGTH).exists():
            with suppress(OSError):  # the disk may be full
                sign.touch()
    if redis.returncode == 0:
        journal_files.note_length(folder)
        return 0
    _JOURNAL.check_files()
    _JOURNAL.whole_length(read_all=True)  # If damage is the cause, this says where it is.
    return 1


def main(command: list[str]) -> None:
    if command == ["salvage"]:  # for deploy/restore
        return salvage(_JOURNAL.folder)
    if command[:1] != ["redis-server"]:
        os.execvp(_OFFICIAL_ENTRY_POINT, [_OFFICIAL_ENTRY_POINT, *command])
    # A container's first process ignores every signal that it has no handler for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        sys.exit(_serve(command))
    except OperatorError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
