"""The page works out moves that the view does not list. Under any house rules they are the engine's."""

import json
import random
from itertools import product

import pytest
from google.protobuf.json_format import MessageToDict

import femhundre_engine as engine
from femhundre_engine.cards import JOKER, JOKER_AS, RANK, SUIT
from femhundre_engine.jokers import namings
from femhundre_engine.melds import SUIT_IN_ORDER, LaidCard, arrange, fit
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.wire.codec import encode_rules
from femhundre_log.wire.public import view_of
from tests.support.games import GameBuilder

OFFERED = """async ([positions, runs]) => {
  const modules = ["core/api/json", "core/cards/deck", "play/offers", "play/melds"];
  const { readMessage, asHeld, asOffered, cardsOf, moveKey, offers, penaltyOf, waysOf, waysToLay } =
    Object.assign({}, ...await Promise.all(modules.map((name) => pageModule(name))));
  const listed = (ways) => ways.map(({ cards }) => cards.toSorted().join(" ")).sort();
  const offered = readMessage(positions).map(([view, selections]) => selections.map((cards) =>
    offers(view, cards).map((move) =>
      [Object.keys(move)[0], move.layOff?.meld ?? 0, listed(waysOf(move, view)), penaltyOf(move, view)])));
  // A hint is a listed move, whose jokers have names. Selecting its cards must offer it.
  const missed = readMessage(positions).flatMap(([view]) => view.legalMoves.filter((hint) =>
    !offers(view, cardsOf(hint).map(asHeld)).map(moveKey).includes(moveKey(asOffered(hint, view)))));
  return [missed, offered, JSON.parse(runs).map(([cards, laid]) => listed(waysToLay(cards, laid)))];
}"""


def random_rules(rng):
    rules = {
        name: rng.randint(*limits) if limits else rng.random() < 0.5 for name, _, limits, _ in HOUSE_RULES
    }
    return engine.Rules(**rules)


def selections(hand, rng):
    """The whole hand, and some cards that lie close together."""
    yield list(hand)
    for card in rng.sample(hand, min(3, len(hand))):
        yield [card]
        if card != JOKER:
            run = [c for c in hand if c == JOKER or (SUIT[c] == SUIT[card] and abs(RANK[c] - RANK[card]) < 3)]
            yield rng.sample(run, rng.randint(1, len(run)))
            yield [c for c in hand if c == JOKER or RANK[c] == RANK[card]]


def listed(ways):
    return sorted(" ".join(sorted(cards)) for cards in ways)


def accepted(state, cards):
    """What the engine lets the seat to move do with the cards, in the shape of OFFERED."""
    options = [("draw", 0, [engine.Draw()]), ("take", 0, [engine.Take()])]
    # For a pile of one card the page has a single button.
    if len(state.pile) > 1 or state.rules.whole_pile_only:
        options.append(("takePile", 0, [engine.TakePile()]))
    options.append(("meld", 0, [engine.Meld(tuple(named)) for named in namings(cards)]))
    for number, meld in enumerate(state.table.melds, 1):
        options.append(
            ("layOff", number, [engine.LayOff(tuple(way), number) for way in namings(cards, meld)])
        )
    options.append(("discard", 0, [engine.Discard(*cards)] if len(cards) == 1 else []))
    for kind, number, moves in options:
        decisions = [engine.decide(state, state.turn, move) for move in moves]
        if decisions := [events for events in decisions if not isinstance(events, engine.Refusal)]:
            ways = [events[0].cards for events in decisions if kind in ("meld", "layOff")]
            cost = sum(event.points for event in decisions[0] if isinstance(event, engine.Penalised))
            yield [kind, number, listed(ways), cost]


def positions(rng):
    def any_kind_of_move(view):
        kind = rng.choice([*dict.fromkeys(map(type, view.legal_moves))])
        return rng.choice([move for move in view.legal_moves if isinstance(move, kind)])

    for seed in range(16):
        built = GameBuilder(rng.choice([2, 5]), seed, rules=encode_rules(random_rules(rng)))
        for _ in range(50):
            if not (state := built.game.state).ended:
                view = MessageToDict(
                    view_of(built.game, state.turn), always_print_fields_with_no_presence=True
                )
                chosen = [*selections(state.hands[state.turn], rng)] if view["drawn"] else [[]]
                yield [view, chosen], [[*accepted(state, cards)] for cards in chosen]
                built.play(1, any_kind_of_move)


def runs(rng):
    """Runs of every length and place, which play seldom reaches, as new melds and as lay-offs."""
    for low, high, _ in product(range(12), range(3, 15), range(4)):
        if len(run := SUIT_IN_ORDER["H"][low:high]) < 3:
            continue
        cards = [JOKER if rng.random() < 0.25 else card for card in run]
        yield [cards, []], listed(named for named in namings(cards) if arrange(named))
        start = rng.randint(0, len(run) - 3)
        end = rng.randint(start + 3, len(run))
        if laid := arrange(
            [JOKER_AS[run[at]] if cards[at] == JOKER else run[at] for at in range(start, end)]
        ):
            meld, rest = tuple(LaidCard(card, 0, 0) for card in laid), cards[:start] + cards[end:]
            yield [rest, laid], listed(named for named in namings(rest, meld) if fit(meld, named))


@pytest.mark.slow
async def test_the_page_offers_just_what_the_engine_accepts_under_random_rules(visit):
    rng = random.Random(1)
    (views, moves), (melds, ways) = zip(*positions(rng), strict=True), zip(*runs(rng), strict=True)
    page = await visit("/rules")
    await page.locator(".prose").wait_for()
    missed, offered, named = await page.evaluate(OFFERED, [json.dumps(views), json.dumps(melds)])
    assert missed == []
    for given, found, expected in zip(views + melds, offered + named, moves + ways, strict=True):
        assert found == expected, given

    seen = {
        (kind, len(ways) > 1, cost > 0) for each in offered for some in each for kind, _, ways, cost in some
    }
    assert seen >= {("meld", True, False), ("layOff", True, False), ("discard", False, True)}
