"""Names, saved tokens, scripts and case files, and terminals that are not UTF-8."""

import io
import json
import re

import pytest
from rich.text import Text
from typer.testing import CliRunner

from femhundre_client.terminal.keyboard import KeyboardScreen
from femhundre_client.terminal.options import with_house_rules
from femhundre_client.terminal.tokens import TokenFile
from femhundre_engine import Rules
from femhundre_services.cli.main import app
from femhundre_services.runtime.errors import ApiError
from femhundre_services.runtime.serving.fields import checked_name
from tests.client.seating import FEMHUNDRE, ROOT, against_a_bot, running

CASES = [json.loads(line) for line in (ROOT / "tests/engine/rules.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    "name", ["\u3164", "\u115f\u1160", "\uffa0 \u3164", "\u2800", "\ufe0f", "\u200d", "\xa0"]
)
def test_a_name_must_show_something(name):
    with pytest.raises(ApiError, match="invisible"):
        checked_name(name)


@pytest.mark.parametrize("name", ["Åse", "김민준", "⠓⠑⠊", "♥", "\U0001fae9", "\U0001f469\u200d\U0001f4bb"])
def test_a_name_may_be_in_any_script(name):
    assert checked_name(name) == name


def test_a_name_that_lost_a_letter_on_the_way_is_refused():
    with pytest.raises(ApiError, match="encoding"):
        checked_name("Åse".encode("latin-1").decode(errors="replace"))


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("127.0.0.1:5", "localhost:5", True),
        ("[::1]:5", "LOCALHOST:05", True),
        ("0.0.0.0:5", "dns:///localhost:5", True),
        ("Kort.Example.:443", "kort.example", True),
        ("[2001:db8:0::1]:5", "[2001:DB8::1]:5", True),
        ("localhost:5", "localhost:6", False),
        ("kort.example:5", "www.kort.example:5", False),
        ("unix:/a", "unix:/A", False),
    ],
)
def test_two_spellings_of_a_server_share_their_players(tmp_path, first, second, is_same):
    one, other = (TokenFile(tmp_path / "tokens.json", server) for server in (first, second))
    one.remember("a")
    assert other.tokens() == (["a"] if is_same else [])
    other.remember("b")
    assert one.tokens() == (["b", "a"] if is_same else ["a"])


def test_two_players_whom_the_spellings_have_already_made_are_both_kept(tmp_path):
    (path := tmp_path / "tokens.json").write_text('{"127.0.0.1:5": ["a"], "localhost:5": ["b"]}')
    assert [TokenFile(path, server).tokens() for server in ("127.0.0.1:5", "localhost:5")] == [
        ["a", "b"],
        ["b", "a"],
    ]
    assert TokenFile(path, "hjem.local:5").others_on_this_port() == ["127.0.0.1:5", "localhost:5"]
    assert TokenFile(path, "hjem.local:6").others_on_this_port() == []


def test_an_empty_file_holds_no_tokens_and_a_damaged_one_says_where_to_mend_it(tmp_path):
    (path := tmp_path / "tokens.json").touch()
    assert TokenFile(path, "a:5").tokens() == []
    path.write_text('{\n"a:5": ["a",]}')
    with pytest.raises(ValueError, match="line 2"):
        TokenFile(path, "a:5").tokens()


async def in_latin_1(*words, typed=b""):
    async with running(*FEMHUNDRE, *words, PYTHONIOENCODING="latin-1") as process:
        out, err = await process.communicate(typed)
    assert (process.returncode, err) == (0, b"")
    return out.decode("latin-1")


@pytest.mark.slow
async def test_a_latin_1_terminal_shows_cards_and_any_name_and_takes_any_script(
    stack, server, redis_url, tmp_path
):
    me = await server.sign_up("Åse Łęcka 猫")
    game = await against_a_bot(me)
    TokenFile(tokens := tmp_path / "tokens.json", stack.target).remember(me.token)
    card = (await game.view()).hand[0]
    replayed = await in_latin_1("replay", game.id, "--redis", redis_url)
    assert re.search(rf"Åse Lecka \? .*\b{card}\b", replayed)
    play = ("play", "--server", f"localhost:{stack.port}", "--token-file", tokens)
    assert re.search(rf"Hand .*\b{card}\b", await in_latin_1(*play, "--resume"))
    for encoding in ("latin-1", "utf-8-sig", "utf-16"):
        await in_latin_1(*play, typed=f"name Bjørn {encoding}\r\nquit\r\n".encode(encoding))
        assert (await me.player()).name == f"Bjørn {encoding}"


def test_the_interactive_table_shows_letters_for_the_suits_that_a_terminal_lacks():
    output = io.TextIOWrapper(io.BytesIO(), "latin-1")
    KeyboardScreen(output).say(Text("Åse discarded Q♥."))
    assert output.buffer.getvalue().decode("latin-1") == "Åse discarded QH.\n"


@pytest.mark.parametrize("typed", ["open_pile", "Open-Pile=ja", "open pile = 1"])
def test_a_house_rule_may_be_written_in_many_ways(typed):
    assert with_house_rules(Rules(), [typed, "target = 200"]) == Rules(target=200, open_pile=True)


@pytest.mark.parametrize(
    "text",
    [json.dumps(CASES, indent=2), json.dumps(CASES), json.dumps(CASES[0], indent=4)],
    ids=["an indented array", "an array on one line", "one indented case"],
)
def test_json_of_another_layout_gets_one_line(text):
    result = CliRunner().invoke(app, ["referee", "-"], input=text)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "a case a line is expected" in result.stderr
    assert "one JSON object a line" in str(CliRunner().invoke(app, ["verify", "-"], input=text).exception)


@pytest.mark.slow
def test_the_arena_takes_bots_and_numbers_as_other_commands_do():
    assert with_house_rules(Rules(), ["target=1 000"]) == Rules(target=1000)
    words = ["arena", "Easy,STEADY", "--games", "1", "--workers", "1", "--rule", "target=50", "--json"]
    assert json.loads(CliRunner().invoke(app, words).stdout)["bots"] == ["easy", "steady"]
