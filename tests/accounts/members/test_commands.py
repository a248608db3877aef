"""The same commands for an operator on the store and for an admin at a server."""

import json

import pytest

from femhundre.v1.setup_pb2 import Rules
from tests.accounts.audit.entries import acts
from tests.support.archiving import wipe
from tests.support.callers import refused
from tests.support.games import GameBuilder, store_ended_game
from tests.support.waiting import eventually


@pytest.fixture(params=["operator", "admin"])
def who(request):
    return request.param


@pytest.fixture
def run(who, femhundre, stack, admin):
    options = ["--server", stack.target, "--token", admin.token] if who == "admin" else []
    return lambda *words, **expected: femhundre(*words, *options, **expected)


@pytest.mark.slow
async def test_every_act_is_done_and_entered_once(who, run, visitor, admin, deal):
    async def answer(*words):
        return json.loads((await run(*words, "--json")).stdout)

    bo, table = await visitor.sign_up("Bo"), await deal(private=True)
    await run("players", "rename", "BO", "Bodil")
    assert (await run("players", "role", "bodil", "Admin")).stdout == "Bodil is an admin.\n"
    for _ in range(2):
        await run("players", "ban", f" {bo.id.upper()} ", "--reason", "Rude")
    assert (await run("players", "list", "--banned")).stdout == f"{bo.id}  Bodil  [admin]  [banned]\n"
    await run("players", "unban", "Bodil")
    assert await answer("players", "list", "--search", "odi") == [
        {"player_id": bo.id, "name": "Bodil", "admin": True}
    ]
    link = await answer("players", "link", "Bodil", "--url", "https://kort.example.org")
    assert (await visitor.SignIn(link=link["link"])).player.player_id == bo.id
    invitation = await answer("invite", "--uses", 2)
    assert (await answer("invite", "--withdraw", invitation["invitation_id"]))["status"] == "withdrawn"
    assert [game["game_id"] for game in await answer("games", "--live")] == [table.game_id]
    await run("abandon", table.game_id)
    assert "already ended" in (await run("abandon", table.game_id, status=1)).failure
    assert await answer("games", "--live") == []
    (game,) = await eventually(lambda: answer("games", "--player", "Player 0"))
    assert (game["status"], game["players"]) == ("abandoned", ["Player 0", "Player 1"])
    assert "game     serving, 1 replica" in (await run("status")).stdout

    entries = await answer("audit")
    assert " ".join(entry["act"] for entry in entries) == (
        "rename set_role ban lift_ban create_link create_invitation withdraw_invitation abandon_game"
    )
    assert {entry.get("actor_id") for entry in entries} == {admin.id if who == "admin" else None}
    by = f"Åse #{admin.id[:6]}" if who == "admin" else "an operator"
    assert (
        f"set role admin  Bodil #{bo.id[:6]}  by {by}"
        in (await run("audit", "--last", 7)).stdout.split("\n")[0]
    )


async def test_only_an_operator_can_remove_the_last_admin_and_is_told_so(who, run):
    if who == "admin":
        assert "another admin" in (await run("players", "role", "Åse", "member", status=1)).failure
    else:
        assert "No admin is left" in (await run("players", "role", "Åse", "member")).stderr


async def test_a_command_that_cannot_run_says_why(
    femhundre, stack, visitor, redis_url, tmp_path, monkeypatch
):
    monkeypatch.setenv("FEMHUNDRE_TOKEN_FILE", str(tmp_path / "tokens.json"))
    server, bo = ("--server", stack.target), await visitor.sign_up("Bo")
    for words, cause in [
        ((*server, "--redis", redis_url), "either a server"),
        (("--token", bo.token), "needs --server"),
        (server, "account sign-in"),
    ]:
        assert cause in (await femhundre("players", "ban", "Bo", *words, status=1)).failure
    (tmp_path / "tokens.json").write_text(json.dumps({stack.target: [bo.token]}))
    for command in ("audit", "games", "status"):
        assert "Only an admin" in (await femhundre(command, *server, status=1)).failure


async def test_the_whole_feed_is_for_the_admin_who_is_signed_in(
    femhundre, stack, admin, visitor, store, tmp_path, monkeypatch
):
    monkeypatch.setenv("FEMHUNDRE_TOKEN_FILE", str(tokens := tmp_path / "tokens.json"))
    private = GameBuilder(2, rules=Rules(target=50), private=True).play()
    await store_ended_game(store, private.commits)
    feed = ("feed", "--server", stack.target)
    assert "account sign-in" in (await femhundre(*feed, "--all", status=1)).failure
    tokens.write_text(json.dumps({stack.target: [admin.token]}))
    assert (await femhundre(*feed)).stdout == ""
    assert json.loads((await femhundre(*feed, "--all")).stdout)["game_id"] == private.id
    member = await visitor.sign_up("Bo")
    assert "Only an admin" in (await femhundre(*feed, "--all", "--token", member.token, status=1)).failure


async def test_a_backup_carries_the_audit_log_and_what_it_remembers(
    femhundre, admin, visitor, store, redis_url, tmp_path
):
    bo = await visitor.sign_up("Bo")
    await admin.BanMember(player_id=bo.id, request_id="ban")
    await femhundre("players", "unban", "Bo")
    await femhundre("players", "token", "Bo")
    before = (await femhundre("audit", "--json")).stdout
    await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
    assert "audit entries 3" in (await femhundre("verify", backup)).stdout
    wipe(redis_url)
    assert await acts(store) == []
    await femhundre("import", backup)
    assert "Audit entries: 0 loaded, 3 already there" in (await femhundre("import", backup)).stdout
    assert (await femhundre("audit", "--json")).stdout == before
    with refused("REQUEST_ID_REUSED"):
        await admin.LiftBan(player_id=bo.id, request_id="ban")


async def test_a_player_and_an_invitation_may_be_named_as_they_were_shown(run, visitor):
    bo, _ = [await visitor.sign_up("Bo") for _ in range(2)]
    shown = f"Bo #{bo.id[:6]}"
    assert bo.id in (await run("players", "bot", shown, "--json")).stdout
    assert "no player" in (await run("players", "ban", f"Cato #{bo.id[:6]}", status=1)).failure
    await visitor.sign_up(shown)
    assert "2 players are called" in (await run("players", "ban", shown, status=1)).failure

    made = json.loads((await run("invite", "--json")).stdout)
    assert f"{made['invitation_id']}  withdrawn" in (await run("invite", "--withdraw", made["link"])).stdout


async def test_a_servers_admin_sees_what_is_paused_and_what_was_ended_or_deleted(
    femhundre, stack, admin, visitor, deal
):
    paused = await deal(then=lambda game: game.hand_to_bot(0).hand_to_bot(1))
    playing, server = await deal(), ("--server", stack.target, "--token", admin.token)
    games = json.loads((await femhundre("games", "--json", *server)).stdout)
    assert {game["game_id"]: game["status"] for game in games} == {
        paused.game_id: "paused",
        playing.game_id: "playing",
    }
    assert [game.HasField("turn") for game in (await visitor.ListGames(live=True)).games] == [False] * 2

    await admin.AbandonGame(game_id=paused.game_id)
    season = (await admin.CreateSeason(name="Høst", first_day="2026-08-15", last_day="2026-11-30")).season
    await admin.DeleteSeason(season_id=season.season_id)
    printed = (await femhundre("audit", *server)).stdout
    assert f"abandon game  {paused.game_id}  Player 0, Player 1" in printed
    assert "delete season  Høst #" in printed
