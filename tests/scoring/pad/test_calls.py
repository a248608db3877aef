"""The score pad's calls: writing, following, who may do what, and limits."""

import asyncio

import pytest

from femhundre_services.scoring.pad import calls, seating
from tests.support import operating
from tests.support.callers import refusal, refused
from tests.support.pads import enter, get, make_pad, names_on, people, written


@pytest.fixture
async def visitor(replica):
    return await replica("scoring", "lobby", heartbeat=0.05)


async def next_pad(stream):
    while not (message := await stream.read()).HasField("pad"):
        pass
    return message.pad


async def test_a_game_is_kept_corrected_and_confirmed_while_a_phone_on_another_replica_follows(
    visitor, replica
):
    ann, bo = await people(visitor, "Ann", "Bo")
    pad = await make_pad(ann, ann, bo, " <b>Mormor</b>  ", first_dealer=2)
    assert (names_on(pad), pad.dealer, pad.setup.private) == (["Ann", "Bo", "<b>Mormor</b>"], 2, True)
    pad_id = pad.setup.game_id
    stream = (await replica("scoring")).WatchPad(pad_id=pad_id)
    assert not (await next_pad(stream)).may.write
    await enter(ann, pad, 1, 300, 20, -5)
    assert (await next_pad(stream)).totals == [300, 20, -5]
    assert (await enter(ann, pad, 2, 200, 0, 0)).winners == [0]
    await next_pad(stream)
    await ann.CorrectPadRound(pad_id=pad_id, round=1, written=written(310, 20, -5))
    seen = await next_pad(stream)
    assert [(each.by.name, each.before[0], each.after[0]) for each in seen.corrections] == [("Ann", 300, 310)]
    with refused("OWN_SCORES"):
        await ann.ConfirmPad(pad_id=pad_id, seen_version=seen.version)
    await bo.ConfirmPad(pad_id=pad_id, seen_version=seen.version)
    assert (await next_pad(stream)).confirmed
    stream.cancel()


async def test_a_request_that_is_sent_again_or_by_two_phones_at_once_counts_once(visitor, replica):
    ann, bo = await people(visitor, "Ann", "Bo")
    elsewhere = await replica("scoring")
    pad, again = await asyncio.gather(
        *(make_pad(by, ann, bo, request_id="p") for by in (ann, ann.at(elsewhere)))
    )
    assert pad == again
    with refused("REQUEST_ID_REUSED"):
        await make_pad(ann, ann, "Other", request_id="p")
    await asyncio.gather(enter(ann, pad, 1, 10, 20), enter(bo.at(elsewhere), pad, 1, 10, 20))
    with refused("ROUND_ALREADY_ENTERED"):
        await enter(bo, pad, 1, 15, 20)
    await enter(ann, pad, 2, 5, 5, request_id="r")
    await bo.CorrectPadRound(pad_id=pad.setup.game_id, round=2, strike=True)
    assert (await enter(ann.at(elsewhere), pad, 2, 5, 5, request_id="r")).totals == [10, 20]
    with refused("REQUEST_ID_REUSED"):
        await enter(ann, pad, 2, 6, 5, request_id="r")


async def test_the_link_lets_anyone_read_and_only_its_people_write_or_list_it(visitor, store, monkeypatch):
    ann, bo, stranger = await people(visitor, "Ann", "Bo", "Stranger")
    pads = [await make_pad(ann, bo, "Gjest") for _ in range(3)]
    assert names_on(await get(visitor.with_token(await operating.read_token(store)), pads[0])) == [
        "Bo",
        "Gjest",
    ]
    assert [await refusal(enter(by, pads[0], 1, 1, 2)) for by in (visitor, stranger)] == [
        "TOKEN_MISSING",
        "NOT_SEATED",
    ]
    assert not (await stranger.ListPads()).pads
    first = await ann.ListPads(page_size=2)
    rest = await ann.ListPads(page_token=first.next_page_token)
    assert sorted(each.setup.game_id for each in (*first.pads, *rest.pads)) == sorted(
        each.setup.game_id for each in pads
    )
    await bo.RemovePadName(pad_id=pads[0].setup.game_id, seat=0)
    assert len((await bo.ListPads()).pads) == 2
    assert bo.id not in str(await get(visitor, pads[0]))
    assert await refusal(enter(bo, pads[0], 1, 1, 2)) == "NOT_SEATED"
    monkeypatch.setattr(calls, "_MOST_PAGE_BYTES", 1)
    short = await ann.ListPads()
    assert (short.pads[:], (await ann.ListPads(page_token=short.next_page_token)).pads[0]) == (
        first.pads[:1],
        first.pads[1],
    )


async def test_a_closed_club_s_pad_is_for_members_only(replica, store):
    (ann,) = await people(await replica("scoring", "lobby"), "Ann")
    pad = await make_pad(ann, ann, "Gjest")
    closed = await replica("scoring", access="members")
    assert await refusal(get(closed, pad)) == "MEMBERS_ONLY"
    assert await get(ann.at(closed), pad) == pad


async def test_bad_input_is_refused_with_its_field(visitor):
    (ann,) = await people(visitor, "Ann")
    for seats, fields, naming in [
        (["A"], {}, "2 to 8 seats"),
        (["A"] * 9, {}, "2 to 8 seats"),
        (["A", " "], {}, "seats[1].name"),
        (["A", "B\x1b[2J"], {}, "control character"),
        (["A", "B" * 41], {}, "at most 40"),
        (["A", "B (erased)"], {}, "may not hold"),
        (["A", {}], {}, "seats[1] needs"),
        (["A", {"player_id": "x"}], {}, "seats[1].player_id"),
        ([ann, ann], {}, "only one seat"),
        (["A", "B"], {"first_dealer": 2}, "first_dealer"),
        (["A", "B"], {"rules": {"jokers": 99}}, "rules.jokers"),
    ]:
        with refused("INVALID_REQUEST", naming):
            await make_pad(ann, *seats, **fields)
    assert await refusal(make_pad(ann, "A", {"player_id": "0" * 32})) == "PLAYER_NOT_FOUND"
    assert not (await ann.ListPads()).pads
    for call in (ann.GetPad, ann.EndPad, lambda **fields: ann.WatchPad(**fields).read()):
        assert [await refusal(call(pad_id=each)) for each in ("0" * 32, "*")] == [
            "PAD_NOT_FOUND",
            "INVALID_REQUEST",
        ]
    cards = [{"cards": {"laid": ["K", "K", "K"]}}, {"cards": {"hand": ["5"]}}]
    counted = await visitor.CountPadRound(
        rules={"going_out_bonus": 25}, written={"scores": cards, "went_out": 0}
    )
    assert [score.total for score in counted.scores] == [55, -5]
    with refused("INVALID_REQUEST", "number of scores"):
        await visitor.CountPadRound()


async def test_a_block_a_ban_and_the_hourly_limits_keep_a_member_off_a_pad(replica, store, monkeypatch):
    monkeypatch.setattr(seating, "WITH_ONE_MEMBER_HOURLY", 1)
    visitor = await replica("scoring", "lobby", games_per_player=5)
    ann, blocker, banned, bo = await people(visitor, "Ann", "Blocker", "Banned", "Bo")
    await blocker.SetBlock(player_id=ann.id, blocked=True)
    theirs = await make_pad(banned, banned, ann)
    await operating.ban(store, banned.id)
    assert [await refusal(make_pad(ann, ann, other)) for other in (blocker, banned)] == [
        "CHALLENGE_REFUSED"
    ] * 2
    await make_pad(ann, ann, bo, request_id="1")
    with refused("RATE_LIMITED", "with one member"):
        await make_pad(ann, ann, bo)
    await make_pad(ann, "A", "B")
    with refused("RATE_LIMITED", "new score pads"):
        await make_pad(ann, "A", "B")
    await make_pad(ann, ann, bo, request_id="1")
    assert (await enter(ann, theirs, 1, 5, 10)).totals == [5, 10]
    assert await refusal(enter(banned.at(await replica("scoring")), theirs, 2, 5, 10)) == "PLAYER_BANNED"


async def test_what_takes_an_admin_is_in_the_audit_log_and_their_own_game_is_not(
    visitor, store, replica, femhundre
):
    ann, admin = await people(visitor, "Ann", "Admin")
    await operating.set_role(store, admin.id)
    admin = admin.at(await replica("scoring", "lobby"))
    await enter(admin, await make_pad(admin, admin, ann), 1, 500, 0)
    pad = await enter(ann, await make_pad(ann, ann, "Gjest"), 1, 500, 0)
    for _ in range(2):
        answer = await admin.ConfirmPad(pad_id=pad.setup.game_id, seen_version=pad.version, request_id="c")
        assert answer.pad.confirmed
    (named,) = [each for each in (await admin.ListAuditLog()).entries if each.entry.game_id]
    assert (named.entry.game_id, named.actor_name) == (pad.setup.game_id, "Admin")
    assert [who.name for who in named.seats] == ["Ann", "Gjest"]
    await ann.RemovePadName(pad_id=pad.setup.game_id, seat=1)
    assert "Ann, Player 2" in (await femhundre("audit")).stdout


async def test_a_follower_sees_a_member_s_new_name(visitor):
    (ann,) = await people(visitor, "Ann")
    stream = visitor.WatchPad(pad_id=(await make_pad(ann, ann, "Gjest")).setup.game_id)
    await next_pad(stream)
    assert not (await stream.read()).HasField("pad")
    await ann.RenamePlayer(name="Anne")
    assert names_on(await next_pad(stream)) == ["Anne", "Gjest"]
    stream.cancel()
