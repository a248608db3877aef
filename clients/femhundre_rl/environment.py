"""The environment. An episode is a whole game, and a step is one move."""

import random
from collections.abc import Sequence, Sized
from typing import Any, Literal, SupportsIndex

from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

import femhundre_engine as engine
from femhundre_engine.bots.sharp.memory import SeenCards
from femhundre_engine.rules import DEFAULT_RULES, MAX_SEATS, MIN_SEATS
from femhundre_engine.shuffle import SEED_BYTES
from femhundre_engine.state import evolve_all
from femhundre_rl.actions import actions_under, chosen_move, legal_actions
from femhundre_rl.observations import Observation, observation_space, observe
from femhundre_rl.rendering import table_text


def env(
    players: int = 2,
    *,
    rules: engine.Rules = DEFAULT_RULES,
    opponents: Sequence[str | engine.Bot] = (),
    reward: Literal["win", "points"] = "win",
    render_mode: Literal["human", "ansi"] | None = None,
) -> AECEnv[str, Observation, SupportsIndex | None]:
    """A table of `players` seats. The `opponents`, levels or bots, take the last seats and are not agents.

    With the reward "win" the winner gets 1, and the others share -1. With "points" each round gives a seat
    its lead over the others' mean, in hundreds of points.
    """
    if not isinstance(players, SupportsIndex) or not MIN_SEATS <= players <= MAX_SEATS:
        raise ValueError(f"players must be a whole number from {MIN_SEATS} to {MAX_SEATS}, not {players!r}")
    if isinstance(opponents, str) or not isinstance(opponents, Sized) or len(opponents) >= players:
        raise ValueError(f"opponents must be a list of at most {players - 1}, such as ['steady']")
    if unknown := [bot for bot in opponents if not callable(bot) and bot not in engine.BOTS]:
        raise ValueError(f"there is no bot {unknown[0]!r}: name one of {', '.join(engine.BOTS)}")
    if not isinstance(rules, engine.Rules):
        raise TypeError("rules must be a femhundre_engine.Rules, such as Rules(target=200)")
    if reward not in ("win", "points"):
        raise ValueError(f"reward must be 'win' or 'points', not {reward!r}")
    if render_mode not in ("human", "ansi", None):
        raise ValueError(f"render_mode must be 'human', 'ansi' or None, not {render_mode!r}")
    bots = [engine.BOTS[bot] if isinstance(bot, str) else bot for bot in opponents]
    return _OrderEnforcing(_Table(int(players), rules, bots, reward, render_mode))


class _OrderEnforcing(OrderEnforcingWrapper[str, Observation, SupportsIndex | None]):
    """PettingZoo's wrapper forwards attributes slowly, so a game in progress goes straight to the table."""

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        return self.env.last(observe) if self._has_reset else super().last(observe)

    def step(self, action: SupportsIndex | None) -> None:
        if self._has_reset and self.env.agents:
            self._has_updated = True
            self.env.step(action)
        else:
            super().step(action)


class _Table(AECEnv[str, Observation, SupportsIndex | None]):
    _state: engine.State

    def __init__(
        self, players: int, rules: engine.Rules, bots: list[engine.Bot], reward: str, render_mode: str | None
    ) -> None:
        self.metadata = {
            "name": "femhundre_v0",
            "render_modes": ["human", "ansi"],
            "is_parallelizable": False,
        }
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players - len(bots))]
        self.observation_spaces = {agent: observation_space(rules) for agent in self.possible_agents}
        self.action_spaces = {
            agent: spaces.Discrete(len(actions_under(rules))) for agent in self.possible_agents
        }
        self._players, self._rules, self._reward = players, rules, reward
        self._bots = dict(enumerate(bots, players - len(bots)))
        self._random = random.Random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[Any, Any] | None = None) -> None:
        if seed is not None:
            self._random.seed(int(seed))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._seen = SeenCards(self._players)
        self._seen_by_bots: dict[int, list[engine.Event]] = {seat: [] for seat in self._bots}
        started, *dealt = engine.start(self._players, self._random.randbytes(SEED_BYTES), self._rules)
        self._state = engine.evolve(None, started)
        self._apply(dealt)
        self._advance_to_an_agent()
        self._cumulative_rewards = self.rewards.copy()

    def observe(self, agent: str) -> Observation:
        if agent not in self.possible_agents:
            raise ValueError(f"there is no agent {agent!r}: the agents are {', '.join(self.possible_agents)}")
        seat = self.possible_agents.index(agent)
        if seat == self._view.seat:
            return observe(self._view, self._seen, self._moves)
        return observe(engine.view(self._state, seat), self._seen, ())

    def step(self, action: SupportsIndex | None) -> None:
        if self._view.over:
            return self._was_dead_step(action)
        if action is None:
            raise ValueError("None is an action only once the game has ended")
        move = chosen_move(action, self._moves, self._rules)
        self._cumulative_rewards[self.agent_selection] = 0
        self._clear_rewards()
        self._play(move)
        self._advance_to_an_agent()
        self._accumulate_rewards()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(table_text(self._view))
        return table_text(self._view) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""

    def _advance_to_an_agent(self) -> None:
        while (seat := self._state.turn) in self._bots and not self._state.ended:
            move = self._bots[seat](engine.view(self._state, seat), tuple(self._seen_by_bots[seat]))
            if not isinstance(move, engine.Move):
                raise TypeError(f"the opponent in seat {seat} returned {move!r}, which is not a move")
            self._play(move)
        seat = 0 if self._state.ended else self._state.turn
        self.agent_selection = self.possible_agents[seat]
        self._view = engine.view(self._state, seat)
        self._moves = legal_actions(self._view)
        if self.render_mode == "human":
            self.render()

    def _play(self, move: engine.Move) -> None:
        events = engine.decide(self._state, self._state.turn, move)
        if isinstance(events, engine.Refusal):
            raise ValueError(f"the opponent in seat {self._state.turn} played '{move}': {events.name}")
        self._apply(events)

    def _apply(self, events: Sequence[engine.Event]) -> None:
        self._state = evolve_all(self._state, events)
        self._seen.follow(events)
        for seat, seen in self._seen_by_bots.items():
            for event in events:
                if isinstance(event, engine.RoundDealt):
                    seen.clear()
                seen.append(engine.redact(event, seat, self._rules))
        for event in events:
            if type(event) is engine.RoundEnded and self._reward == "points":
                self._reward_leads([score.points / 100 for score in event.scores])
            elif type(event) is engine.GameEnded:
                self._end(event)

    def _end(self, ended: engine.GameEnded) -> None:
        if self._reward == "win":
            self._reward_leads(
                [(seat in ended.winners) / len(ended.winners) for seat in range(self._players)]
            )
        for seat, agent in enumerate(self.agents):
            self.terminations[agent] = True
            self.infos[agent] = {"total": ended.totals[seat], "place": ended.places[seat]}

    def _reward_leads(self, scores: list[float]) -> None:
        for agent, own in zip(self.agents, scores, strict=False):
            self.rewards[agent] += own - (sum(scores) - own) / (self._players - 1)
