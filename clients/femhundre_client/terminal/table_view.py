"""Renders a `View` as the table that the player sees."""

import math
from collections.abc import Collection

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from femhundre.v1.view_pb2 import (
    CONTROL_BOT,
    CONTROL_PLAYER,
    CONTROL_RESIGNED,
    CONTROL_STAND_IN,
    MeldView,
    View,
)
from femhundre_engine.cards import KING, RANK
from femhundre_log.files.names import seat_names
from femhundre_log.files.rule_words import goal
from femhundre_log.files.story import plain
from femhundre_log.wire.codec import decode_rules

from .clocks import time_in_words
from .leaving import graces
from .text import cards, count, level_name

NAME_WIDTH = 18
HURRY_SECONDS = 10
# With more melds than this, seat numbers take the place of names, so that the table fits the window.
MELDS_WITH_NAMES = 4


def render_table(
    view: View,
    *,
    now: float,
    by_rank: bool = False,
    away: Collection[int] = (),
    replaceable: Collection[int] = (),
) -> RenderableType:
    """`now` is the server's time. The hand comes last, since a short window cuts off the top."""
    rules = decode_rules(view.setup.rules)
    end = f"of {rules.rounds}" if rules.rounds else f"· {goal(rules)}"
    title = Text(f"Round {view.round} {end}{_time_limit(view, now)}", "bold")
    rows: list[RenderableType] = [
        Rule(title, style="green", align="left"),
        Columns([_seat(view, seat, seat in away) for seat in range(len(view.seats))], padding=(0, 2)),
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
        hand = sorted(view.hand, key=lambda card: RANK.get(card, KING + 1)) if by_rank else view.hand
        rows += [Text(), Text.assemble(("Hand  ", "dim"), cards(hand))]
    if view.may_claim_win:
        rows += [
            Text(),
            Text("All the other players have left. Play on, or type claim to win now.", "magenta"),
        ]
    if waiting := graces(view, now):
        rows += [Text(), Text(waiting, "magenta")]
    return Group(*rows, Text(), _status_line(view, now, view.turn in away, view.turn in replaceable))


def _time_limit(view: View, now: float) -> str:
    if not view.setup.HasField("last_round_time") or view.HasField("ended"):
        return ""
    minutes = math.ceil((view.setup.last_round_time.ToMilliseconds() / 1000 - now) / 60)
    return f" · {count(minutes, 'minute')} left" if minutes > 0 else " · time is up: this round is the last"


def _name(view: View, seat: int) -> Text:
    name = Text(plain(seat_names(view.setup.seats)[seat]))
    name.truncate(NAME_WIDTH, overflow="ellipsis")
    return name


def _seat(view: View, seat: int, is_away: bool) -> Text:
    shown = view.seats[seat]
    notes = {
        "you": view.HasField("seat") and seat == view.seat,
        level_name(view.setup.seats[seat].bot): shown.control == CONTROL_BOT,
        f"-{shown.penalties}": shown.penalties > 0,
        "away": shown.control == CONTROL_STAND_IN or (is_away and shown.control == CONTROL_PLAYER),
        "used a hint": shown.used_hint,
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
    laid_by = Text(",", "dim").join(
        Text(str(seat + 1)) if is_crowded else _name(view, seat) for seat in seats
    )
    laid = cards(card.card for card in meld.cards)
    return Text.assemble((f"#{number} ", "cyan"), laid, (" by ", "dim"), laid_by)


def _status_line(view: View, now: float, mover_is_away: bool, mover_is_replaceable: bool) -> Text:
    if view.HasField("seat") and view.seats[view.seat].control == CONTROL_STAND_IN:
        if view.paused:
            return Text("The game is paused. Type back to play on.", "bold magenta")
        return Text("A bot plays your seat. Type back to take it again.", "bold magenta")
    if view.paused:
        return Text("The game is paused until a player returns.", "magenta")
    clock = Text()
    if view.HasField("deadline"):
        left = max(0, math.ceil(view.deadline.ToMilliseconds() / 1000 - now))
        clock = Text(f" ({time_in_words(left)})", "bold red" if left <= HURRY_SECONDS else "")
    if not view.legal_moves or view.seats[view.seat].control == CONTROL_RESIGNED:
        waiting = Text.assemble("Waiting for ", _name(view, view.turn), clock, style="dim")
        if (mover_is_away or mover_is_replaceable) and view.seats[view.turn].control == CONTROL_PLAYER:
            waiting.append(", who is away." if mover_is_away else ", who has taken over five minutes.")
            if (
                view.HasField("seat")
                and view.seats[view.seat].control == CONTROL_PLAYER
                and mover_is_replaceable
            ):
                waiting.append(
                    f" Type away {view.turn + 1} to let a bot play for them.", "not dim bold magenta"
                )
        return waiting
    kinds = dict.fromkeys(str(move.WhichOneof("kind")) for move in view.legal_moves)
    verbs = {"take_pile": "take-pile", "lay_off": "layoff"}
    line = Text.assemble(
        ("Your turn", "bold green"), clock, ": ", ", ".join(verbs.get(kind, kind) for kind in kinds)
    )
    if penalty := view.setup.rules.pile_penalty:
        if view.meld_from:
            line.append(
                f"\nLay a meld with a card from the pile in this turn, or lose {penalty} points: ", "bold red"
            )
            line.append(cards(view.meld_from))
        elif view.must_meld:
            line.append(
                f"\nYou took the pile: lay a meld in this turn, or lose {penalty} points.", "bold red"
            )
        elif "take_pile" in kinds and view.pile_count > 1:
            what = "a card of it " if view.setup.rules.meld_from_pile else ""
            line.append(f" (then meld {what}at once, or lose {penalty})", "dim")
    return line
