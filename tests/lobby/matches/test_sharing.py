"""Replicas share the matches by partition, and take over those that another leaves waiting."""

import asyncio

from femhundre_services.game.play.creation import GameCreation
from femhundre_services.lobby.matches.feature import Handover
from femhundre_services.store.shared import matches
from tests.support.waiting import eventually


async def test_each_match_is_read_by_one_replica_of_each_service(host, connect, store, monkeypatch):
    readers = {GameCreation: {}, Handover: {}}
    for kind, seen in readers.items():

        def noted(self, position, match, seen=seen, handle=kind.handle_match):
            seen.setdefault(match.setup.game_id, set()).add(self)
            return handle(self, position, match)

        monkeypatch.setattr(kind, "handle_match", noted)
    monkeypatch.setattr(matches, "_OVERDUE_MS", 60_000)
    monkeypatch.setattr(matches.MatchFollower, "poll_seconds", 0.1)
    shares = {}

    def page(self, after, read=matches.MatchFollower.page):
        shares[self] = self._own
        return read(self, after)

    monkeypatch.setattr(matches.MatchFollower, "page", page)
    one, _ = await host("game", "lobby"), await host("game", "lobby")
    await one.process.replicas.check_in()

    async def each_listens_for_half():
        news = matches.ASKED, matches.SETTLED
        channels = [f"fh:matches:{each}:{p}" for each in news for p in range(store.partitions)]
        # One listener each is not enough: until the second replica starts to follow, the first has them all.
        halved = [len(own) for own in shares.values()] == [store.partitions // 2] * 4
        return halved and set((await store.call("PUBSUB", "NUMSUB", *channels))[1::2]) == {1}

    await eventually(each_listens_for_half)
    player = await (await connect(one)).sign_up()
    for _ in range(3):
        await asyncio.gather(*(player.create_table(start=True) for _ in range(8)))
    for seen in readers.values():
        assert [len(each) for each in seen.values()] == [1] * 24
        assert len(set().union(*seen.values())) == 2


async def test_a_match_that_is_overdue_is_taken_by_a_replica_whose_share_it_is_not(replica, monkeypatch):
    monkeypatch.setattr(matches, "_OVERDUE_MS", 100)
    monkeypatch.setattr(matches.MatchFollower, "poll_seconds", 0.1)
    monkeypatch.setattr(matches.MatchFollower, "_share", lambda self: [])
    player = await (await replica("game", "lobby")).sign_up()
    table = await player.create_table(start=True)
    assert (await player.GetView(game_id=table.game_id)).view.round == 1
