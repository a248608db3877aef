"""Announces starts, turns and results: python announcer.py [HOST:PORT] [FILE]

Kill it at any moment and start it again: it goes on from the cursor in FILE and misses nothing. A kill
between a line and its cursor repeats that one line. A closed club needs a token in FEMHUNDRE_TOKEN.
"""

import math
import os
import sys
from pathlib import Path

from femhundre.v1 import activity_pb2 as activity
from femhundre_client import ErrorReason, FemhundreError, Patience
from femhundre_client.blocking import Client


def announce(entry: activity.ActivityEntry) -> None:
    game, names = entry.game_id[:8], [seat.name for seat in entry.setup.seats]
    if entry.kind == activity.ACTIVITY_KIND_GAME_STARTED:
        print(f"{game}: a game begins between {', '.join(names)}", flush=True)
    elif entry.kind == activity.ACTIVITY_KIND_TURN_BEGAN:
        print(f"{game}: {names[entry.seat]} is to play in round {entry.round}", flush=True)
    elif entry.kind == activity.ACTIVITY_KIND_GAME_ENDED:
        winners = " and ".join(names[seat] for seat in entry.winners) or "nobody"
        print(f"{game}: {winners} won, with the totals {list(entry.totals)}", flush=True)


def main(address: str = "127.0.0.1:50051", file: str = "announcer.cursor") -> None:
    saved, draft = Path(file), Path(f"{file}.new")
    cursor = saved.read_text() if saved.exists() else ""
    token = os.environ.get("FEMHUNDRE_TOKEN") or None
    server = Client(address, token=token, patience=Patience(overall=math.inf))
    while True:
        try:
            for entry in server.activity(cursor, checkpoints=True):
                if not entry.private:
                    announce(entry)
                draft.write_text(entry.cursor)
                draft.replace(saved)  # In one step, so that no kill leaves half a cursor.
        except FemhundreError as error:
            if error.reason != ErrorReason.HISTORY_CHANGED:
                raise
            print("I have missed some play, and go on from here", flush=True)
            cursor = "now"


if __name__ == "__main__":
    main(*sys.argv[1:])
