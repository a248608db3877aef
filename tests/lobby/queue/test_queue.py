import asyncio
from collections import Counter

import pytest
from prometheus_client import REGISTRY

from femhundre.v1.projection_pb2 import Tally
from femhundre.v1.setup_pb2 import BOT_LEVEL_SHARP, ORIGIN_MATCH
from femhundre_services.scoring.ratings.tallies import Tallies
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.indexes import count_games
from tests.lobby.seating import matched, pending_matches, setup_in
from tests.support.callers import refused, rest_of
from tests.support.waiting import eventually


async def rate(store, user, mu):
    await store.call(
        "HSET", Tallies(store).keys[0], user.id, Tally(rating={"mu": mu, "games": 1}).SerializeToString()
    )


async def until_queued(stream, count):
    """Fails if the ticket is matched first."""
    while True:
        message = await stream.read()
        assert message.HasField("waiting")
        if message.waiting.queued == count:
            return message.waiting


async def test_players_on_two_replicas_get_a_rated_game_that_can_be_opened_at_once(ase, bjorn, store):
    waits = REGISTRY.get_sample_value("femhundre_queue_wait_seconds_count")
    first, second = await asyncio.gather(matched(ase.FindMatch()), matched(bjorn.FindMatch()))
    setup = await setup_in(store, first.game_id)
    assert second.game_id == first.game_id
    assert [setup.seats[match.seat].player_id for match in (first, second)] == [ase.id, bjorn.id]
    assert (setup.origin, setup.rated, setup.turn_seconds, setup.rules.target) == (
        ORIGIN_MATCH,
        True,
        60,
        500,
    )
    assert REGISTRY.get_sample_value("femhundre_queue_wait_seconds_count") == waits + 2
    again, _ = await asyncio.gather(matched(ase.FindMatch()), matched(bjorn.FindMatch()))
    assert again.game_id != first.game_id


async def test_tickets_match_only_within_their_pool_and_sizes(pair, ase, bjorn, kari, store):
    pool = "{klubb} *:\n"
    others = [await lobby.sign_up() for lobby in pair]
    left_out = [await others[0].queue(sizes=[2, 3]), await others[1].queue(sizes=[4], pool=pool)]
    tickets = [await user.queue(sizes=sizes, pool=pool) for user, sizes in ((ase, [3]), (bjorn, [2, 3]))]
    tickets.append(kari.FindMatch(sizes=[3, 8], pool=pool))
    (game_id,) = {(await matched(ticket)).game_id for ticket in tickets}
    setup = await setup_in(store, game_id)
    assert {seat.player_id for seat in setup.seats} == {ase.id, bjorn.id, kari.id}
    assert not setup.rated
    for user, ticket in zip(others, left_out, strict=True):
        assert (await user.CancelTicket()).cancelled
        assert (await rest_of(ticket))[-1].HasField("cancelled")
    assert not [key for key in await store.call("KEYS", "*") if b"klubb" in key]


async def test_a_crowd_on_two_replicas_is_seated_once_each(pair, store):
    users = await asyncio.gather(*(lobby.sign_up() for lobby in pair * 32))
    matches = await asyncio.gather(*(matched(user.FindMatch(sizes=[8], pool="demo")) for user in users))
    assert list(Counter(match.game_id for match in matches).values()) == [8] * 8
    for user, match in zip(users, matches, strict=True):
        assert (await setup_in(store, match.game_id)).seats[match.seat].player_id == user.id
    assert await count_games(store) == 8


async def test_near_ratings_meet_first_and_far_ones_once_the_window_has_widened(lobbies, store):
    pair = await lobbies(rating_window=2, rating_window_growth=10)
    users = [await lobby.sign_up() for lobby in pair * 2]
    for user, mu in zip(users, (-5, 25, 26, 15), strict=True):
        await rate(store, user, mu)
    weak = await users[0].queue(sizes=[2])
    near = await asyncio.gather(*(matched(user.FindMatch(sizes=[2])) for user in users[1:3]))
    assert near[0].game_id == near[1].game_id
    far = await matched(users[3].FindMatch(sizes=[2]))
    *progress, last = await rest_of(weak)
    assert last.matched.game_id == far.game_id
    assert progress[-1].waiting.waited.seconds >= 1
    assert progress[-1].waiting.rating_window >= 12


async def test_bots_fill_in_after_the_wait_and_only_for_those_who_allow_it(pair, ase, bjorn, kari, store):
    purist = await (await pair[0].sign_up()).queue(sizes=[5])
    alone = await matched(ase.FindMatch(sizes=[5], bots_after={}, bot_level=BOT_LEVEL_SHARP))
    setup = await setup_in(store, alone.game_id)
    assert sorted(seat.bot for seat in setup.seats) == [0] + [BOT_LEVEL_SHARP] * 4
    assert (setup.rated, setup.turn_seconds, setup.host_seat) == (False, 0, alone.seat)
    friends = [matched(user.FindMatch(sizes=[5], bots_after={"seconds": 1})) for user in (bjorn, kari)]
    (game_id,) = {match.game_id for match in await asyncio.gather(*friends)}
    setup = await setup_in(store, game_id)
    assert (sum(not seat.bot for seat in setup.seats), setup.rated, setup.turn_seconds) == (2, False, 60)
    await until_queued(purist, 1)


async def test_queueing_twice_on_two_replicas_makes_one_ticket_and_one_game(pair, ase, bjorn, store):
    first = await ase.queue()
    second = await ase.at(pair[1]).queue()
    with refused("TICKET_REPLACED"):
        await rest_of(first)
    await until_queued(second, 1)
    assert (await matched(bjorn.FindMatch())).game_id == (await matched(second)).game_id
    assert await count_games(store) == 1


async def test_nobody_is_seated_with_a_player_whose_stream_has_closed(ase, bjorn, kari, store):
    ghost, waiting = await ase.queue(sizes=[2]), await bjorn.queue(sizes=[3])
    ghost.cancel()
    await until_queued(waiting, 1)
    second = await bjorn.queue(sizes=[2])
    assert (await matched(kari.FindMatch(sizes=[2]))).game_id == (await matched(second)).game_id
    assert not (await ase.CancelTicket()).cancelled


async def test_a_ticket_sent_again_keeps_its_place_and_learns_of_its_match(pair, ase, bjorn, store):
    broken = await ase.queue(request_id="1")
    await broken.read()
    resumed = ase.at(pair[1]).FindMatch(request_id="1")
    assert (await resumed.read()).waiting.waited.seconds >= 1
    # The server may learn that the first stream has broken only after the second has opened.
    broken.cancel()
    with refused("REQUEST_ID_REUSED"):
        await ase.queue(request_id="1", sizes=[8])
    match = await matched(bjorn.FindMatch())
    assert (await matched(resumed)).game_id == match.game_id
    assert (await matched(ase.FindMatch(request_id="1"))).game_id == match.game_id
    assert not (await ase.CancelTicket()).cancelled


async def test_a_ticket_is_cancelled_from_any_replica_and_a_retry_does_not_revive_it(pair, ase):
    ticket = await ase.queue(request_id="1")
    assert (await ase.at(pair[1]).CancelTicket()).cancelled
    for stream in (ticket, ase.FindMatch(request_id="1")):
        assert (await rest_of(stream))[-1].HasField("cancelled")
    assert not (await ase.CancelTicket()).cancelled


async def test_a_bad_ticket_is_refused_by_name_and_leaves_the_good_one_alone(pair, ase):
    good = await ase.queue()
    bad = {
        "sizes": [2, 9],
        "pool": "x" * 65,
        "bots_after": {"seconds": -1},
        "bot_level": 9,
        "request_id": "x" * 129,
    }
    for field, value in bad.items():
        with refused("INVALID_REQUEST", field):
            await ase.queue(**{field: value})
    with refused("TOKEN_MISSING"):
        await pair[0].queue()
    assert (await ase.CancelTicket()).cancelled
    await rest_of(good)


async def test_abandoned_streams_leave_no_task_behind(ase, store):
    table = await ase.create_table()
    tasks = len(asyncio.all_tasks())
    streams = [ase.WatchTable(table_id=table.table_id) for _ in range(25)] + [ase.FindMatch()]
    await asyncio.gather(*(stream.read() for stream in streams))
    assert len(asyncio.all_tasks()) > tasks + 20
    for stream in streams:
        stream.cancel()
    await eventually(lambda: len(asyncio.all_tasks()) <= tasks)


@pytest.mark.parametrize("request_id", ["the same", "another"])
@pytest.mark.parametrize(("size", "leaver", "is_handed_out"), [(2, 1, False), (3, 0, False), (3, 1, True)])
async def test_a_match_that_was_never_told_is_handed_out_only_while_it_can_be_played(
    lobbies, replica, store, request_id, size, leaver, is_handed_out
):
    lobby, _ = await lobbies(game=False)
    players = [await lobby.sign_up() for _ in range(size)]
    streams = [await player.queue(sizes=[size], pool="p", request_id="the same") for player in players]
    ((_, match),) = await eventually(lambda: pending_matches(store))
    for stream in streams:
        stream.cancel()
    game, game_id = await replica("game"), match.setup.game_id
    await eventually(lambda: GameLogs(store).exists(game_id))
    await players[leaver].at(game).Resign(game_id=game_id)
    if size == 2:
        await players[0].at(game).ClaimWin(game_id=game_id)

    again = players[0].FindMatch(sizes=[size], pool="p", request_id=request_id)
    if is_handed_out:
        assert (await matched(again)).game_id == game_id
    else:
        assert (await again.read()).HasField("waiting")
        assert (await players[0].CancelTicket()).cancelled
