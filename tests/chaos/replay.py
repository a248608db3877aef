"""What a log gives each viewer, worked out from the .proto files and docs/playing/rules.md.

It must import nothing of the engine or the services, so that a fault in theirs cannot hide itself.
"""

from functools import lru_cache
from itertools import combinations, product

from femhundre.v1 import view_pb2 as pb
from femhundre.v1.view_pb2 import Cursor, LaidCard, SeatView, Update, View

_RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
_PACK = [rank + suit for suit in "CDHS" for rank in _RANKS]
_PLACE = {card: place for place, card in enumerate([*_PACK, "JK"])}
_SUITS = {suit: [rank + suit for rank in (*_RANKS, "A")] for suit in "CDHS"}
_DAY = 24 * 3600 * 1000


def update_of(commit):
    """With nothing hidden."""
    cursor = Cursor(version=commit.version, marker=commit.marker)
    return Update(cursor=cursor, time=commit.time, maker=commit.maker, events=commit.events)


def redacted(update, viewer, rules):
    """A copy without the cards that the viewer may not see. `viewer` is None for a spectator."""
    copy = Update()
    copy.CopyFrom(update)
    for event in copy.events:
        match event.WhichOneof("kind"):
            case "game_started":
                event.game_started.ClearField("seed")
            case "round_dealt":
                event.round_dealt.ClearField("stock")
                for seat, hand in enumerate(event.round_dealt.hands):
                    if seat != viewer:
                        hand.ClearField("cards")
            case "stock_refilled":
                event.stock_refilled.ClearField("stock")
            case "drew" if event.drew.seat != viewer:
                event.drew.ClearField("card")
            case "took_pile" if event.took_pile.seat != viewer and not rules.open_pile:
                event.took_pile.ClearField("cards")
    return copy


def named(move):
    """A move as `Replay.legal_moves` names it, whatever the order of its cards."""
    match kind := move.WhichOneof("kind"):
        case "meld":
            return kind, *sorted(move.meld.cards)
        case "lay_off":
            return kind, str(move.lay_off.meld), *move.lay_off.cards
        case "discard":
            return kind, move.discard.card
    return (kind,)


def _in_order(cards):
    return sorted(cards, key=_PLACE.get)


@lru_cache(4096)
def _melds_in(hand):
    melds = set()
    for rank in _RANKS:
        alike = [card for card in hand if card in _of_rank(rank)]
        melds.update(combinations(alike, 3), combinations(alike, 4))
    for suit in _SUITS.values():
        for low in range(12):
            high = low
            while high < 14 and suit[high] in hand and high - low < 13:
                high += 1
                if high - low >= 3:
                    melds.add(tuple(suit[low:high]))
    return {("meld", *sorted(meld)) for meld in (*melds, *_threes_with_jokers(hand))}


def _threes_with_jokers(hand):
    most = min(2, hand.count("JK"))
    for rank, jokers in product(_RANKS, range(1, most + 1)):
        alike = [card for card in hand if card in _of_rank(rank)]
        yield from ((*cards, *[f"JK={rank}"] * jokers) for cards in combinations(alike, 3 - jokers))
    for suit, low in product(_SUITS.values(), range(12 if most else 0)):
        for run in product(*((card, f"JK={card}") for card in suit[low : low + 3])):
            others = [card for card in run if _unnamed(card) != "JK"]
            if 1 <= 3 - len(others) <= most and all(card in hand for card in others):
                yield run


def _of_rank(rank):
    return [rank + suit for suit in _SUITS]


def _unnamed(card):
    return card.partition("=")[0]


def _fitting(meld):
    first, second = (laid.card.removeprefix("JK=") for laid in meld[:2])
    if (rank := first[:-1]) == second.rstrip("CDHS"):
        return [*_of_rank(rank), f"JK={rank}"] if len(meld) < 4 else []
    suit = _SUITS[first[-1]]
    low = suit.index(first)
    ends = [suit[place] for place in (low - 1, low + len(meld)) if 0 <= place < 14 and len(meld) < 13]
    return [*ends, *(f"JK={card}" for card in ends)]


class Replay:
    """A game, one commit at a time. `table` is the spectator's view."""

    def __init__(self):
        self.table = View()
        self.left = []
        """The seats whose players have resigned or have a stand-in, earliest first."""
        self._hands, self._stock, self._pile = [], [], []
        self._owed_from = []
        self._overruled, self._have_played = set(), set()
        self._mover = None

    def apply(self, commit):
        table, self._time = self.table, commit.time.ToMilliseconds()
        for event in commit.events:
            table.cursor.version += 1
            kind = event.WhichOneof("kind")
            getattr(self, f"_{kind}")(getattr(event, kind))
        table.cursor.marker = commit.marker
        table.stock_count, table.pile_count = len(self._stock), len(self._pile)
        table.pile[:] = self._pile if table.setup.rules.open_pile else self._pile[-1:]
        for seat, hand in zip(table.seats, self._hands, strict=True):
            seat.hand_count = len(hand)
        first, size = table.setup.host_seat, len(table.seats)
        table.host_seat = min(self._present(), key=lambda seat: (seat - first) % size, default=first)

    def view(self, viewer):
        """All but the legal moves."""
        view = View()
        view.CopyFrom(self.table)
        if viewer is not None:
            view.seat = viewer
            view.hand.extend(_in_order(self._hands[viewer]))
            if viewer == view.turn and self._owed_from:
                view.must_meld = True
                view.meld_from.extend(_in_order(self._owed_from))
            may_leave = view.seats[viewer].control in (pb.CONTROL_PLAYER, pb.CONTROL_STAND_IN)
            if may_leave and not view.HasField("ended"):
                self._add_ways_out(view, viewer)
        return view

    def legal_moves(self, viewer):
        table = self.table
        if viewer != table.turn or table.HasField("ended"):
            return []
        has_melded, rules = table.seats[viewer].has_melded, table.setup.rules
        may_meld = not rules.no_melds_in_first_lap or table.turns >= len(table.seats)
        if not table.drawn:
            if not table.turns and not rules.first_turn_upcard:
                return [("draw",)]
            may_take_pile = may_meld and (has_melded or rules.pile_before_meld)
            return [("draw",), *[("take",)] * (not rules.whole_pile_only), *[("take_pile",)] * may_take_pile]
        hand = self._hands[viewer]
        most = len(hand) - rules.discard_to_go_out
        moves = {("discard", card) for card in hand}
        moves.update(meld for meld in _melds_in(tuple(sorted(hand))) if may_meld and len(meld[1:]) <= most)
        for number, meld in enumerate(table.melds if has_melded and most else (), 1):
            fitting = [card for card in _fitting(meld.cards) if _unnamed(card) in hand]
            moves.update(("lay_off", str(number), card) for card in fitting)
        return sorted(moves)

    def hidden_from(self, viewer):
        others = [card for seat, hand in enumerate(self._hands) if seat != viewer for card in hand]
        return {*others, *self._stock, *self._pile}.difference(self.table.pile)

    def _with_control(self, *controls):
        return {number for number, seat in enumerate(self.table.seats) if seat.control in controls}

    def _present(self):
        return self._with_control(pb.CONTROL_PLAYER)

    def _add_ways_out(self, view, viewer):
        present, remaining = self._present(), self._with_control(pb.CONTROL_PLAYER, pb.CONTROL_STAND_IN)
        is_claimable = self._ends_early and not self._with_control(pb.CONTROL_BOT) and not self._overruled
        forfeits = self._ends_early and view.setup.rated
        waits = {n: seat.leave_time for n, seat in enumerate(view.seats) if seat.HasField("leave_time")}
        if not present - {viewer}:
            if_away = if_gone = pb.LEAVING_OUTCOME_GAME_PAUSES
        elif len(present - {viewer}) == 1 and is_claimable:
            now, later = pb.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM, pb.LEAVING_OUTCOME_OPPONENT_MAY_CLAIM_LATER
            if_away, if_gone = later if self._gives_a_day else now, later if waits.keys() - {viewer} else now
        else:
            if_away = if_gone = pb.LEAVING_OUTCOME_BOT_PLAYS_ON
        if forfeits and len(self._have_played) < len(view.seats):
            view.if_resigned = pb.LEAVING_OUTCOME_GAME_CALLED_OFF
        elif len(remaining) == 1:
            view.if_resigned = pb.LEAVING_OUTCOME_GAME_ABANDONED
        elif len(remaining) == 2 and forfeits:
            view.if_resigned = pb.LEAVING_OUTCOME_OPPONENT_WINS
        else:
            view.if_resigned = if_gone
        if viewer in present and not view.setup.turn_seconds:
            view.if_handed_over = if_away
        if is_claimable and present == {viewer}:
            view.may_claim_win = not waits
            if waits:
                view.claim_time.CopyFrom(max(waits.values(), key=lambda time: time.ToMilliseconds()))

    def _game_started(self, event):
        self._ends_early = event.rules_version >= 2
        people = sum(not occupant.bot for occupant in event.setup.seats)
        self._gives_a_day = event.rules_version >= 3 and not event.setup.turn_seconds and people > 1
        self.table.setup.CopyFrom(event.setup)
        self.table.seed_hash = event.seed_hash
        for occupant in event.setup.seats:
            self.table.seats.append(SeatView(control=pb.CONTROL_BOT if occupant.bot else pb.CONTROL_PLAYER))

    def _round_dealt(self, event):
        table = self.table
        self._hands = [list(hand.cards) for hand in event.hands]
        self._stock, self._pile = list(event.stock), [event.upcard]
        table.round, table.dealer, table.round_version = event.round, event.dealer, table.cursor.version
        table.turns = table.refills = 0
        del table.melds[:]
        for seat in table.seats:
            seat.has_melded, seat.penalties = False, 0

    def _turn_began(self, event):
        if self._mover is not None:
            self._have_played.add(self._mover)
        self._mover = self.table.turn = event.seat
        self._close_turn()
        if event.HasField("deadline"):
            self.table.deadline.CopyFrom(event.deadline)

    def _close_turn(self):
        self.table.drawn = self.table.must_meld = False
        self.table.ClearField("deadline")
        self._owed_from = []

    def _pick_up(self, seat, cards):
        self._hands[seat] += cards
        self.table.drawn = True

    def _drew(self, event):
        self._pick_up(event.seat, [self._stock.pop(0)])

    def _took(self, event):
        self._pick_up(event.seat, [self._pile.pop()])

    def _took_pile(self, event):
        pile, self._pile = self._pile, []
        self._pick_up(event.seat, pile)
        self.table.must_meld = event.must_meld
        if event.must_meld and self.table.setup.rules.meld_from_pile:
            self._owed_from = pile

    def _stock_refilled(self, event):
        self._stock, self._pile = list(event.stock), self._pile[-1:]
        self.table.refills += 1

    def _lay(self, event):
        for card in event.cards:
            self._hands[event.seat].remove(_unnamed(card))
        pairs = zip(event.cards, event.points, strict=True)
        return [LaidCard(card=card, seat=event.seat, points=points) for card, points in pairs]

    def _melded(self, event):
        self.table.melds.add(cards=self._lay(event))
        self.table.seats[event.seat].has_melded = True
        self.table.must_meld = False
        if set(map(_unnamed, event.cards)) & set(self._owed_from):
            self._owed_from = []

    def _laid_off(self, event):
        laid, meld = self._lay(event), self.table.melds[event.meld - 1]
        meld.CopyFrom(pb.MeldView(cards=[*laid[: event.below], *meld.cards, *laid[event.below :]]))

    def _discarded(self, event):
        self._hands[event.seat].remove(event.card)
        self._pile.append(event.card)
        self.table.turns += 1

    def _penalised(self, event):
        self.table.seats[event.seat].penalties += event.points

    def _round_ended(self, event):
        self.table.last_round.CopyFrom(event)
        for seat, score in zip(self.table.seats, event.scores, strict=True):
            seat.total += score.points

    def _game_ended(self, event):
        self._close_turn()
        self.table.ended.CopyFrom(event)
        self.table.paused = False

    def _give_control(self, seat, control):
        self.table.seats[seat].control = control
        self.table.seats[seat].ClearField("leave_time")
        self.table.seats[seat].ClearField("stepped_away")
        self._overruled.discard(seat)
        self.left = [other for other in self.left if other != seat]
        if control != pb.CONTROL_PLAYER:
            self.left.append(seat)
            if seat == self.table.turn:
                self.table.ClearField("deadline")

    def _resigned(self, event):
        self._give_control(event.seat, pb.CONTROL_RESIGNED)

    def _seat_handed_to_bot(self, event):
        self._give_control(event.seat, pb.CONTROL_STAND_IN)
        if self._gives_a_day:
            self.table.seats[event.seat].leave_time.FromMilliseconds(self._time + _DAY)
            if event.stepped_away:
                self.table.seats[event.seat].stepped_away = True
        elif event.was_there:
            self._overruled.add(event.seat)

    def _player_left(self, event):
        self._give_control(event.seat, pb.CONTROL_STAND_IN)

    def _grace_extended(self, event):
        self.table.seats[event.seat].leave_time.CopyFrom(event.leave_time)

    def _player_returned(self, event):
        self._give_control(event.seat, pb.CONTROL_PLAYER)

    def _game_paused(self, event):
        self.table.paused = True

    def _game_resumed(self, event):
        self.table.paused = False

    def _deadline_moved(self, event):
        self.table.deadline.CopyFrom(event.deadline)
