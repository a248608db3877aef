"""`make bench`: prints a table of the figures, and as its last line the same in JSON."""

import argparse
import gc
import json
import sys
from functools import partial

import uvloop

from bench import libraries, moves, scale
from bench.figures import Figure, table_of

PARTS = {
    "stream": moves.stream,
    "unary": moves.unary,
    "latency": moves.latency,
    "replay": libraries.replay,
    "engine": libraries.random_play,
    "growth": scale.growth,
    "storage": scale.storage,
    "variants": moves.variants,
    "capacity": scale.capacity,
    "scoreboards": scale.scoreboards,
    "bots": scale.bots,
}


async def measure(parts: list[str], turns: int, peers: bool) -> list[Figure]:
    figures = []
    for part in parts:
        print(f"{part}:", file=sys.stderr)
        run = partial(moves.stream, peers=()) if part == "stream" and not peers else PARTS[part]
        figures += await run(turns)
        gc.collect()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--turns", type=int, default=5, help="how often each is measured (default: 5)")
    parser.add_argument("--no-peers", action="store_true", help="leave out the servers that need Node.js")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    # A full collection in the load generator would show up as the servers' latency.
    gc.set_threshold(700, 10, 1_000_000)
    figures = uvloop.run(measure(arguments.parts or list(PARTS), arguments.turns, not arguments.no_peers))
    print(table_of(figures))
    print(json.dumps({figure.key: round(figure.value, 2) for figure in figures}))


if __name__ == "__main__":
    main()
