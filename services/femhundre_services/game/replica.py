"""What a game replica keeps in memory."""

from femhundre_services.game.bots.thinking import Thinker
from femhundre_services.game.deadlines.acting import Deadlines
from femhundre_services.game.deadlines.uptime import Uptime
from femhundre_services.game.play.cache import GameCache
from femhundre_services.game.play.live import GameContext
from femhundre_services.runtime.process import Process
from femhundre_services.store.presence import Presence
from femhundre_services.store.shared.games import GameLogs

LINGER_SECONDS = 0.002


class GameReplica:
    def __init__(self, process: Process) -> None:
        store, settings, uptime = process.store, process.settings, Uptime()
        self.logs = GameLogs(store, linger=LINGER_SECONDS)
        self.context = GameContext(self.logs, settings, uptime, lambda *due: self.deadlines.act_at(*due))
        self.games = GameCache(self.context, store)
        self.thinker = Thinker(self.logs, settings.bot_workers)
        self.deadlines: Deadlines = Deadlines(process, self.logs, self.games, self.thinker, uptime)
        self.presence = Presence(store, "games", settings.away_after)
        process.on_stop.callback(self.thinker.close)
        process.on_stop.push_async_callback(self.deadlines.close)
