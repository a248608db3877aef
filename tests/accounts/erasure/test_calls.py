"""A player's own erasure and download, and what the others then see."""

import asyncio
import json

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_client import Client, FemhundreError
from femhundre_services.accounts.erasure import erasing
from femhundre_services.store.shared.players import Players
from tests.support import operating
from tests.support.callers import refused, rest_of
from tests.support.erasing import NAMES, player_with_a_past
from tests.support.games import GameBuilder, add_player
from tests.support.tables import kinds, until_caught_up
from tests.support.traces import compressed_in, files_with, keys_with
from tests.support.waiting import eventually

ALL_NAMES = (*NAMES, "gunn@example.org", "Hildes telefon")
PASSWORD = "correct horse"


@pytest.mark.slow
async def test_a_player_erases_themself_while_others_play_on(store, host, connect, tmp_path, monkeypatch):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 1.5)
    past = await player_with_a_past(store)
    lobby, second = await connect(await host()), await connect(await host("game"))
    she, ola, per = (lobby.with_token(token) for token in (past.token, *past.tokens))
    await she.SetPassword(user_name=ALL_NAMES[2], password=PASSWORD)
    await lobby.SignIn(
        credentials={"user_name": ALL_NAMES[2], "password": PASSWORD}, device_name=ALL_NAMES[3]
    )
    hers = await she.create_table(seats=3)
    await ola.JoinTable(table_id=hers.table_id)
    practice = await she.create_table(practice_seed=NAMES[0], start=True)
    rematch = (await ola.Rematch(game_id=past.ended.id)).table
    ticket = await she.queue()
    watch = ola.at(second).WatchGame(game_id=past.live.id, include_view=True, prefer_changes=True)
    await until_caught_up(watch)
    private = GameBuilder([past.player, *past.others], private=True).play(5)
    await private.store(store)
    await ola.Say(game_id=private.id, text=f"Hei, {NAMES[0]}", request_id="1")
    games = (past.archived.id, past.ended.id, past.live.id, past.resigned.id, practice.game_id, private.id)

    async def talk():
        stream = ola.WatchGame(game_id=private.id)
        while not (message := await stream.read()).HasField("caught_up"):
            pass
        stream.cancel()
        return message.remarks

    async def answers():
        calls = [
            talk(),
            ola.ListTables(),
            ola.GetTable(table_id=rematch.table_id),
            ola.ListOpenGames(),
            ola.ListLeaderboard(),
            ola.ListGames(),
            ola.ListGames(live=True),
            ola.ListPlayerGames(),
            ola.GetPlayerStats(player_id=past.id),
            rest_of(ola.DownloadLog(game_id=past.archived.id)),
        ]
        for game_id in games:
            calls += [ola.GetScoreboard(game_id=game_id), ola.ListEvents(game_id=game_id)]
            calls += [ola.at(replica).GetView(game_id=game_id) for replica in (lobby, second)]
        return [any(name in str(answer) for name in ALL_NAMES) for answer in await asyncio.gather(*calls)]

    assert all(await answers())
    with refused("INVALID_REQUEST", "own id"):
        await she.EraseAccount(player_id=past.others[0].player_id, current_password=PASSWORD)
    with refused("WRONG_PASSWORD"):
        await she.EraseAccount(player_id=past.id)
    assert not (await she.EraseAccount(player_id=past.id, current_password=PASSWORD)).finished
    with refused("TOKEN_INVALID"):
        await rest_of(ticket)

    async def has_finished():
        return (await she.EraseAccount(player_id=past.id)).finished

    await eventually(has_finished, 60)
    assert not any(await answers())
    assert (
        not await keys_with(store, ALL_NAMES)
        | files_with(tmp_path, ALL_NAMES)
        | compressed_in(tmp_path, ALL_NAMES)
    )
    while "resigned" not in kinds((message := await watch.read()).update):
        pass
    assert message.view.setup.seats[0].erased
    table = await ola.get_table(hers)
    assert table.host_player_id == past.others[0].player_id
    assert not table.seats[0].HasField("occupant")
    assert not (await per.Rematch(game_id=past.archived.id)).table.seats[0].HasField("occupant")
    await ola.Resign(game_id=past.live.id)
    with refused("WRONG_PASSWORD"):
        await lobby.SignIn(credentials={"user_name": ALL_NAMES[2], "password": PASSWORD})
    await ola.SetPassword(user_name=ALL_NAMES[2], password=PASSWORD)


async def test_a_banned_player_downloads_all_but_secrets_and_is_erased(store, host, femhundre, tmp_path):
    past = await player_with_a_past(store)
    async with Client((await host("lobby")).target, token=past.token) as she:
        await she.set_password(ALL_NAMES[2], PASSWORD)
        table = await she.tables.create(seats=3)
        await femhundre("players", "ban", past.id, "--reason", "Rude")
        await femhundre("seasons", "create", "Always", "--from", "2020-01-01", "--to", "2099-12-31")
        await femhundre("seasons", "show", "Always")
        text = await she.download_account()
        kept = json.loads(text)
        assert [record["name"] for record in kept["records"][:2]] == list(NAMES)
        account = kept["records"][-1]["account"]
        assert (account["userName"], account["ban"]["reason"]) == (ALL_NAMES[2], "Rude")
        assert [entry["act"] for entry in kept["auditLog"]] == ["ACT_BAN"]
        (season,) = kept["seasons"]
        assert (season["season"]["name"], season["standing"]["games"]) == ("Always", 2)
        assert kept["tally"]["games"] == 2
        assert {setup["gameId"] for setup in kept["liveGames"]} == {past.live.id, past.resigned.id}
        assert [game["result"]["setup"]["gameId"] for game in kept["endedGames"]] == [
            past.archived.id,
            past.ended.id,
        ]
        assert "argon2" not in text
        assert "tokenHash" not in text
        assert table.table_id not in text
        (tmp_path / "game").write_text(
            "".join(f"{json.dumps(line)}\n" for line in kept["endedGames"][0]["log"])
        )
        await femhundre("verify", tmp_path / "game")
        assert json.loads(await femhundre("players", "download", past.id)) == kept
        await she.erase_account(past.id, current_password=PASSWORD)
    assert await Players(store).erased_ids() == {past.id}


async def test_an_admin_erases_a_member_once_and_not_themself(store, host):
    (me, token), (member, _) = await add_player(store, "Admin"), await add_player(store, NAMES[0])
    await operating.set_role(store, me.player_id, ROLE_ADMIN)
    async with Client((await host()).target, token=token) as client:
        admin = client.admin
        assert json.loads(await admin.download(member.player_id))["records"][0]["name"] == NAMES[0]
        with pytest.raises(FemhundreError, match="Profile"):
            await admin.erase(me.player_id)

        async def has_finished():
            return (await admin.erase(member.player_id)).finished

        await eventually(has_finished)
        (named,) = [each async for each in admin.audit_log()]
        assert named.entry.player_id == member.player_id
        assert (named.player_name, named.actor_name) == ("(erased)", "Admin")
        assert [each.name async for each in admin.members()] == ["Admin"]
