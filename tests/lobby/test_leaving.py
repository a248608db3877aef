"""Leaving matched games, through the lobby, the game service and scoring together."""

import asyncio
from time import time

from femhundre.v1.event_pb2 import GAME_END_WIN_CLAIMED
from femhundre.v1.projection_pb2 import Tally
from femhundre_services.scoring.ratings.tallies import Tallies
from tests.lobby.seating import matched
from tests.support.callers import refused, rest_of
from tests.support.waiting import eventually


async def test_whoever_keeps_leaving_is_held_in_the_queue_and_told_why(replica, store):
    server = await replica("lobby", "game", "scoring")
    ase, bjorn = await server.sign_up("Åse"), await server.sign_up("Bjørn")
    for _ in range(2):
        match, _ = await asyncio.gather(matched(ase.FindMatch()), matched(bjorn.FindMatch()))
        await ase.Resign(game_id=match.game_id)

    async def both_are_counted():
        return len((await Tallies(store).read([ase.id]))[0].walkouts) == 2

    await eventually(both_are_counted)
    held, free = ase.FindMatch(), bjorn.FindMatch()
    for _ in range(2):
        waiting = (await held.read()).waiting
        assert (waiting.games_left, 30 < waiting.held_for.seconds <= 60) == (2, True)
        other = await free.read()
        assert other.HasField("waiting")
        assert not other.waiting.HasField("held_for")
    assert (await ase.CancelTicket()).cancelled
    assert (await rest_of(held))[-1].HasField("cancelled")


async def test_a_held_ticket_is_matched_once_its_time_is_up(ase, bjorn, store):
    free_at = int(time()) + 2
    await store.call(
        "HSET", Tallies(store).keys[0], ase.id, Tally(walkouts=[free_at - 60] * 2).SerializeToString()
    )
    await asyncio.gather(matched(ase.FindMatch()), matched(bjorn.FindMatch()))
    assert time() >= free_at


async def test_the_last_player_claims_the_win_and_may_ask_twice(deal, replica):
    table, stub = await deal(), await replica(bot_pause=60)
    with refused("WIN_NOT_CLAIMABLE"):
        await table.act(stub, "ClaimWin", 0)
    await table.act(stub, "Resign", 1)
    assert [(await table.view(stub, seat)).may_claim_win for seat in (0, 1, None)] == [True, False, False]
    claimed = await table.act(stub, "ClaimWin", 0, request_id="mine")
    ended = claimed.update.events[0].game_ended
    assert (ended.reason, ended.winners) == (GAME_END_WIN_CLAIMED, [0])
    assert await table.act(stub, "ClaimWin", 0, request_id="mine") == claimed
