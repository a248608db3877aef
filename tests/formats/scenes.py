"""Brings games into every state that a table can be in. The released program runs this."""

import asyncio

from femhundre.v1.view_pb2 import CONTROL_PLAYER
from femhundre_client import play_bot
from femhundre_engine import BOTS, Rules
from tests.support.waiting import eventually

HOUR = 3600
DAY = 24 * HOUR
RATED_CLOCK = 600
SHORT = Rules(target=50)
HOUSE_RULES = Rules(target=150, pile_penalty=20, high_ace=25, first_turn_upcard=True, open_pile=True)


class Scene:
    """One game. Seats are named by their players, since the lobby shuffles them."""

    def __init__(self, stage, game_id, names):
        self._stage, self.id, self.names = stage, game_id, names

    def __getitem__(self, name):
        return self._stage.server.sign_in(self._stage.tokens[name]).game(self.id)

    async def settled(self):
        """The view once the server has nothing more to do. It is the mover's, if there is one."""

        async def waits():
            views = [await self[name].view() for name in self.names]
            for name, view in zip(self.names, views, strict=True):
                if view.paused or view.HasField("ended"):
                    return None, view
                if view.legal_moves and view.seats[view.seat].control == CONTROL_PLAYER:
                    return name, view

        return await eventually(waits)

    async def turn(self):
        """Whoever is to move draws and discards."""
        name, _ = await self.settled()
        view = (await self[name].move("draw")).view
        await self[name].move(f"discard {view.hand[0]}")

    async def turn_to(self, name):
        while (await self.settled())[0] != name:
            await self.turn()

    async def time_out(self):
        _, before = await self.settled()
        self._stage.skip(before.deadline.seconds + 1 - self._stage.now())
        await self.changed(before)

    async def changed(self, before):
        async def is_newer():
            return (await self[self.names[0]].view()).cursor.version > before.cursor.version

        await eventually(is_newer)

    async def sleep_through(self, name, turns):
        for _ in range(turns):
            await self.turn_to(name)
            await self.time_out()

    async def sleep_until_paused(self):
        while not (await self.settled())[1].paused:
            await self.time_out()

    async def hand_over(self, name, by=None):
        await self[by or name].hand_seat_to_bot((await self[name].view()).seat)

    async def finish(self):
        await asyncio.gather(*(play_bot(self[name], BOTS["steady"]) for name in self.names))


async def idle_games(stage):
    """These come first, because the days that they skip would abandon every other game too."""
    unclocked = await stage.start("ended-idle", "Åse", "Bo")
    await unclocked.turn()
    paused = await stage.start("ended-idle-while-paused", "Åse", "Bo", clock=60)
    await paused.sleep_until_paused()
    for scene, days in ((paused, 2), (unclocked, 31)):
        _, before = await scene.settled()
        stage.skip(days * DAY)
        await scene.changed(before)


async def ended_games(stage):
    scene = await stage.start("ended-by-operator", "Bo", "Cato", clock=60)
    await scene.turn()
    await stage.abandon(scene.id)

    scene = await stage.start("ended-by-operator-while-paused", "Cato", bots=["easy"])
    await scene.hand_over("Cato")
    await stage.abandon(scene.id)

    scene = await stage.start("ended-all-resigned", "Åse", "Cato", bots=["easy"])
    await scene["Åse"].resign()
    await scene.turn()
    await scene["Cato"].resign()

    scene = await stage.start("ended-after-clock-moves", "Åse", "Bo", clock=60, rules=SHORT)
    await scene.sleep_until_paused()
    await scene["Åse"].return_to_seat()
    await scene.finish()

    bots = ["easy", "steady", "sharp"]
    scene = await stage.start("ended-house-rules-two-packs", "Bo", "Cato", bots=bots, rules=HOUSE_RULES)
    await _take_the_pile(scene)
    name, view = await scene.settled()
    await scene[name].move(f"discard {view.hand[0]}")  # without the meld that is owed, which is penalised
    await scene.finish()

    scene = await stage.match("ended-rated-with-a-resignation", "Åse", "Bo", "Cato")
    await scene.sleep_through("Cato", 1)
    await scene["Bo"].resign()
    await scene.finish()

    scene = await stage.match("ended-rated-all-resigned", "Åse", "Cato")
    await scene["Cato"].resign()
    await scene["Åse"].resign()


async def _take_the_pile(scene):
    while True:
        name, view = await scene.settled()
        if any(move.HasField("take_pile") for move in view.legal_moves):
            break
        await scene[name].move(await scene[name].hint())
    await scene[name].move("take-pile")


async def waiting_games(stage):
    """Live games in which nothing happens until a player acts."""
    scene = await stage.start("live-paused-by-the-clock", "Åse", "Bo", clock=60)
    await scene.sleep_until_paused()

    scene = await stage.start("live-paused-by-hand-overs", "Bo", "Cato")
    await scene.hand_over("Cato")
    await scene.hand_over("Bo")

    scene = await stage.start("live-paused-by-a-resignation", "Åse", "Cato")
    await scene.hand_over("Cato")
    await scene["Åse"].resign()

    scene = await stage.start("live-handed-over-by-the-host", "Åse", "Bo")
    await scene.hand_over("Bo", by="Åse")
    await scene.turn()

    scene = await stage.start("live-host-resigned", "Åse", "Bo", "Cato")
    await scene["Åse"].resign()
    await scene.turn()

    scene = await stage.start("live-returned-by-moving", "Cato", bots=["steady"])
    await scene.turn_to("Cato")
    await scene.hand_over("Cato")
    await stage.keep_request(scene, "Cato", "draw")

    scene = await stage.start("live-stock-refilled", "Åse", "Bo", "Cato")
    while not (await scene.settled())[1].refills:
        await scene.turn()

    scene = await stage.start("live-house-rules-pile-taken", "Bo", "Cato", rules=HOUSE_RULES)
    await _take_the_pile(scene)


async def ticking_games(stage):
    """Live games whose clocks run. Each has a shorter clock than the last, so as not to use that one up."""
    returned = await stage.start("live-clock-returned", "Åse", "Cato", clock=4 * HOUR)
    await returned.sleep_until_paused()
    await returned["Åse"].return_to_seat()
    await returned["Cato"].return_to_seat()

    stand_in = await stage.start("live-clock-stand-in", "Åse", "Bo", clock=HOUR)
    await stand_in.sleep_through("Bo", 2)

    once = await stage.match("live-rated-timed-out-once", "Bo", "Cato")
    await once.sleep_through("Bo", 1)

    _, before = await once.settled()
    await stage.outage(RATED_CLOCK + 1)
    await once.changed(before)
