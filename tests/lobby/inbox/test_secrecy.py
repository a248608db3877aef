"""The promise Secret, for the inbox and the activity stream that it follows."""

from femhundre_log.table.game import fold
from femhundre_services.store.shared.activity import ActivityLog
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.happenings import happenings
from tests.chaos.contents import CARD
from tests.game.watch.test_secrecy import cards_swapped
from tests.support.games import GameBuilder


def test_two_games_that_differ_only_in_hidden_cards_have_the_same_activity():
    built = GameBuilder(3).play(20)
    state, dealt = built.game.state, built.commits[0].events[1].round_dealt
    held = next(card for card in state.hands[1] if card in dealt.hands[1].cards)

    def activity(commits):
        return [happenings(commit, fold(commits, until=commit.version)) for commit in commits]

    assert activity(built.commits) == activity(cards_swapped(built.commits, held, state.stock[-1]))
    assert any(activity(built.commits))


async def test_no_card_or_seed_reaches_an_inbox_and_no_name_the_activity(replica, store, deal, inbox_of):
    server, table = await replica("game", "lobby"), await deal(2, rules={"rounds": 1})
    watch, sent = await inbox_of(table.player(server, 0)), ""
    await table.play(server)
    while "GAME_ENDED" not in watch.kinds():
        await watch.read()
        sent += f"{watch.inbox} {watch.notices}"
    seed = (await GameLogs(store).read(table.game_id))[0].events[0].game_started.seed
    stored = str((await ActivityLog(store).read(None, 1000)).entries)
    assert "Player 1" in sent
    assert "Player" not in stored
    assert "totals" in stored
    assert not CARD.search(sent + stored)
    assert seed not in sent + stored
