"""The samples' club evening: what format 3 stores and the earlier ones did not."""

import json
from pathlib import Path

from femhundre.v1.pad_pb2 import PadCards
from femhundre.v1.push_pb2 import PushSubscription
from femhundre.v1.setup_pb2 import Occupant
from femhundre.v1.talk_pb2 import Phrase
from femhundre.v1.tournament_pb2 import TOURNAMENT_STATE_FINISHED
from femhundre_client.terminal.tokens import TokenFile
from femhundre_engine import PRESETS, Rules, parse_move
from femhundre_log.table.schedule import millis
from femhundre_log.wire.codec import encode_rules
from femhundre_services.operations.repair.damage import set_game_aside
from femhundre_services.store.redis.keys import stream_key
from tests.formats.answers import as_json, assert_same, femhundre, listed, refused
from tests.formats.scenes import DAY
from tests.log.service import play_a_little
from tests.support.archiving import move_all
from tests.support.damage import damage_entry
from tests.support.games import GameBuilder, store_ended_game
from tests.support.operating import process_on
from tests.support.waiting import eventually

_RATED_ELSEWHERE = Path(__file__).parent / "release-55addbf/games/ended-rated-all-resigned.jsonl.gz"
_SERVER = "kort.example.org:443"


async def hold_evening(server, store, admin, push_service, token_file):
    """Gives what `check_evening` needs. What is over by half-time moves to the archive."""
    dina, eli, finn = members = [await server.sign_up(name) for name in ("Dina", "Eli", "Finn")]
    known = {"replaced token": dina.token}
    (terminal := TokenFile(token_file, _SERVER)).remember(dina.token)
    await terminal.sign_out_others(dina)
    known["tokens"] = [player.token for player in (admin, *members)]

    seats = [
        Occupant(player_id=it.player_id, name=it.name) for it in (await eli.player(), await finn.player())
    ]
    known["games"] = await _rare_games(store, seats)
    known["review"] = as_json(await eli.game(known["games"][0]).review())
    await femhundre("import", _RATED_ELSEWHERE, "--redis", store.url)  # on its own, so it is not counted
    await _ended_pad(admin, dina, eli)
    known["tournaments"] = [await _whole_tournament(server, admin, *members)]
    await move_all(store)
    for feature in process_on(store).features:
        await feature.archive(2**40)

    known["open pad"] = (await finn.pads.create([await finn.player(), "Mormor"])).setup.game_id
    await finn.pads.enter_round(known["open pad"], 1, [35, -10])
    known["tournaments"].append(await _tournament_in_play(dina, finn))
    await dina.challenges.block(seats[1].player_id)
    device = push_service.device(await eli.push_key())
    await eli.set_push_subscription(PushSubscription(**device.subscription(language="nb")))
    known["slow game"] = await _slow_game(dina, eli)
    known["slow table"] = (await finn.tables.create(seats=3, turn_seconds=3 * DAY, no_hints=True)).table_id
    known["read tokens"] = [(await admin.admin.create_read_token(name)).token for name in ("Tavle", "Gammel")]
    await admin.admin.withdraw_read_token((await anext(admin.admin.read_tokens())).token_id)

    await (damaged := GameBuilder(seats).play(4)).store(store)
    await damage_entry(store, stream_key(damaged.id, store.partitions), 1)
    await set_game_aside(process_on(store), damaged.id)
    known["set aside"] = damaged.id
    return known


async def _rare_games(store, seats):
    """Two ended games, with the events that take days or chance to come about."""
    left = GameBuilder(seats, rules=encode_rules(Rules(jokers=2, hand_size=10))).begun_ago(3 * DAY)
    at = millis(left.game.time)
    left.use_hint(at=at).play(12, at=at).move("take-pile", at=at)
    left.play(choose=_idle_move, until=lambda game: game.state.table.refills, at=at)
    left.hand_to_bot(away := 1 - left.game.state.turn, at=at)
    left.extend_grace(away, at + 1500 * DAY, at=at + 1000 * DAY).end_grace(away).claim_win(1 - away)

    timed = GameBuilder(seats, rules=encode_rules(PRESETS["swedish"]), turn_seconds=30).begun_ago(DAY)
    timed.extend_turn()
    while timed.game.deadline:
        timed.time_out()
    timed.return_to_seat(0).abandon()
    for game in (left, timed):
        await store_ended_game(store, game.commits)
    return [left.id, timed.id]


def _idle_move(view):
    draw = parse_move("draw")
    return draw if draw in view.legal_moves else view.legal_moves[-1]


async def _ended_pad(admin, keeper, other):
    pads = keeper.pads
    pad = await pads.create([await keeper.player(), await other.player(), "Gjest"], rules=Rules(jokers=1))
    pad_id = pad.setup.game_id
    cards = [PadCards(laid=["A", "2", "3"], low_aces=1), PadCards(hand=["JK", "10H"], pile_penalties=1), 20]
    await pads.enter_round(pad_id, 1, cards, went_out=0)
    for number in (2, 3):
        await pads.enter_round(pad_id, number, [40, 25, -15])
    await pads.strike_round(pad_id, 3)
    await admin.pads.correct_round(pad_id, 2, [45, 25, -15])
    await pads.remove_name(pad_id, 2)
    await other.pads.confirm(pad_id, (await pads.end(pad_id)).version)


async def _heat(organiser, cup_id, condition):
    """The latest heat, once all its tables meet a condition."""

    async def is_met():
        heat = (await organiser.tournaments.get(cup_id)).heats[-1]
        return all(map(condition, heat.tables)) and heat

    return await eventually(is_met)


async def _whole_tournament(server, admin, organiser, *players):
    cups, leaver = organiser.tournaments, await server.sign_up("Borte")
    cup_id = (await cups.create("Julecup", heats=3, rounds=1)).tournament_id
    for number, player in enumerate((*players, leaver), 1):
        await player.tournaments.enter(cup_id)
        await cups.set_attendance(cup_id, number, present=True)
    await leaver.tournaments.withdraw(cup_id)
    await leaver.tournaments.enter(cup_id)
    await cups.add_entrant(cup_id, "Onkel")
    await cups.remove_entrant(cup_id, 4)
    await cups.readmit(cup_id, 4)
    await cups.remove_entrant(cup_id, 4, erase_name=True)
    await cups.draw_heat(cup_id)
    await cups.swap(cup_id, 1, 2)
    await cups.set_real_cards(cup_id, 1)
    await cups.start_heat(cup_id)
    (table,) = (await _heat(organiser, cup_id, lambda table: table.pad_id)).tables

    cups = admin.tournaments
    await cups.take_over(cup_id)
    async for pad in admin.pads.watch(table.pad_id):
        if pad.version > 1:  # It has been handed to the new organiser.
            break
    await admin.pads.enter_round(table.pad_id, 1, [80, 30, -20])
    await _heat(admin, cup_id, lambda table: table.finished)
    await cups.set_result(cup_id, 1, 1, [80, 35, -20])
    await cups.adjust_points(cup_id, 1, -1, "Kom for sent")
    await cups.remove_entrant(cup_id, 3)
    await cups.start_heat(cup_id)
    await _heat(admin, cup_id, lambda table: table.game_id)
    await cups.end(cup_id)
    await _heat(admin, cup_id, lambda table: table.finished)
    leaver_id = (await leaver.player()).player_id
    await eventually(lambda: leaver.erase_account(leaver_id), 60)
    return cup_id


async def _tournament_in_play(organiser, player):
    cups = organiser.tournaments
    cup_id = (await cups.create("Påskecup", heats=1, private=True)).tournament_id
    await player.tournaments.enter(cup_id)
    await cups.set_attendance(cup_id, 1, present=True)
    await cups.add_entrant(cup_id, "Tante")
    await cups.start_heat(cup_id)
    await _heat(organiser, cup_id, lambda table: table.pad_id)
    return cup_id


async def _slow_game(host, guest):
    guest_id = (await guest.player()).player_id
    table = await host.challenges.send(guest_id, rules=PRESETS["danish"], turn_seconds=14 * DAY)
    await guest.tables.join(table.table_id)
    game = await host.tables.wait_for_game(table.table_id)
    await play_a_little(game.id, [host, guest], 2)
    await game.say("Din tur, når du får tid")
    await guest.game(game.id).say(Phrase.PHRASE_THANKS)
    return game.id


async def evening_shown(server, known):
    """Nothing here changes as time passes."""
    admin, dina, eli, finn = map(server.sign_in, known["tokens"])
    finished, in_play = [as_json(await admin.tournaments.get(each)) for each in known["tournaments"]]
    del finished["serverTime"]
    return {
        "games": [await listed(eli.game(game_id).updates()) for game_id in known["games"]],
        "history": await listed(eli.ended_games()),
        "stats": as_json(await eli.stats()),
        "pads": await listed(eli.pads.list()),
        "open pad": as_json(await finn.pads.get(known["open pad"])),
        "finished tournament": finished,
        "tournament in play": [in_play["settings"], sorted(each["name"] for each in in_play["entrants"])],
        "blocked": list(map(as_json, await dina.challenges.blocked())),
        "push key": await eli.push_key(),
        "subscriptions": json.loads(await eli.download_account())["pushSubscriptions"],
        "talk": list(map(as_json, await eli.game(known["slow game"]).remarks())),
        "slow table": as_json(await finn.tables.get(known["slow table"])),
        "read tokens": await listed(admin.admin.read_tokens()),
    }


async def check_evening(server, known, token_file):
    now = await evening_shown(server, known)
    for part, then in known["shown"].items():
        assert then, part
        assert_same(now[part], then, part)

    _, dina, eli, finn = map(server.sign_in, known["tokens"])
    reader, withdrawn = map(server.sign_in, known["read tokens"])
    assert await listed(reader.leaderboard())
    with refused("TOKEN_INVALID"):
        await listed(withdrawn.leaderboard())
    with refused("GAME_SET_ASIDE"):
        await finn.game(known["set aside"]).view()
    TokenFile(token_file, _SERVER).back(terminal := server.sign_in(known["replaced token"]))
    assert (await terminal.player()).name == "Dina"

    await play_a_little(known["slow game"], [dina, eli], 2)
    await eli.tables.join(known["slow table"])
    assert (await finn.pads.enter_round(known["open pad"], 2, [5, 5])).totals == [40, -5]
    cup = await dina.tournaments.set_result(known["tournaments"][1], 1, 1, [60, 10])
    assert cup.state == TOURNAMENT_STATE_FINISHED
