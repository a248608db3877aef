"""Turns a trained policy into a bot."""

from collections.abc import Callable, Sequence
from typing import SupportsIndex

from femhundre_engine import Bot, Event, Move, View
from femhundre_engine.bots.sharp.memory import SeenCards
from femhundre_rl.actions import chosen_move, legal_actions
from femhundre_rl.observations import Observation, observe


def as_bot(policy: Callable[[Observation], SupportsIndex]) -> Bot:
    """A bot for the arena, for `play_bot` or for `opponents`. The policy sees what `env` would show."""

    def bot(view: View, events: Sequence[Event]) -> Move:
        seen, moves = SeenCards(len(view.totals)), legal_actions(view)
        seen.follow(events)
        return chosen_move(policy(observe(view, seen, moves)), moves, view.rules)

    return bot
