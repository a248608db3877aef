"""An invite link works as a code, and for as long as its game lasts."""

import pytest

from femhundre_services.lobby.tables import records as tables
from tests.support.callers import refused
from tests.support.operating import process_on
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    "form",
    [
        "http://hjem:8080/#/join/{}",
        " <https://a.no/spill/%23/join/{}>.\n",
        "Bli med! a.no/#/JOIN/{} nå",
        "«{}»",
    ],
)
async def test_a_pasted_link_joins_like_its_code(ase, bjorn, form):
    table = await ase.create_table(private=True)
    assert (await bjorn.JoinTable(code=form.format(table.code))).table.table_id == table.table_id


async def test_a_link_with_a_tables_id_opens_only_a_public_table(ase, bjorn):
    public, private = await ase.create_table(), await ase.create_table(private=True)
    joined = await bjorn.JoinTable(code=f"http://hjem/#/table/{public.table_id}")
    assert joined.table.seats[1].occupant.player_id == bjorn.id
    with refused("TABLE_NOT_FOUND"):
        await bjorn.JoinTable(code=f"http://hjem/#/table/{private.table_id}")


async def test_what_cannot_be_a_code_is_told_apart_from_a_code_of_no_table(ase):
    for text in ("hello", "K7QF-2MX", "K7QF-2MX0", "http://hjem/#/join/"):
        with refused("TABLE_NOT_FOUND", "cannot be a table code"):
            await ase.JoinTable(code=text)
    with refused("TABLE_NOT_FOUND", "No table has"):
        await ase.JoinTable(code="K7QF-2MXW")


async def test_a_table_is_kept_while_its_game_lasts_and_no_longer(replica, store, monkeypatch):
    monkeypatch.setattr(tables, "_SECONDS_KEPT_AFTERWARDS", 0.1)
    visitor = await replica("lobby", "game")
    ase, kari = await visitor.sign_up(), await visitor.sign_up()
    table = await ase.create_table(private=True, start=True)
    due_times = set()

    async def has_been_renewed():
        due_times.add(await store.call("ZSCORE", "fh:{lobby}:tables:due", table.table_id))
        return len(due_times) > 1

    async def is_forgotten():
        return all(key.endswith(b":clock") for key in await store.call("KEYS", "fh:{lobby}:tables*"))

    await eventually(has_been_renewed)
    assert (await ase.JoinTable(code=table.code)).table.game_id == table.game_id
    with refused("TABLE_NOT_OPEN"):
        await kari.JoinTable(code=table.code)
    await ase.Resign(game_id=table.game_id)
    await eventually(is_forgotten)


async def test_a_forgotten_tables_link_leads_its_own_players_to_their_game(replica, store):
    visitor = await replica("lobby", "game", "scoring")
    ase, kari = await visitor.sign_up(), await visitor.sign_up()
    private, public = [await ase.create_table(private=hidden, start=True) for hidden in (True, False)]
    for table in (private, public):
        await ase.Resign(game_id=table.game_id)
        await process_on(store).one(tables.TableRecords).revise(table.table_id, lambda _: None)

    async def are_listed():
        return len((await ase.ListPlayerGames()).games) == 2

    await eventually(are_listed)
    for table, link in ((private, f"/#/join/{private.code}"), (public, f"/#/table/{public.table_id}")):
        assert (await ase.JoinTable(code=link)).table.game_id == table.game_id
        assert (await ase.get_table(table)).game_id == table.game_id
        for refusal in (kari.JoinTable(code=link), kari.get_table(table), ase.JoinTable(code="K7QF-2MXW")):
            with refused("TABLE_NOT_FOUND"):
                await refusal
