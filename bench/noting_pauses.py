"""The `femhundre` command, changed so that it logs the longest pause of its event loop in each second."""

import asyncio
import json
import sys
from time import monotonic
from unittest.mock import patch

from femhundre_services.cli.main import main
from femhundre_services.runtime.tuning import tune_process

_TICK_SECONDS, _TICKS_A_LINE = 0.005, 200
_tasks = set()


async def _note_pauses() -> None:
    """A pause is the whole time between two ticks, so it is never understated."""
    last = monotonic()
    while True:
        longest, at = 0.0, last
        for _ in range(_TICKS_A_LINE):
            await asyncio.sleep(_TICK_SECONDS)
            before, last = last, monotonic()
            longest, at = max((longest, at), (last - before, last))
        print(json.dumps({"at": at, "ms": 1000 * longest}), file=sys.stderr, flush=True)


def _tune_and_note() -> None:
    tune_process()
    _tasks.add(asyncio.create_task(_note_pauses()))


with patch("femhundre_services.runtime.tuning.tune_process", _tune_and_note):
    main()
