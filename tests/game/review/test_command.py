"""`femhundre review`, on a file and on a server."""

import asyncio
import json

import pytest
from google.protobuf.json_format import ParseDict
from typer.testing import CliRunner

from femhundre.v1.review_pb2 import Review
from femhundre.v1.setup_pb2 import BOT_LEVEL_EASY, Occupant, Rules
from femhundre_client.terminal.tokens import TokenFile
from femhundre_log import Replay
from femhundre_log.files.story import faces
from femhundre_services.cli.main import app
from femhundre_services.store.errors import OperatorError
from tests.log.logs import text_of
from tests.support.games import GameBuilder
from tests.support.reviews import careless, careless_game

GAME = careless_game()


@pytest.fixture
def review(tmp_path):
    """Runs the command. Gives its output, or else its one line of failure."""

    async def run(*arguments, input=None, status=0):
        words, env = ["review", *map(str, arguments)], {"FEMHUNDRE_TOKEN_FILE": str(tmp_path / "tokens.json")}
        result = await asyncio.to_thread(CliRunner().invoke, app, words, input=input, env=env)
        assert result.exit_code == status, (result.exception, result.output)
        assert isinstance(result.exception, OperatorError | None)
        return str(result.exception) if status else result.stdout

    return run


def seats_in(output):
    report = output.splitlines()[-1]  # a server in the test's process logs to the same output
    return [each["seat"] for each in json.loads(report)["reviews"]]


@pytest.mark.slow
async def test_a_file_is_reviewed_with_no_server(review, tmp_path):
    (path := tmp_path / "game.jsonl").write_text(text_of(GAME.commits))
    expected = Replay(GAME.commits).review(0)
    worst, text = expected.moments[0], await review(path, "--seat", 0)
    assert f"in {expected.decisions} decisions" in text
    assert f"1. Round {worst.round}, version {worst.version}: {worst.cost} ± {worst.margin} points" in text
    assert f"Hand    {faces(worst.hand)}" in text
    assert text.count("Better") == len(expected.moments)
    first, _ = json.loads(await review(path, "--json"))["reviews"]
    assert ParseDict(first, Review()) == expected


async def test_bots_are_left_out_unless_asked_for(review):
    seats = [Occupant(name="Bot", bot=BOT_LEVEL_EASY), Occupant(player_id="a" * 32, name="Åse")]
    text = text_of(GameBuilder(seats, rules=Rules(target=50)).play().commits)
    assert seats_in(await review("-", "--json", input=text)) == [1]
    assert seats_in(await review("-", "--json", "--seat", 0, input=text)) == [0]


async def test_what_cannot_be_reviewed_is_named(review, tmp_path):
    text = text_of(GAME.commits)
    assert "seats 0 to 1, not 2" in await review("-", "--seat", 2, input=text, status=1)
    assert "has ended" in await review("-", input=text_of(GAME.commits[:9]), status=1)
    assert "line" in await review("-", input=text[: len(text) // 2], status=1)
    assert "cannot read" in await review(tmp_path / "none.jsonl", status=1)


@pytest.mark.slow
async def test_a_server_gives_a_player_their_own_seat_and_others_every_seat(review, deal, stack, tmp_path):
    table = await deal(seed=1, rules=Rules(target=50), then=lambda game: game.play(choose=careless))
    asking = (table.game_id.upper(), "--server", stack.target, "--json")
    tokens = TokenFile(tmp_path / "tokens.json", stack.target)
    tokens.remember("a-token-from-before-the-server-was-emptied")
    assert seats_in(await review(*asking)) == [0, 1]
    tokens.remember(table.tokens[1])
    assert seats_in(await review(*asking)) == [1]
    assert "No game has that id" in await review("0" * 32, *asking[1:], status=1)
