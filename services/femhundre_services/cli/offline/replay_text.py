"""A replayed table or story as plain lines, fit for a pager or a bug report. Seats count from 0."""

from collections.abc import Iterable, Iterator

from femhundre.v1.event_pb2 import Event, RoundEnded
from femhundre.v1.view_pb2 import CONTROL_BOT, CONTROL_RESIGNED, CONTROL_STAND_IN, View
from femhundre_log import Told
from femhundre_log.files.names import seat_names
from femhundre_log.files.rule_words import goal
from femhundre_log.files.story import faces, plain, tell
from femhundre_log.wire.codec import decode_rules

_CONTROLS = {CONTROL_BOT: "bot", CONTROL_STAND_IN: "away", CONTROL_RESIGNED: "resigned"}
_MARGIN = " " * 27


def table_lines(view: View, events: int) -> Iterable[str]:
    return map(plain, _table(view, events))


def story_lines(view: View, events: int, story: list[Told]) -> Iterable[str]:
    return map(plain, _story(view, events, story))


def _names(view: View) -> list[str]:
    return seat_names(view.setup.seats)


def _title(view: View, events: int) -> str:
    viewer = f", as {_names(view)[view.seat]} saw it" if view.HasField("seat") else ""
    return f"Game {view.setup.game_id} at version {view.cursor.version} of {events}{viewer}"


def _table(view: View, events: int) -> Iterator[str]:
    names = _names(view)
    width = max(map(len, [*names, "Player"]))
    yield _title(view, events)
    yield f"Round {view.round}, {goal(decode_rules(view.setup.rules))}. {_status(view)}"
    yield ""
    yield f"Seat  {'Player':<{width}}  Total  Hand"
    for seat, shown in enumerate(view.seats):
        notes = [_CONTROLS.get(shown.control), shown.penalties and f"penalty {shown.penalties}"]
        noted = "".join(f"  ({note})" for note in notes if note)
        yield f"{seat:>4}  {names[seat]:<{width}}  {shown.total:>5}  {_hand(view, seat)}{noted}"
    yield ""
    for number, meld in enumerate(view.melds, 1):
        layers = ", ".join(dict.fromkeys(names[laid.seat] for laid in meld.cards))
        yield f"{f'Meld {number}':<12}{faces(laid.card for laid in meld.cards)}  ({layers})"
    is_whole = view.HasField("revealed")
    pile = faces(view.revealed.pile if is_whole else view.pile)
    yield f"{f'Pile ({view.pile_count})':<12}{pile}{'  ← top' if pile else ''}".rstrip()
    stock = faces(view.revealed.stock)
    yield f"{f'Stock ({view.stock_count})':<12}{'top → ' if stock else ''}{stock}".rstrip()


def _hand(view: View, seat: int) -> str:
    count = view.seats[seat].hand_count
    if not count:
        return "empty"
    if view.HasField("revealed"):
        return faces(view.revealed.hands[seat].cards)
    return faces(view.hand) if seat == view.seat else f"{count} hidden"


def _status(view: View) -> str:
    if view.HasField("ended"):
        return tell(Event(game_ended=view.ended), _names(view))
    if view.paused:
        return "The game is paused."
    if view.last_round.round == view.round:
        return "Between rounds."
    return f"It is {_names(view)[view.turn]}'s turn."


def _story(view: View, events: int, story: list[Told]) -> Iterator[str]:
    names, day = _names(view), None
    yield _title(view, events)
    for step in story:
        kind = step.event.WhichOneof("kind")
        if kind == "turn_began":
            continue
        if step.time.date() != day:
            day = step.time.date()
            yield from ("", f"{day} (UTC)")
        elif kind == "round_dealt" and step.event.round_dealt.round > 1:
            yield ""
        yield f"{step.version:>6}  {step.time:%H:%M:%S}  {step.maker:<9}{step.text}"
        if kind == "round_dealt":
            hands = zip(names, step.event.round_dealt.hands, strict=False)
            yield from (f"{_MARGIN}{name} holds {faces(hand.cards)}." for name, hand in hands if hand.cards)
        elif kind == "round_ended":
            yield from _scores(step.event.round_ended, names)
    if not view.HasField("ended"):
        yield from ("", f"The game is not over. {_status(view)}")


def _scores(ended: RoundEnded, names: list[str]) -> Iterator[str]:
    width = max(map(len, names))
    yield f"{_MARGIN}{'':<{width}}  Laid  In hand  Bonus  Penalty  Round  Total"
    for name, s in zip(names, ended.scores, strict=False):
        parts = f"{s.laid:>6}{-s.in_hand:>9}{s.bonus:>7}{-s.penalties:>9}{s.points:>7}{s.total:>7}"
        yield f"{_MARGIN}{name:<{width}}{parts}  {faces(s.hand)}".rstrip()
