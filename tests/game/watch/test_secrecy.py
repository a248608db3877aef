"""The promise Secret, at the wire."""

import hashlib
import json

import pytest

from femhundre.v1 import event_pb2
from femhundre.v1.errors_pb2 import ErrorReason as Reason
from femhundre.v1.game_pb2 import DownloadLogRequest
from femhundre_engine import BOTS, TakePile
from femhundre_log.files.writing import game_lines
from femhundre_log.table.game import fold
from femhundre_log.wire.codec import DECODERS
from femhundre_services import gateway
from tests.support.callers import refused, rest_of
from tests.support.games import played, setup_of, store_game
from tests.support.operating import read_token
from tests.support.sockets import socket_to
from tests.support.tables import Table, kinds, until_caught_up


def cards_swapped(commits, one, other):
    """The same game, in which two cards have changed places."""

    def swap(message):
        for field, value in message.ListFields():
            if field.message_type:
                for child in value if field.is_repeated else [value]:
                    swap(child)
            elif field.name in ("cards", "stock"):
                value[:] = [{one: other, other: one}.get(card, card) for card in value]

    copies = [type(commit).FromString(commit.SerializeToString()) for commit in commits]
    for commit in copies:
        swap(commit)
    return copies


async def everything_sent(table, stub, viewer):
    stream = table.watch(stub, viewer, include_view=True)
    updates, mark = await until_caught_up(stream)
    stream.cancel()
    listed = await table.act(stub, "ListEvents", viewer)
    past = [await table.view(stub, viewer, version=v) for v in range(1, mark.view.cursor.version + 1)]
    messages = [*updates, mark.view, listed, *past]
    return "".join(map(str, messages)).replace(table.game_id, "")


@pytest.mark.parametrize("viewer", [0, None, pytest.param(3, id="read-only token")])
async def test_two_games_that_differ_only_in_hidden_cards_look_the_same(deal, stub, store, viewer):
    table = await deal(3, moves=10)
    table.tokens.append(await read_token(store))
    commits = await table.logs.read(table.game_id)
    state, dealt = fold(commits).state, commits[0].events[1].round_dealt
    twin = cards_swapped(
        commits, next(c for c in state.hands[1] if c in dealt.hands[1].cards), state.stock[-1]
    )
    twin[0].events[0].game_started.setup.game_id = setup_of().game_id
    twin[0].events[0].game_started.seed = "00" * 32
    twin_table = Table((await store_game(store, twin)).setup.game_id, table.tokens, table.logs)
    assert await everything_sent(table, stub, viewer) == await everything_sent(twin_table, stub, viewer)
    assert await everything_sent(table, stub, 1) != await everything_sent(twin_table, stub, 1)


@pytest.mark.parametrize("viewer", [0, 1, None])
async def test_on_a_socket_with_changes_they_look_the_same_to_all_but_the_holder(deal, host, store, viewer):
    table, hosted = await deal(3, moves=20), await host("game")
    commits = await table.logs.read(table.game_id)
    state, dealt = fold(commits).state, commits[0].events[1].round_dealt
    held = next(card for card in state.hands[1] if card in dealt.hands[1].cards)
    token = None if viewer is None else table.tokens[viewer]

    async def sent_live(port, commits):
        game_id = commits[0].events[0].game_started.setup.game_id = setup_of().game_id
        game = await store_game(store, commits[:1])
        async with socket_to(port) as socket:
            request = {"gameId": game_id, "includeView": True, "preferChanges": True}
            watch = await socket.open("GameService/WatchGame", request, token)
            messages = [(await watch.until("view"))["view"]]
            for commit in commits[1:]:
                game = await store_game(store, [commit], game)
                messages.append(await watch.until("update"))
        assert any("changes" in message for message in messages)
        return json.dumps(messages).replace(game_id, "")

    async with gateway.serving(
        hosted.process.settings.model_copy(update={"web_port": 0}), "", hosted.methods
    ) as port:
        one, twin = [
            await sent_live(port, cards_swapped(commits, held, other)) for other in (held, state.stock[-1])
        ]
    assert (one == twin) == (viewer != 1)


async def test_they_have_the_same_activity_for_one_who_sees_every_game(deal, store, replica):
    table, reader = await deal(3, moves=20), (await replica("scoring")).with_token(await read_token(store))
    commits = await table.logs.read(table.game_id)
    state, dealt = fold(commits).state, commits[0].events[1].round_dealt
    held = next(card for card in state.hands[1] if card in dealt.hands[1].cards)

    async def activity(commits):
        after = (await reader.ListActivity(after="now")).cursor
        game_id = commits[0].events[0].game_started.setup.game_id = setup_of().game_id
        commits[0].events[0].game_started.seed = game_id * 2
        await store_game(store, commits, with_activity=True)
        entries = [*(await reader.ListActivity(after=after)).entries]
        entries += (await reader.WatchActivity(after=after).read()).entries
        for entry in entries:
            entry.ClearField("cursor")
        return str(entries).replace(game_id, "")

    one, twin = [await activity(cards_swapped(commits, held, other)) for other in (held, state.stock[-1])]
    assert "TURN_BEGAN" in one
    assert one == twin


async def test_in_live_updates_hidden_cards_travel_as_counts(deal, stub, store):
    def greedy(view):
        return (
            TakePile() if TakePile() in view.legal_moves and view.turns % 7 == 0 else BOTS["steady"](view, ())
        )

    seated = await deal(4)
    commits = played(setup_of(list((await seated.stored()).setup.seats)), choose=greedy)
    game = await store_game(store, commits[:1])
    stream = Table(game.setup.game_id, seated.tokens, seated.logs).watch(stub, 0)
    updates, _ = await until_caught_up(stream)
    await store_game(store, commits[1:], game)
    updates += [message.update for message in await rest_of(stream)]
    assert {"took_pile", "stock_refilled", "round_dealt"} <= {kind for u in updates for kind in kinds(u)}
    for event in (event for update in updates for event in update.events):
        assert not any((event.game_started.seed, event.round_dealt.stock, event.stock_refilled.stock))
        if event.HasField("round_dealt"):
            assert [len(hand.cards) for hand in event.round_dealt.hands] == [7, 0, 0, 0]
        if event.HasField("drew"):
            assert bool(event.drew.card) == (event.drew.seat == 0)
        if event.HasField("took_pile"):
            assert len(event.took_pile.cards) == (event.took_pile.count if event.took_pile.seat == 0 else 0)
    seed = bytes.fromhex(updates[-1].events[-1].game_ended.seed)
    assert hashlib.sha256(seed).hexdigest() == updates[0].events[0].game_started.seed_hash


def test_each_kind_of_event_that_holds_cards_is_known_to_the_engines_redaction():
    for field in event_pb2.Event.DESCRIPTOR.fields:
        if field.name not in DECODERS:
            assert {inner.name for inner in field.message_type.fields} <= {
                "seat",
                "deadline",
                "was_there",
                "leave_time",
                "stepped_away",
            }


async def test_other_hands_and_the_whole_log_open_only_when_the_game_has_ended(deal, stub, store):
    table = await deal(moves=6)
    table.tokens.append(await read_token(store))
    for viewer in (0, None, 2):
        with refused(Reason.NOT_SEATED):
            await table.view(stub, viewer, seat=1)
        with refused(Reason.GAME_NOT_OVER):
            await table.view(stub, viewer, reveal=True, version=3)
        with refused(Reason.GAME_NOT_OVER):
            await table.player(stub, viewer).DownloadLog(download(table)).read()
    assert not (await table.view(stub, 0, spectate=True)).hand
    for seat in (0, 1):
        await table.act(stub, "Resign", seat)
    opened = await table.view(stub, seat=1, reveal=True, version=3)
    assert opened.hand == opened.revealed.hands[1].cards
    assert len(opened.revealed.stock) == 52 - 14 - 1
    listed = await table.act(stub, "ListEvents", None)
    assert [u.events for u in listed.updates] == [c.events for c in await table.logs.read(table.game_id)]
    text = "".join([piece.text async for piece in stub.DownloadLog(download(table))])
    assert text == "".join(game_lines(await table.logs.read(table.game_id)))


def download(table):
    return DownloadLogRequest(game_id=table.game_id)
