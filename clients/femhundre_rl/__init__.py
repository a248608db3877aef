"""Fem hundre as a PettingZoo environment for learning agents. It needs the extra `rl`, and no server.

`env(players=2)` is the environment, and `as_bot(policy)` lets a policy play in the arena or on a server.
"""

from femhundre_engine.cards import PACK as CARDS

try:
    from femhundre_rl.actions import ACTIONS, ACTIONS_WITH_JOKERS
    from femhundre_rl.bot import as_bot
    from femhundre_rl.environment import env
except ModuleNotFoundError as error:
    error.add_note("femhundre_rl needs the extra `rl`, or: pip install gymnasium numpy pettingzoo")
    raise

__all__ = ["ACTIONS", "ACTIONS_WITH_JOKERS", "CARDS", "as_bot", "env"]
