"""An erasure in each kind of archive. tests/erasure looks at the bytes."""

from femhundre_log.table.game import fold
from femhundre_services.accounts.erasure import erasing
from femhundre_services.store.shared.games import GameLogs
from tests.support.archiving import move_all, on_postgresql
from tests.support.erasing import erase, player_with_a_past


@on_postgresql
async def test_archived_games_lose_the_name_and_keep_the_rest(store, monkeypatch):
    monkeypatch.setattr(erasing, "SETTLE_SECONDS", 0)
    past = await player_with_a_past(store)
    await erase(store, past.id)
    assert await move_all(store) == {past.ended.id: None}
    for game in (past.archived, past.ended):
        commits = await GameLogs(store).read(game.id)
        assert [seat.name for seat in fold(commits).setup.seats] == ["(erased)", "Ola", "Per"]
        assert commits[1:] == game.commits[1:]
