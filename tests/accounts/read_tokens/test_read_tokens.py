"""Read-only tokens: how they begin and end. tests/limits/test_access.py has the calls that they may make."""

import json

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_services.store.shared.players import hash_token
from femhundre_services.store.shared.read_tokens import ReadTokenRecords
from tests.accounts.audit.entries import acts
from tests.accounts.invitations.test_trust import end_term
from tests.backup.test_replacing import restore  # noqa: F401
from tests.support import operating
from tests.support.callers import refused, rest_of
from tests.support.erasing import erase
from tests.support.games import GameBuilder, add_player, store_ended_game
from tests.support.tables import until_caught_up


async def token_of(admin, name="Tavla"):
    made = await admin.CreateReadToken(name=name)
    return made.read_token.token_id, admin.with_token(made.token)


async def works(store, token):
    return bool(await ReadTokenRecords(store).id_if_valid(hash_token(token)))


async def test_a_retry_gets_the_same_token_and_only_its_hash_is_kept(admin, visitor, store, femhundre):
    made, again = [await admin.CreateReadToken(name=" <b>Tavla ", request_id="once") for _ in range(2)]
    assert made == again
    assert (made.read_token.name, made.read_token.maker_name) == ("<b>Tavla", "Åse")
    later_id, _ = await token_of(admin)
    newest = await admin.ListReadTokens(page_size=1)
    assert [each.token_id for each in newest.read_tokens] == [later_id]
    assert (await admin.ListReadTokens(page_token=newest.next_page_token)).read_tokens == [made.read_token]

    secret = made.token.removeprefix("fhr_")
    backup = (await femhundre("export", "--all")).stdout
    assert hash_token(made.token) in backup
    assert secret not in backup + str(await store.call("HGETALL", ReadTokenRecords.key))
    for name, problem in ("", "empty"), ("x" * 41, "40"), ("a\x1b[2J", "U+001B"):
        with refused("INVALID_REQUEST", problem):
            await admin.CreateReadToken(name=name)
    with refused("TOKEN_NOT_FOUND"):
        await admin.WithdrawReadToken(token_id="0" * 12)
    with refused("INVALID_REQUEST", "read-only"):
        await visitor.CreatePlayer(name="Tavla", token=made.token)

    for _ in range(2):
        assert (await admin.WithdrawReadToken(token_id=later_id)).read_token.withdrawn
    assert await acts(store) == ["CREATE_READ_TOKEN"] * 2 + ["WITHDRAW_READ_TOKEN"]
    assert [each.token_name for each in (await admin.ListAuditLog()).entries] == ["Tavla"] * 2 + ["<b>Tavla"]


@pytest.mark.slow
async def test_it_ends_for_good_by_hand_or_with_its_makers_term_and_so_do_its_streams(
    admin, new_admin, replica, deal
):
    table, elsewhere = await deal(private=True), await replica(access="members")
    makers = {end: await new_admin("Bo") for end in ("hand", "role", "ban", "erasure", "never")}
    tokens = {end: await token_of(maker) for end, maker in makers.items()}
    streams = {
        end: token.at(elsewhere).WatchGame(game_id=table.game_id) for end, (_, token) in tokens.items()
    }
    for end, stream in streams.items():
        await until_caught_up(stream)
        await end_term(end, admin, makers[end])
    await admin.WithdrawReadToken(token_id=tokens["hand"][0])
    await admin.SetRole(player_id=makers["role"].id, role=ROLE_ADMIN)
    await admin.LiftBan(player_id=makers["ban"].id)

    (kept_id, _), kept = tokens.pop("never"), streams.pop("never")
    for _, token in tokens.values():
        with refused("TOKEN_INVALID"):
            await token.at(elsewhere).GetView(game_id=table.game_id)
    for stream in streams.values():
        with refused("TOKEN_INVALID", "withdrawn"):
            await rest_of(stream)
    assert not kept.done()
    kept.cancel()
    assert [each.token_id for each in (await admin.ListReadTokens()).read_tokens if not each.withdrawn] == [
        kept_id
    ]


@pytest.mark.slow
async def test_it_starts_no_review_and_hears_only_what_a_spectator_does(admin, deal):
    _, reader = await token_of(admin)
    table = await deal(private=True, moves=2)
    await table.act(admin, "Say", 0, text="I have two aces")
    assert not (await reader.GetView(game_id=table.game_id)).remarks
    assert (await table.act(admin, "GetView", 1)).remarks
    for seat in (0, 1):
        await table.act(admin, "Resign", seat)
    with refused("TOKEN_READ_ONLY", "reviews that have been made"):
        await reader.ReviewGame(game_id=table.game_id, seat=0).read()
    made = await rest_of(table.act(admin, "ReviewGame", 0))
    assert await rest_of(reader.ReviewGame(game_id=table.game_id, seat=0)) == made[-1:]


async def test_each_has_a_players_limit_on_streams(replica, deal, store):
    table, server = await deal(), await replica(streams_per_player=1)
    one, other = [server.with_token(await operating.read_token(store)) for _ in range(2)]
    streams = [each.WatchGame(game_id=table.game_id) for each in (one, other)]
    for stream in streams:
        await stream.read()
    with refused("TOO_MANY_STREAMS"):
        await one.WatchGame(game_id=table.game_id).read()


@pytest.mark.slow
async def test_an_erasure_takes_the_names_that_its_maker_gave_and_no_import_brings_them_back(
    admin, store, femhundre
):
    await token_of(admin, "Åses tavle")
    assert "Åses tavle" in (await femhundre("players", "download", admin.id)).stdout
    backup = (await femhundre("export", "--all")).stdout
    await erase(store, admin.id)
    assert [each.name for each in await ReadTokenRecords(store).all()] == [""]
    await store.call("DEL", ReadTokenRecords.key)
    await femhundre("import", "-", input=backup)
    assert [each.name for each in await ReadTokenRecords(store).all()] == [""]


@pytest.mark.slow
async def test_a_restore_brings_tokens_back_but_undoes_no_withdrawal(store, femhundre, restore):  # noqa: F811
    async def create(name):
        return json.loads((await femhundre("tokens", "create", name, "--json")).stdout)["token"]

    await add_player(store)
    kept, ended = await create("Kept"), await create("Ended")
    earlier = (await femhundre("export", "--all")).stdout
    late = await create("Late")
    later = (await femhundre("export", "--all")).stdout
    for token in ended, late:
        await femhundre("tokens", "withdraw", token)
    for backup in earlier, later:
        await restore(backup)
        assert [await works(store, token) for token in (kept, ended, late)] == [True, False, False]


async def test_the_commands_work_on_a_store_and_on_a_server(store, stack, admin, femhundre):
    server = "--server", stack.target, "--token"
    first = (await femhundre("tokens", "create", "Tavla")).stdout.strip()
    second = json.loads((await femhundre("tokens", "create", "Tavla", "--json", *server, admin.token)).stdout)
    old, new = (await femhundre("tokens", "list", *server, admin.token)).stdout.splitlines()
    assert old.endswith("by an operator")
    assert new.startswith(f"{second['token_id']}  Tavla  made ")

    private = GameBuilder(private=True).abandon()
    await store_ended_game(store, private.commits)
    assert private.id in (await femhundre("feed", "--all", *server, first)).stdout
    await femhundre("games", *server, first)
    assert (
        "TOKEN_READ_ONLY" in (await femhundre("tokens", "create", "More", *server, first, status=1)).failure
    )

    assert "several" in (await femhundre("tokens", "withdraw", "tavla", status=1)).failure
    assert "no read-only token" in (await femhundre("tokens", "withdraw", "other", status=1)).failure
    await femhundre("tokens", "withdraw", second["token_id"], *server, admin.token)
    assert await works(store, first)
    assert (await femhundre("tokens", "withdraw", "tavla")).stdout.endswith("WITHDRAWN\n")
    listed = json.loads((await femhundre("tokens", "list", "--json")).stdout)
    assert [each["withdrawn"] for each in listed] == [True, True]
