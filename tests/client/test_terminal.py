"""The parts of the terminal table that need no server."""

import io

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document
from rich.console import Console

from femhundre.v1.setup_pb2 import Occupant
from femhundre.v1.view_pb2 import CONTROL_STAND_IN
from femhundre_client.terminal.completion import LineCompleter
from femhundre_client.terminal.options import bot_levels, preset_rules, with_house_rules
from femhundre_client.terminal.table_view import render_table
from femhundre_client.terminal.text import rules_line
from femhundre_client.terminal.tokens import TokenFile
from femhundre_engine import Rules
from femhundre_log.table.game import fold
from femhundre_log.wire.codec import encode_rules
from femhundre_log.wire.public import view_of
from tests.support.games import played, setup_of

COMPLETIONS = ["meld 9H 10H JH", "meld 2C 2D 2S", "layoff 4H on 1", "discard 2C", "discard 10H", "hint"]


def drawn(view, now=0.0, **options):
    console = Console(file=io.StringIO(), width=80)
    console.print(render_table(view, now=now, **options))
    return console.file.getvalue()


def view_to_move(seats=2, moves=0):
    game = fold(played(setup_of(seats), moves=moves))
    return view_of(game, game.state.turn)


@pytest.mark.parametrize(
    ("typed", "completions"),
    [
        ("", ["meld ", "layoff ", "discard ", "hint"]),
        ("DI", ["discard "]),
        ("discard ", ["2C", "10H"]),
        ("d 1", ["10H"]),
        ("meld ♥j t♥ ", ["9H 10H JH"]),
        ("layoff 4h", ["4H on 1"]),
        ("discard K", []),
    ],
)
def test_completion_offers_only_what_is_legal(typed, completions):
    found = LineCompleter(lambda: COMPLETIONS).get_completions(
        Document(typed), CompleteEvent(completion_requested=True)
    )
    assert [completion.text for completion in found] == completions


def test_completion_offers_the_names_of_a_joker():
    melds = ["meld JK=4H 5H 6H", "meld 5H 6H JK=7H", "meld 5H 6H 7H"]
    found = LineCompleter(lambda: melds).get_completions(Document("m joker 5h "), CompleteEvent())
    assert [completion.text for completion in found] == ["JK=4H 5H 6H", "5H 6H JK=7H"]


def test_the_table_shows_jokers_the_number_of_rounds_and_who_used_a_hint():
    view = view_to_move()
    view.setup.rules.rounds, view.seats[1].used_hint = 4, True
    view.hand[:] = ["KC", "2H", "JK"]
    view.melds.add(cards=[{"card": card} for card in ("5H", "JK=6H", "7H")])
    for words in ("Round 1 of 4", "used a hint", "#1 5♥ JK=6♥ 7♥", "Hand  2♥ K♣ JK"):
        assert words in drawn(view, by_rank=True)


def test_a_preset_is_read_by_name_and_told_in_words():
    rules = encode_rules(with_house_rules(preset_rules("Danish"), ["jokers=1", "rounds=1"]))
    assert rules_line(setup_of(rules=rules, no_hints=True)) == (
        "1 round · pile penalty 50 · high ace 15 · the first turn may take · no melds in the first lap"
        " · 1 joker a pack · no clock · no hints"
    )
    with pytest.raises(ValueError, match="'finnish' is not a preset: use norwegian, swedish, danish"):
        preset_rules("finnish")


def test_a_name_is_never_markup_or_an_escape_code():
    view = view_to_move([Occupant(player_id=str(n), name="[red]\x1b[2J\u202e") for n in range(2)])
    assert "[red]�[2J�" in drawn(view)


def test_the_clock_counts_down_by_the_time_given():
    view = view_to_move()
    view.deadline.FromSeconds(1000)
    assert "Your turn (42 s): draw" in drawn(view, now=958)
    assert "(0 s)" in drawn(view, now=1005)


def test_the_piles_penalty_is_stated_before_taking_it_and_the_duty_to_meld_after():
    view = view_to_move()
    view.legal_moves.add().take_pile.SetInParent()
    view.pile_count = 5
    assert "or lose 50" in drawn(view)
    view.must_meld = True
    assert "lay a meld in this turn" in drawn(view)


def test_no_bot_is_said_to_play_in_a_paused_game():
    view = view_to_move()
    view.seats[view.seat].control = CONTROL_STAND_IN
    assert "A bot plays your seat" in drawn(view)
    view.paused = True
    assert drawn(view).endswith("The game is paused. Type back to play on.\n")


def test_a_table_of_eight_fits_a_small_window():
    assert len(drawn(view_to_move(8, moves=60)).splitlines()) <= 20


def test_house_rules_and_bots_are_read_from_words():
    assert with_house_rules(Rules(), ["Target=200", "open-pile"]) == Rules(target=200, open_pile=True)
    assert bot_levels(["3"]) == ["steady"] * 3
    for setting, named in [("target=1", "50 to 2000"), ("target", "whole number"), ("wilds=2", "high_ace")]:
        with pytest.raises(ValueError, match=named):
            with_house_rules(Rules(), [setting])


def test_tokens_are_kept_by_server_and_a_damaged_file_is_left_alone(tmp_path):
    path = tmp_path / "tokens.json"
    here, there = TokenFile(path, "here:1"), TokenFile(path, "there:1")
    for file, token in [(here, "a"), (there, "b"), (here, "c"), (here, "a")]:
        file.remember(token)
    assert (here.tokens(), there.tokens()) == (["a", "c"], ["b"])
    path.write_text("{half")
    with pytest.raises(ValueError, match="not a file of tokens"):
        here.remember("d")
    assert path.read_text() == "{half"


def test_the_table_offers_the_claim_and_names_the_cards_that_pay_for_the_pile():
    view = view_to_move()
    assert "claim" not in drawn(view)
    view.may_claim_win = view.must_meld = True
    view.meld_from[:] = ["9D", "QC"]
    assert "type claim to win now" in drawn(view)
    assert "with a card from the pile in this turn, or lose 50 points: 9♦ Q♣" in drawn(view)
