"""Who is told what, and when."""

import asyncio

import pytest

from femhundre.v1.push_records_pb2 import NoticeRecord
from femhundre_client import Client
from femhundre_client.terminal.inbox import Inbox
from femhundre_client.terminal.menu import Menu
from femhundre_client.terminal.options import PlayOptions
from femhundre_log.table.schedule import millis
from femhundre_services.lobby.notifications import planning, sending
from femhundre_services.lobby.notifications.looking import Looking
from femhundre_services.lobby.notifications.notices import Notices
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.store.redis.keys import ACTIVITY, partition_key, partition_of
from tests.client.test_prompt import Typist
from tests.support.games import FollowedGame
from tests.support.operating import process_on
from tests.support.push_service import push_service
from tests.support.tournaments import Cup
from tests.support.waiting import eventually

HOUR, DAY = 3600, 24 * 3600


async def put_off(store, subject_id, player):
    """Waits until a notice has been held back twice more, so that it would have been sent by now."""
    dues = set()

    async def has_been():
        for each in await Notices(store).all():
            if (each.subject_id, each.player_id) == (subject_id, player.player_id) and each.start_known:
                dues.add(each.due)
        return len(dues) > 3

    await eventually(has_been)


async def test_two_replicas_tell_each_device_once_of_a_start_and_each_turn_in_its_language(
    lobby, replica, brisk, service, two, settled, monkeypatch
):
    await replica("lobby", **brisk)
    monkeypatch.setattr("femhundre_services.store.replicas.Replicas.holds", lambda *_, **__: True)
    ase, bjorn = two.at(lobby)
    phone, his = await service.subscribe(ase), await service.subscribe(bjorn, language="nb")
    laptop = await service.subscribe(ase.with_token((await ase.SignIn(device_token=ase.token)).token))
    game = await two.start(turn_seconds=600, private=True)
    await settled()
    for _ in range(2):
        await two.end_turn(game)
        await settled()

    def said(device):
        assert {notice["path"] for notice in device.notices} == {f"/game/{game.id}"}
        # With the texts below, that leaves no place for a card.
        assert all(notice.keys() == {"title", "body", "lang", "path", "id"} for notice in device.notices)
        return [(notice["lang"], notice["title"], notice["body"]) for notice in device.notices]

    assert (
        said(phone)
        == said(laptop)
        == [
            ("en", "Your game has begun", "It is your turn. You are playing with Bjørn."),
            ("en", "Your turn", "In your game with Bjørn."),
        ]
    )
    assert said(his) == [
        ("nb", "Spillet har begynt", "Du spiller med Åse."),
        ("nb", "Din tur", "I spillet med Åse."),
    ]
    assert int(phone.headers[1]["ttl"]) <= 600
    assert phone.headers[0]["topic"] == phone.headers[1]["topic"] != laptop.headers[0]["topic"]
    assert game.id not in str(phone.headers)


async def test_nothing_is_sent_while_any_screen_looks_and_a_turn_is_told_once_the_last_has_left(
    lobby, replica, brisk, service, two, settled, store
):
    device = await service.subscribe(two.at(lobby)[1])
    bjorn = two.at(await replica("game", heartbeat=15))[1]
    other_device = bjorn.with_token((await bjorn.at(lobby).SignIn(device_token=bjorn.token)).token)
    game = FollowedGame(list(two.seats))
    screens = [{"game_id": game.id, "screen_id": name} for name in "ab"]
    for screen in screens:
        assert (await other_device.NoteLooking(**screen)).repeat_after_ms == 5000
    await game.play(until=lambda game: game.state.turn == 1).store(store)
    another = await two.start()
    await other_device.NoteLooking(**screens[0], left=True)
    await put_off(store, game.id, two.seats[1])
    await device.got(1)
    assert [notice["path"] for notice in device.notices] == [f"/game/{another.id}"]

    await other_device.NoteLooking(**screens[1], left=True)
    await settled()
    assert device.titles == ["Your game has begun", "Your turn"]

    # A phone that falls asleep says no goodbye, and the turn begins while its lease still runs.
    await two.end_turn(game)
    await bjorn.at(await replica("game", **brisk)).NoteLooking(**screens[0])
    await two.end_turn(game)
    await settled()
    assert device.titles[2:] == ["Your turn"]


async def test_a_terminal_looks_at_its_game_until_it_is_left(host, service, two, store, tmp_path):
    stack = await host("lobby", "game", push_services=service.origin, heartbeat=600)
    game, looking = await two.start(), Looking(process_on(store, heartbeat=600))
    async with Client(stack.target) as client:
        me, screen = client.sign_in(two.tokens[0]), Typist()
        await me.set_push_subscription(service.device(await me.push_key()).subscription())
        inbox = Inbox(me, await me.player(), screen, tmp_path / "inbox")
        playing = asyncio.create_task(Menu(me, inbox, PlayOptions(), screen).run_command("resume"))
        assert await eventually(lambda: looking.game_ids(two.seats[0].player_id)) == {game.id}
        screen.type("quit")
        await playing
    assert not await looking.game_ids(two.seats[0].player_id)


async def test_a_challenge_and_a_rematch_are_told_unless_they_are_withdrawn_or_on_the_screen(
    lobby, replica, service, two, settled, store
):
    ase, bjorn = two.at(lobby)
    hers, his = await service.subscribe(ase), await service.subscribe(bjorn)
    game = FollowedGame(list(two.seats)).abandon()
    await game.store(store)
    table = (await ase.Challenge(player_id=two.seats[1].player_id)).table
    notice = await his.got(1)
    assert (notice["body"], notice["path"]) == ("Åse challenges you to a game.", f"/table/{table.table_id}")

    screen = bjorn.at(await replica("game"))
    await screen.NoteLooking(game_id=game.id)
    table = (await ase.Rematch(game_id=game.id)).table
    await put_off(store, table.table_id, two.seats[1])
    await ase.LeaveTable(table_id=table.table_id)
    await screen.NoteLooking(game_id=game.id, left=True)
    await settled()
    assert len(his.notices) == 1

    await ase.Rematch(game_id=game.id)
    assert (await his.got(2))["body"] == "Åse would like to play again."
    await settled()
    assert (hers.titles, his.titles) == ([], ["A challenge", "A rematch?"])


async def test_a_slow_game_reminds_once_of_a_turn_that_began_before_the_subscription(
    lobby, service, two, settled, store
):
    late, early = [FollowedGame(list(two.seats), turn_seconds=DAY) for _ in range(2)]
    await late.begun_ago(19 * HOUR).store(store)
    await early.begun_ago(1).store(store)
    device = await service.subscribe(two.at(lobby)[late.game.state.turn])
    await settled()
    await late.resign(1 - late.game.state.turn).store(store)
    await settled()
    (notice,) = device.notices
    (record,) = [each for each in await Notices(store).all() if each.subject_id == early.id]
    assert (notice["title"], notice["path"]) == ("Your time is running out", f"/game/{late.id}")
    assert notice["body"].startswith("You have about 5 hours left")
    assert record.due == pytest.approx(millis(early.game.deadline) - 6 * HOUR * 1000, abs=10_000)


@pytest.mark.parametrize(
    ("turn_seconds", "later", "kind"),
    [
        (60, 30, "start and turn"),
        (60, 61, None),
        (0, 11 * 60, "turn"),
        (HOUR, HOUR - 1, "start and turn"),
        (DAY, 18 * HOUR - 1, "start and turn"),
        (DAY, 18 * HOUR, "reminder"),
        (14 * DAY, 13 * DAY - 1, "start and turn"),
        (14 * DAY, 13 * DAY, "reminder"),
    ],
)
def test_what_is_told_late_is_one_notice_of_what_still_holds(turn_seconds, later, kind):
    game = FollowedGame(turn_seconds=turn_seconds).game
    record = NoticeRecord(player_id=game.setup.seats[game.state.turn].player_id)
    now = millis(game.time) + later * 1000
    plan = planning.for_game(record, game, now, settle=0)
    assert (plan.notice and plan.notice.kind) == kind
    assert planning.for_game(plan.after, game, now, settle=0).notice is None


@pytest.mark.parametrize("is_cursor_lost", [False, True])
async def test_after_an_outage_only_the_turns_that_still_wait_are_told(
    settings, connect, brisk, service, two, settled, store, is_cursor_lost
):
    async with hosting(settings(**brisk), ["lobby"]) as first:
        device = await service.subscribe(two.at(await connect(first))[0])
        told, waiting = await two.start(), await two.start()
        await settled()
    passed, ended, replaced = [await two.start(ago=HOUR) for _ in range(3)]
    for game, turns in ((waiting, 4), (passed, 3), (ended, 2), (replaced, 2)):
        for _ in range(turns):
            await two.end_turn(game)
    await ended.abandon().store(store)
    await replaced.hand_to_bot(0).store(store)
    if is_cursor_lost:
        key = partition_key(partition_of(waiting.id, store.partitions), ACTIVITY)
        await store.call("XTRIM", key, "MAXLEN", 1)
    async with hosting(settings(**brisk), ["lobby"]):
        await settled()
    assert {notice["path"] for notice in device.notices[:2]} == {f"/game/{told.id}", f"/game/{waiting.id}"}
    assert [(each["title"], each["path"]) for each in device.notices[2:]] == [
        ("Your turn", f"/game/{waiting.id}")
    ]


@pytest.mark.slow
async def test_a_notice_that_a_crash_cuts_short_is_sent_again_as_the_same_one(
    serve, replica, connect, brisk, service, two, settled
):
    mortal = await serve("lobby", **brisk, push_timeout=2)
    device = await service.subscribe(two.at(await connect(mortal))[0])
    device.answers = [None]
    await two.start()
    await device.got(1)
    mortal.kill()
    await replica("lobby", **brisk)
    await settled()
    assert device.notices == [device.notices[0]] * 2


async def test_a_service_that_hangs_gets_few_posts_at_once_and_holds_up_no_other_and_no_move(
    replica, brisk, service, two, settled, monkeypatch
):
    monkeypatch.setattr(sending, "POSTS_AT_ONCE", 2)
    async with push_service() as hanging:
        services = {"push_services": f"{service.origin},{hanging.origin}", "push_timeout": 100}
        ase, bjorn = two.at(await replica("lobby", "game", **brisk | services))
        stuck, his = await hanging.subscribe(ase), await service.subscribe(bjorn)
        stuck.answers = [None] * 3
        games = [await two.start() for _ in range(3)]
        await asyncio.gather(stuck.got(2), his.got(3))
        await ase.MakeMoves(game_id=games[0].id, moves=[{"text": "draw"}])
        await two.start(ago=1)
        await his.got(4)
        assert len(stuck.notices) == 2
        stuck.release.set()
        await settled()
        assert len(stuck.notices) == 4


async def test_a_failure_is_tried_again_and_a_redirect_is_not_followed(replica, brisk, service, two, settled):
    ase, bjorn = two.at(await replica("lobby", **brisk, push_timeout=0.5))
    failing, redirecting = await service.subscribe(ase), await service.subscribe(bjorn)
    failing.answers, redirecting.answers = [None, 503], [307]  # The service fails the test on its /elsewhere.
    await two.start()
    await settled()
    assert failing.notices == [failing.notices[0]] * 3
    assert len(redirecting.notices) == 1


async def test_a_heat_with_real_cards_sends_each_player_to_their_table_once(lobby, service, two, settled):
    ase, bjorn = two.at(lobby)
    hers, his = await service.subscribe(ase), await service.subscribe(bjorn, language="nb")
    cup = await Cup.create(ase, [ase, bjorn])
    await cup.AddEntrant(name="Bestemor")
    (table,) = await cup.start()
    await cup.AddEntrant(name="Latecomer")
    await settled()
    assert [(each["path"], each["body"]) for each in (*hers.notices, *his.notices)] == [
        (f"/pad/{table.pad_id}", "Go to table 1, which plays with real cards."),
        (f"/pad/{table.pad_id}", "Gå til bord 1, som spiller med ekte kort."),
    ]
