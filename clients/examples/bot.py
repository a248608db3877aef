"""A bot that plays a whole game against the server's own: python bot.py [HOST:PORT]"""

import asyncio
import sys
from collections.abc import Sequence

from femhundre_client import Client, play_bot
from femhundre_engine import Draw, Event, LayOff, Meld, Move, View, steady_discard


def eager(view: View, events: Sequence[Event]) -> Move:
    if not view.drawn:
        return Draw()
    return next((move for move in view.legal_moves if isinstance(move, Meld | LayOff)), steady_discard(view))


async def main(address: str = "127.0.0.1:50051") -> None:
    async with Client(address) as server:
        me = await server.sign_up("Eager")
        table = await me.tables.create(bots=["easy"], start=True)
        view = await play_bot(me.game(table.game_id), eager)
        print(f"Game {table.game_id} ended {list(view.ended.totals)}, and I sat in seat {view.seat}")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
