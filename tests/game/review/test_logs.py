"""Reviewing a log: which decisions are the seat's own, and that hidden cards play no part."""

from random import Random

import pytest

import femhundre_engine as engine
from femhundre.v1.log_pb2 import Commit
from femhundre.v1.review_pb2 import MOMENT_KIND_PICKUP, Moment
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, Occupant, Rules
from femhundre_log import Replay
from femhundre_log.files.reviewing import steps_of, summed_up
from femhundre_log.table.game import fold
from femhundre_log.wire.codec import decode_move, encode_rules
from tests.support.games import GameBuilder, steady
from tests.support.house_rules import random_rules
from tests.support.reviews import careless, careless_game


def own_moves(built, seat):
    return [step.decision.played for step in steps_of(built.commits, seat)]


@pytest.mark.slow
def test_the_hidden_cards_change_nothing():
    built = GameBuilder(2, 15).play(30, careless).abandon()
    assert built.game.state.round == 1
    twin = [Commit.FromString(commit.SerializeToString()) for commit in built.commits]
    # Swap each card that seat 1 never showed for one that stayed in the stock.
    shown = {event.took.card for commit in twin for event in commit.events}
    hidden = [card for card in built.game.state.hands[1] if card not in shown]
    swap = dict(zip(hidden, built.game.state.stock, strict=False))
    assert len(swap) >= 3
    swap |= {stock: held for held, stock in swap.items()}
    for event in (event for commit in twin for event in commit.events):
        if event.HasField("drew"):
            event.drew.card = swap.get(event.drew.card, event.drew.card)
        elif event.HasField("round_dealt"):
            for cards in (event.round_dealt.stock, event.round_dealt.hands[1].cards):
                cards[:] = [swap.get(card, card) for card in cards]
        elif event.HasField("game_started"):
            event.game_started.seed = "00" * 32
    assert fold(twin).state.hands[1] != built.game.state.hands[1]

    review = Replay(built.commits).review(0)
    assert review.moments
    assert Replay(twin).review(0) == review


@pytest.mark.parametrize(("seats", "jokers"), [(3, 3), (4, 2), (5, 1), (8, 0)])
@pytest.mark.slow
def test_each_moment_names_its_position_and_legal_moves_under_house_rules(seats, jokers):
    random = Random(seats)
    rules = encode_rules(random_rules(random, jokers=jokers, target=2000, rounds=0))

    def wild(view):
        return random.choice(view.legal_moves) if view.seat == 0 and random.random() < 0.5 else steady(view)

    built = GameBuilder(seats, seats, rules=rules).play(25 * seats + 40, wild).abandon()
    review = Replay(built.commits).review(0)
    assert review.moments
    for moment in review.moments:
        state = fold(built.commits, until=moment.version).state
        assert (state.round, state.turn, state.pile) == (moment.round, 0, tuple(moment.pile))
        assert sorted(state.hands[0]) == sorted(moment.hand)
        assert (state.phase == "picking up") == (moment.kind == MOMENT_KIND_PICKUP)
        assert moment.better != moment.played
        for moves in (moment.played, moment.better):
            after = state
            for move in moves:
                happened = engine.decide(after, 0, decode_move(move))
                assert not isinstance(happened, engine.Refusal)
                after = engine.state.evolve_all(after, happened)


def test_every_choice_in_every_round_is_judged_once():
    made = []

    def noting(view):
        move = steady(view)
        if view.seat == 1:
            if not view.drawn or isinstance(made[-1][-1], engine.Draw | engine.Take):
                made.append([len(view.legal_moves)])
            made[-1].append(move)
        return move

    built = GameBuilder(3, rules=Rules(target=200)).play(choose=noting)
    assert built.game.state.round > 2
    assert own_moves(built, 1) == [tuple(moves) for choices, *moves in made if choices > 1]


def test_a_turn_sent_as_one_request_is_the_same_decision():
    def can_meld(game):
        return any(isinstance(move, engine.Meld) for move in engine.view(game.state, 0).legal_moves)

    apart, together = (GameBuilder(2).play(until=can_meld) for _ in range(2))
    apart.play(until=lambda game: game.state.turn != 0)
    moves = own_moves(apart, 0)[-1]
    assert len(moves) > 1
    assert own_moves(together.move(*moves), 0) == own_moves(apart, 0)


def test_moves_of_the_clock_are_not_the_players():
    built = GameBuilder(2, turn_seconds=30).play(until=lambda game: game.state.turns == 4)
    seat = built.game.state.turn
    before = own_moves(built, seat)
    built.time_out().play(until=lambda game: game.state.turn == seat)
    assert own_moves(built, seat) == before
    assert own_moves(built.move("draw").time_out(), seat) == [*before, (engine.Draw(),)]


def test_moves_of_a_stand_in_are_not_the_players():
    built = GameBuilder(2).play(until=lambda game: game.state.turns == 4)
    seat = built.game.state.turn
    before = own_moves(built, seat)
    built.hand_to_bot(seat).play(until=lambda game: game.state.turns == 8).play(1)
    assert own_moves(built, seat) == before
    discard = engine.Discard(built.game.state.hands[seat][0])
    assert own_moves(built.move(discard), seat) == [*before, (discard,)]


def test_a_bot_in_its_own_seat_is_reviewed():
    seats = [Occupant(player_id="a1", name="Åse"), Occupant(name="Bot", bot=BOT_LEVEL_EASY)]
    assert own_moves(GameBuilder(seats).play(20), 1)


def test_a_game_that_ended_before_the_seat_moved_has_an_empty_review():
    review = Replay(GameBuilder(2).abandon().commits).review(1)
    assert (review.seat, review.decisions, review.mistakes, list(review.moments)) == (1, 0, 0, [])


def test_a_game_that_goes_on_has_no_review():
    with pytest.raises(ValueError, match="ended"):
        Replay(GameBuilder(2).play(5).commits).review(0)


def test_the_moments_are_the_five_costliest_with_one_of_a_kind_from_a_round():
    mistakes = [
        Moment(round=1 + cost // 20, kind=MOMENT_KIND_PICKUP, cost=cost) for cost in range(10, 140, 10)
    ]
    review = summed_up(0, [None, *mistakes])
    assert [moment.cost for moment in review.moments] == [130, 110, 90, 70, 50]
    assert (review.decisions, review.mistakes, review.points_lost) == (14, 13, 910)


def test_a_review_has_no_names_and_reports_its_progress():
    percents = []
    review = Replay(careless_game().commits).review(0, on_progress=percents.append)
    assert percents == sorted(percents)
    assert percents[0] < 20 < 80 < percents[-1] <= 100
    assert b"Player" not in review.SerializeToString()
