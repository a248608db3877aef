"""`make bench`: prints a table of the figures, and as its last line the same in JSON."""

import argparse
import gc
import json
import sys

import uvloop

from bench import (
    activity,
    archive,
    archiver,
    capacity,
    cluster,
    greedy,
    listings,
    moves,
    restore,
    storage,
    tournament,
    visit,
)
from bench.figures import Figure, table_of
from femhundre_services.runtime.open_files import allow_many_sockets

PARTS = {
    "visit": visit.visits,
    "moves": moves.costs,
    "capacity": capacity.capacity,
    "stalls": capacity.stalls,
    "cluster": cluster.cost,
    "activity": activity.cost,
    "lags": activity.lags,
    "heat": tournament.heat_start,
    "greedy": greedy.greedy,
    "storage": storage.storage,
    "archive": archive.archive,
    "archiver": archiver.pace,
    "leftovers": archiver.leftovers,
    "listings": listings.listings,
    "restore": restore.restore,
}


async def measure(parts: list[str], turns: int, peers: bool, archived: int) -> list[Figure]:
    figures, options = [], {"moves": {"peers": peers}}
    options |= {"archive": {"games": archived // 5}, "leftovers": {"games": archived}}
    options["listings"] = {"results": 10 * archived}
    options["restore"] = {"games": archived // 5}
    for part in parts:
        print(f"{part}:", file=sys.stderr)
        figures += await PARTS[part](turns, **options.get(part, {}))
        gc.collect()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--turns", type=int, default=5, help="how often each is measured (default: 5)")
    parser.add_argument("--no-peers", action="store_true", help="leave out boardgame.io, which needs Node.js")
    parser.add_argument(
        "--archived",
        type=int,
        default=100_000,
        help="games in `leftovers`; `archive` and `restore` have a fifth, `listings` ten times "
        "(default: %(default)s)",
    )
    parser.add_argument("--quick", action="store_true", help="only the cost of a move, in about two minutes")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    # A full collection in the load generator would show up as the servers' latency.
    gc.set_threshold(700, 10, 1_000_000)
    allow_many_sockets()
    parts, peers = arguments.parts or list(PARTS), not arguments.no_peers
    if arguments.quick:
        figures = uvloop.run(moves.costs(3, peers))
    else:
        figures = uvloop.run(measure(parts, arguments.turns, peers, arguments.archived))
    print(table_of(figures))
    print(json.dumps({figure.key: round(figure.value, 4 if figure.value < 0.1 else 2) for figure in figures}))


if __name__ == "__main__":
    main()
