"""Replaying a game to any version, from a file and from the store."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from femhundre.v1.setup_pb2 import Rules
from femhundre_log import LogError, Replay
from femhundre_log.table.game import fold
from tests.log.logs import events_of, forged, read, short_game, text_of
from tests.support.games import GameBuilder, played, setup_of, store_game
from tests.support.random_games import eventful_game

COMMITS = played(setup_of(3, rules=Rules(target=100)))
GAME = fold(COMMITS)
TEXT = text_of(COMMITS)


def cards_in(text):
    return {rank + "CDHS"["♣♦♥♠".index(suit)] for rank, suit in re.findall(r"(10|[2-9AJQK])([♣♦♥♠])", text)}


def test_the_whole_table_holds_all_52_cards_at_every_version():
    log = read(TEXT)
    for version in range(2, log.version + 1):
        view = log.view(version)
        held = [card for hand in view.revealed.hands for card in hand.cards]
        laid = [card.card for meld in view.melds for card in meld.cards]
        assert len({*held, *laid, *view.revealed.pile, *view.revealed.stock}) == 52
        assert view.cursor.version == version


async def test_the_game_service_gives_the_same_view_of_the_past(store, server):
    await store_game(store, COMMITS)
    game, log = server.game(GAME.setup.game_id), read(TEXT)
    assert await game.download_log() == TEXT
    for version in (1, 2, 5, 40, log.version):
        assert await game.view(version=version, seat=1) == log.view(version, seat=1)
        assert await game.view(version=version, reveal=True) == log.view(version)


async def test_a_stored_game_and_its_file_replay_alike(store, femhundre):
    await store_game(store, COMMITS)
    for options in ([], ["--json"], ["--story"], ["--at", 17, "--seat", 2]):
        stored = await femhundre("replay", GAME.setup.game_id, *options)
        assert stored.stdout == (await femhundre("replay", "-", *options, input=TEXT)).stdout
    facts = json.loads((await femhundre("replay", GAME.setup.game_id, "--json")).stdout)
    assert (facts["totals"], facts["winners"]) == (list(GAME.state.totals), list(GAME.state.ended.winners))


@pytest.mark.parametrize("options", [[], ["--story"]])
async def test_a_seat_is_shown_only_what_it_saw(femhundre, options):
    state = fold(COMMITS, until=4).state
    waiting = (state.turn + 1) % 3
    shown = await femhundre("replay", "-", "--at", 4, "--seat", waiting, *options, input=TEXT)
    assert cards_in(shown.stdout) == {*state.hands[waiting], *state.pile}
    whole = await femhundre("replay", "-", "--at", 4, *options, input=TEXT)
    assert cards_in(whole.stdout) >= {card for hand in state.hands for card in hand}


async def test_the_story_has_times_makers_and_each_rounds_score(femhundre):
    story = (await femhundre("replay", "-", "--story", input=TEXT)).stdout
    assert re.search(r"^ +4  \d\d:\d\d:\d\d  player +Player \d drew \w+[♣♦♥♠]\.$", story, re.M)
    assert story.count("Laid  In hand") == len(GAME.state.history)
    for seat, score in enumerate(GAME.state.history[-1].scores):
        assert re.search(rf"Player {seat} +{score.laid} .* {score.total}\b", story)
    assert story.endswith(f"won with {max(GAME.state.totals)} points.\n")


def test_every_event_has_a_sentence_from_every_seat():
    told = [step for seed in range(12) for step in Replay(eventful_game(seed)).story(seat=seed % 2)]
    assert all(step.text.endswith(".") for step in told)
    assert all(
        step.text.startswith("Out of time") == (step.maker == "clock")
        for step in told
        if step.event.HasField("drew")
    )


@pytest.mark.parametrize("command", [["replay"], ["replay", "--story"], ["verify"]])
async def test_a_name_cannot_steer_the_terminal(femhundre, command):
    commits = short_game()
    commits[0].events[0].game_started.setup.seats[0].name = "\x1b[2J[bold]\u202eEve"
    shown = (await femhundre(*command, "-", input=text_of(commits))).stdout
    assert "�[2J[bold]�Eve" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-", "--at", 0], "versions 1 to"),
        (["-", "--at", 9999], "versions 1 to"),
        (["-", "--seat", 3], "seats 0 to 2"),
        (["nowhere.jsonl"], "cannot read nowhere.jsonl"),
        (["0" * 32], "there is no game"),
    ],
)
async def test_asking_for_what_is_not_there_gets_one_line(femhundre, arguments, words):
    assert words in (await femhundre("replay", *arguments, input=TEXT, status=1)).failure


def test_replay_shows_a_log_that_the_rules_would_refuse_but_not_nonsense():
    events = events_of(COMMITS)
    events[-1]["event"]["gameEnded"]["totals"] = [1, 2, 3]
    assert read(forged(events)).view().ended.totals == [1, 2, 3]
    events[-1]["event"]["gameEnded"]["winners"] = [7]
    with pytest.raises(LogError, match="verify the log"):
        read(forged(events)).story()


def test_the_manuals_three_lines_run(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/api/logs.md").read_text()
    (tmp_path / "game.jsonl").write_text(TEXT)
    code = re.search(r"```python\n(.*?)```", manual, re.S)[1]
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert ran.stdout.strip() == str(read(TEXT).view(40, seat=0).hand)


async def test_a_backup_asks_for_the_option_that_names_a_game(store, femhundre):
    await store_game(store, COMMITS)
    backup = (await femhundre("export", "--all")).stdout
    assert "--game GAME_ID" in (await femhundre("replay", "-", input=backup, status=1)).failure


def test_the_story_tells_the_house_rules_the_hints_and_what_each_joker_stands_for():
    built = GameBuilder(rules=Rules(rounds=3, jokers=3, hand_size=6)).use_hint().play()
    first, *rest = (step.text for step in Replay(built.commits).story())
    assert first.endswith("sat down to play 3 rounds. House rules: 6 cards each; 3 jokers a pack.")
    for words in (r"used a hint\.$", r"melded .*JK=\w+[♣♦♥♠]", "won after the last round"):
        assert any(re.search(words, text) for text in rest), words
