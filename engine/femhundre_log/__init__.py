"""Games' logs: read an exported game, see its table at any version, and verify it. It needs no Redis.

`read_game("game.jsonl").view(40, seat=0)` is what seat 0 saw after the 40th event.
"""

from femhundre_log.errors import LineError, LogError
from femhundre_log.files.replaying import Replay, Told, read_game, read_games

__all__ = ["LineError", "LogError", "Replay", "Told", "read_game", "read_games"]
