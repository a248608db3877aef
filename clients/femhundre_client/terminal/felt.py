"""A view, drawn as the table that the player sees."""

import math

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.view_pb2 import CONTROL_BOT, CONTROL_RESIGNED, CONTROL_STAND_IN, MeldView, View
from femhundre_engine.cards import RANK
from femhundre_log.story import plain

from .text import cards, count, level_name

NAME_WIDTH = 18
HURRY_SECONDS = 10
# With more melds than this, seat numbers take the place of names, so that the table fits the window.
MELDS_WITH_NAMES = 4


def felt(view: View, *, now: float, by_rank: bool = False) -> RenderableType:
    """`now` is the server's time. What a player needs most comes last, where a short window keeps it."""
    title = Text(f"Round {view.round} · first to {view.setup.rules.target}", "bold")
    rows: list[RenderableType] = [
        Rule(title, style="green", align="left"),
        Columns([_seat(view, seat) for seat in range(len(view.seats))], padding=(0, 2)),
    ]
    if view.melds:
        melds = [_meld(view, number, meld) for number, meld in enumerate(view.melds, 1)]
        rows += [Text(), Columns(melds, padding=(0, 3))]
    pile = cards(view.pile) if view.pile else "empty"
    rows += [
        Text(),
        Text.assemble(
            ("Pile  ", "dim"),
            pile,
            (f"  {view.pile_count} in the pile, {view.stock_count} in the stock", "dim"),
        ),
    ]
    if view.HasField("seat"):
        hand = sorted(view.hand, key=RANK.__getitem__) if by_rank else view.hand
        rows += [Text(), Text.assemble(("Hand  ", "dim"), cards(hand))]
    return Group(*rows, Text(), _prompting(view, now))


def _name(view: View, seat: int) -> Text:
    name = Text(plain(view.setup.seats[seat].name))
    name.truncate(NAME_WIDTH, overflow="ellipsis")
    return name


def _seat(view: View, seat: int) -> Text:
    shown = view.seats[seat]
    notes = {
        "you": view.HasField("seat") and seat == view.seat,
        level_name(view.setup.seats[seat].bot): shown.control == CONTROL_BOT,
        f"-{shown.penalties}": shown.penalties > 0,
        "away": shown.control == CONTROL_STAND_IN,
        "resigned": shown.control == CONTROL_RESIGNED,
    }
    noted = ", ".join(note for note, holds in notes.items() if holds)
    return Text.assemble(
        f"{'▶' if seat == view.turn else ' '} {seat + 1} ",
        _name(view, seat),
        (f" {shown.total}p", "bold"),
        f" {count(shown.hand_count, 'card')}",
        (f" ({noted})" if noted else "", "dim"),
        style="yellow" if seat == view.turn else "",
    )


def _meld(view: View, number: int, meld: MeldView) -> Text:
    seats = dict.fromkeys(card.seat for card in meld.cards)
    is_crowded = len(view.melds) > MELDS_WITH_NAMES
    layers = Text(",", "dim").join(Text(str(seat + 1)) if is_crowded else _name(view, seat) for seat in seats)
    laid = cards(card.card for card in meld.cards)
    return Text.assemble((f"#{number} ", "cyan"), laid, (" by ", "dim"), layers)


def _prompting(view: View, now: float) -> Text:
    if view.HasField("seat") and view.seats[view.seat].control == CONTROL_STAND_IN:
        if view.paused:
            return Text("The game is paused. Type back to play on.", "bold magenta")
        return Text("A bot plays your seat. Type back to take it again.", "bold magenta")
    if view.paused:
        return Text("The game is paused until a player returns.", "magenta")
    clock = Text()
    if view.HasField("deadline"):
        left = max(0, math.ceil(view.deadline.ToMilliseconds() / 1000 - now))
        clock = Text(f" ({left} s)", "bold red" if left <= HURRY_SECONDS else "")
    if not view.legal_moves or view.seats[view.seat].control == CONTROL_RESIGNED:
        return Text.assemble("Waiting for ", _name(view, view.turn), clock, style="dim")
    kinds = dict.fromkeys(str(move.WhichOneof("kind")) for move in view.legal_moves)
    verbs = {"take_pile": "take-pile", "lay_off": "layoff"}
    line = Text.assemble(
        ("Your turn", "bold green"), clock, ": ", ", ".join(verbs.get(kind, kind) for kind in kinds)
    )
    if penalty := view.setup.rules.pile_penalty:
        if view.must_meld:
            line.append(
                f"\nYou took the pile: lay a meld in this turn, or lose {penalty} points.", "bold red"
            )
        elif "take_pile" in kinds and view.pile_count > 1:
            line.append(f" (then meld at once, or lose {penalty})", "dim")
    return line
