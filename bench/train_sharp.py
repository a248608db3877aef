"""Learn the `sharp` bot's weights by playing single rounds, and write them into the engine.

The network learns what the rest of a round is worth to a seat: its own points less the average of the
others'. The method is temporal-difference learning over a window of recent turns.

    python bench/train_sharp.py [--house] [--steps N]

With `--house` it learns the network for house rules, starting from the usual network's weights.
"""

import argparse
import hashlib
import random
from collections import deque
from dataclasses import dataclass
from functools import partial
from itertools import count
from multiprocessing import Pool
from pathlib import Path

import numpy as np

import femhundre_engine as engine
from femhundre_engine.bots.sharp import weights
from femhundre_engine.bots.sharp.memory import recall
from femhundre_engine.bots.sharp.options import Option, options
from femhundre_engine.bots.sharp.outlook import Outlook, is_house_game
from femhundre_engine.rules import DEFAULT_RULES, HOUSE_RULES, PRESETS
from femhundre_engine.state import evolve_all


@dataclass(frozen=True)
class Recipe:
    """How a network is made. Training alternates between playing some batches and learning from the last."""

    features: int = 38
    units: int = 32
    steps: int = 120
    batches_a_step: int = 1  # played side by side
    batches_kept: int = 30
    passes: int = 2  # over the batches that are kept, at each step
    samples_a_pass: int = 400
    exploration: float = 0.06  # the share of choices that are made at random among the best twelve
    trace: float = 0.7  # how much a turn's target leans on what happened next, rather than on its estimate
    first_rate: float = 0.003
    last_rate: float = 0.0001
    decay: float = 0.02


USUAL = Recipe()
HOUSE = Recipe(
    features=79,
    units=48,
    steps=140,
    batches_a_step=2,
    batches_kept=60,
    passes=1,
    samples_a_pass=1000,
    exploration=0.1,
    trace=0.5,
    first_rate=0.004,
    last_rate=0.00002,
    decay=0.1,
)
CARDS_END, HOUSE_CARDS = 33, 26  # where the first features that house rules add lie, and how many they are
SCALE = 50  # points to one unit of the network's output
TURNS_A_BATCH = 4000
TABLE_SIZES = (2, 2, 2, 2, 3, 4, 4, 4, 5, 6, 8, 8)
# At the other tables some opponents learn too, or the bot would assume that nobody else takes the pile.
ALL_STEADY = 0.85


class Network:
    def __init__(self, rng: np.random.Generator, house: bool) -> None:
        self.house, self.recipe = house, HOUSE if house else USUAL
        self.features, units = self.recipe.features, self.recipe.units
        self.hidden = rng.normal(0, self.features**-0.5, (units, self.features + 1))
        self.output = rng.normal(0, 0.01, units + 1)
        if house:
            usual = np.insert(np.array(weights.HIDDEN) / 1000, [1 + CARDS_END] * HOUSE_CARDS, 0, axis=1)
            self.hidden[: USUAL.units] = np.pad(usual, ((0, 0), (0, self.features + 1 - usual.shape[1])))
            self.output[: USUAL.units + 1] = np.array(weights.OUTPUT) / 1000 / SCALE
        self._moments = [[np.zeros_like(layer), np.zeros_like(layer)] for layer in (self.hidden, self.output)]

    def _units(self, positions: np.ndarray) -> np.ndarray:
        return np.maximum(positions @ self.hidden[:, 1:].T + self.hidden[:, 0], 0)

    def value(self, positions: np.ndarray) -> np.ndarray:
        return SCALE * (self._units(positions) @ self.output[1:] + self.output[0])

    def learn(self, positions: np.ndarray, targets: np.ndarray, rate: float) -> None:
        """One step of Adam on the squared error, with a little weight decay."""
        units = self._units(positions)
        error = (units @ self.output[1:] + self.output[0] - targets / SCALE) / len(targets)
        back = np.outer(error, self.output[1:]) * (units > 0)
        slopes = np.column_stack([back.sum(0), back.T @ positions]), np.append(error.sum(), error @ units)
        for layer, slope, (mean, square) in zip(
            (self.hidden, self.output), slopes, self._moments, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-6) + self.recipe.decay * layer)


@dataclass
class Choice:
    """An option as training sees it. Going out has no position, and its gain counts the others' hands."""

    option: Option
    gain: float

    def row(self, features: int) -> list[float]:
        position = self.option.position
        return [self.gain, position is not None, *(position or (0,) * features)]


@dataclass
class Turn:
    best: Choice  # the best pickup, as judged before any draw
    drawing: Choice
    best_after_drawing: Choice
    played: Choice
    reward: float = 0  # from the end of this turn to the start of the seat's next, or the round's end


def worth(network: Network, rows: np.ndarray) -> np.ndarray:
    return rows[:, 0] + rows[:, 1] * network.value(rows[:, 2:])


def ranked(network: Network, state: engine.State, events: list[engine.Event]) -> list[Choice]:
    view = engine.view(state, state.turn)
    outlook = Outlook(view, recall(view, [engine.redact(event, view.seat, view.rules) for event in events]))
    caught = outlook.others_caught_with()
    choices = [
        Choice(option, option.points + (0 if option.position else caught)) for option in options(outlook)
    ]
    order = np.argsort(
        -worth(network, np.array([choice.row(network.features) for choice in choices])), kind="stable"
    )
    return [choices[index] for index in order]


def play_turn(network: Network, state: engine.State, events: list[engine.Event], rng: random.Random) -> Turn:
    pickups = ranked(network, state, events)
    drawing = next(choice for choice in pickups if choice.option.moves == (engine.Draw(),))
    # The draw is tried even when it is not chosen, so that its value is learned everywhere.
    drew = engine.decide(state, state.turn, engine.Draw())
    after = evolve_all(state, drew)
    if after.history:
        endings = [Choice(Option((), 0, None), lead(after, state.turn) - lead(state, state.turn))]
    else:
        endings = ranked(network, after, [*events, *drew])
    played = rng.choice(pickups[:12]) if rng.random() < network.recipe.exploration else pickups[0]
    if played is drawing:
        ending = rng.choice(endings[:12]) if rng.random() < network.recipe.exploration else endings[0]
        played = Choice(ending.option._replace(moves=(engine.Draw(), *ending.option.moves)), ending.gain)
    return Turn(pickups[0], drawing, endings[0], played)


def lead(state: engine.State, seat: int) -> float:
    """The seat's points so far in the round, less the average of the others'."""
    points = list(state.totals)
    if not state.history:
        points = [-penalty for penalty in state.table.penalties]
        for laid in (laid for meld in state.table.melds for laid in meld):
            points[laid.seat] += laid.points
    return points[seat] - (sum(points) - points[seat]) / (state.seats - 1)


def house_table(rng: random.Random) -> tuple[int, engine.Rules]:
    """Mostly two seats under a preset, and otherwise any number under any mix of rules."""
    rules = rng.choice([*[PRESETS["danish"]] * 10, PRESETS["swedish"], DEFAULT_RULES])
    seats = 2 if rules != DEFAULT_RULES and rng.random() < 0.93 else rng.choice(TABLE_SIZES)
    while not is_house_game(rules):
        chosen = (rule for rule in HOUSE_RULES if rng.random() < 0.4)
        rules = engine.Rules(**{r.name: rng.randint(*r.limits) if r.limits else True for r in chosen})
    return seats, rules


def play_round(network: Network, seed: bytes, rng: random.Random) -> list[list[Turn]]:
    """Each learning seat's turns in the first round of a game."""
    seats, rules = house_table(rng) if network.house else (rng.choice(TABLE_SIZES), DEFAULT_RULES)
    rivals = 0 if rng.random() < ALL_STEADY else rng.randrange(1, min(seats, 4))
    turns: dict[int, list[Turn]] = {seat: [] for seat in rng.sample(range(seats), 1 + rivals)}
    started, *events = engine.start(seats, seed, rules)
    state = evolve_all(engine.evolve(None, started), events)
    while not state.history:
        seat = state.turn
        if seat in turns:
            if turns[seat]:
                turns[seat][-1].reward += lead(state, seat)
            turns[seat].append(play_turn(network, state, events, rng))
            moves = turns[seat][-1].played.option.moves
        else:
            moves = (engine.BOTS["steady"](engine.view(state, seat), ()),)
        for move in moves:
            happened = engine.decide(state, seat, move)
            state = evolve_all(state, happened)
            events += happened
        if seat in turns:
            turns[seat][-1].reward -= lead(state, seat)
    for seat, own in turns.items():
        if own:
            own[-1].reward += lead(state, seat)
    return [own for own in turns.values() if own]


def play_batch(network: Network, number: int) -> dict[str, np.ndarray]:
    rng = random.Random(number)
    turns: list[Turn] = []
    last: list[bool] = []
    for game in count():
        for own in play_round(network, hashlib.sha256(f"train/{number}/{game}".encode()).digest(), rng):
            turns += own
            last += [turn is own[-1] for turn in own]
        if len(turns) >= TURNS_A_BATCH:
            break
    batch = {"reward": np.array([turn.reward for turn in turns]), "last": np.array(last)}
    batch["best_is_drawing"] = np.array([turn.best is turn.drawing for turn in turns])
    for name in ("best", "drawing", "best_after_drawing", "played"):
        batch[name] = np.array(
            [getattr(turn, name).row(network.features) for turn in turns], dtype=np.float32
        )
    return batch


def lessons(network: Network, batch: dict[str, np.ndarray]) -> np.ndarray:
    """Training rows: a target value, and the features of the position that should have it."""
    played, goes_on = batch["played"], ~batch["last"]
    trace = network.recipe.trace
    now = played[:, 1] * network.value(played[:, 2:])
    drawn = worth(network, batch["best_after_drawing"])
    best = worth(network, batch["best"])
    ahead = best + trace * batch["best_is_drawing"] * (drawn - best)
    step = played[:, 1] * (batch["reward"] + goes_on * np.roll(ahead, -1) - now)
    surprise = step
    for _ in range(15):
        surprise = step + trace * goes_on * np.roll(surprise, -1)
    after_turn = np.column_stack([now + surprise, played[:, 2:]])[played[:, 1] > 0]
    before_draw = np.column_stack([drawn, batch["drawing"][:, 2:]])
    return np.vstack([after_turn, before_draw])


def write_weights(network: Network) -> None:
    def numbers(values: np.ndarray, indent: str) -> str:
        words = [f"{round(1000 * value)}," for value in values]
        return "".join(f"{indent}{' '.join(words[at : at + 13])}\n" for at in range(0, len(words), 13))

    hidden = "".join(f"    (\n{numbers(unit, ' ' * 8)}    ),\n" for unit in network.hidden)
    Path(weights.__file__).with_name("house_weights.py" if network.house else "weights.py").write_text(
        '"""Written by bench/train_sharp.py. In thousandths; each row is a bias and then its weights."""\n\n'
        f"# fmt: off\nHIDDEN = (\n{hidden})\nOUTPUT = (\n{numbers(SCALE * network.output, ' ' * 4)})\n"
    )


def train(steps: int | None, house: bool) -> None:
    rng = np.random.default_rng(0)
    network = Network(rng, house)
    recipe, steps = network.recipe, steps or network.recipe.steps
    window: deque[dict[str, np.ndarray]] = deque(maxlen=recipe.batches_kept)
    with Pool(recipe.batches_a_step) as pool:
        for step in range(steps):
            numbers = range(step * recipe.batches_a_step, (step + 1) * recipe.batches_a_step)
            window += pool.map(partial(play_batch, network), numbers)
            rate = recipe.first_rate * (1 - step / steps) + recipe.last_rate
            for _ in range(recipe.passes):
                rows = np.vstack([lessons(network, batch) for batch in window])
                for _ in range(recipe.samples_a_pass):
                    sample = rows[rng.integers(len(rows), size=512)]
                    network.learn(sample[:, 1:], sample[:, 0], rate)
            write_weights(network)
            print(f"step {step + 1} of {steps}: lead {mean_lead(window[-1]):+.1f} a round", flush=True)


def mean_lead(batch: dict[str, np.ndarray]) -> float:
    return float((batch["played"][:, 0].sum() + batch["reward"].sum()) / batch["last"].sum())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Learn the sharp bot's weights.")
    parser.add_argument("--steps", type=int, help="fewer or more than the recipe has")
    parser.add_argument("--house", action="store_true", help="learn the network for house rules")
    train(**vars(parser.parse_args()))
