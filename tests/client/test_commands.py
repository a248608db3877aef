"""`demo`, `leaderboard`, `play` and `watch`, as processes."""

import asyncio
import json
import re
import socket
import stat
import subprocess
from pathlib import Path

import pytest

from femhundre_client import play_bot
from femhundre_client.terminal.tokens import TokenFile
from femhundre_engine import BOTS
from tests.client.seating import FEMHUNDRE, against_a_bot, run, running


@pytest.fixture
def env(stack, tmp_path):
    return {"FEMHUNDRE_SERVER": stack.target, "FEMHUNDRE_TOKEN_FILE": str(tmp_path / "mine/tokens.json")}


async def play_by_hints(process, lines=()):
    """Follow the hints until a game is over, then type the next of `lines`. Gives all that was printed."""
    printed, lines = [], list(lines)
    while line := (await process.stdout.readline()).decode():
        printed.append(line)
        if line.startswith("Your turn") and not any(
            text.startswith("Hint") for text in _since_prompt(printed)
        ):
            process.stdin.write(b"hint\n\n")
        elif "play again" in line:
            process.stdin.write(f"{lines.pop(0)}\n".encode())
    return "".join(printed)


def _since_prompt(printed):
    for line in reversed(printed):
        if line.startswith("> "):
            return
        yield line


@pytest.mark.slow
async def test_demo_with_no_server_plays_on_a_stack_of_its_own(tmp_path):
    status, out, err = await run(*FEMHUNDRE, "demo", "--players", 2, "--json", TMPDIR=str(tmp_path))
    assert (status, err) == (0, "")
    result = json.loads(out)
    assert list(result) == ["game_id", "totals", "winners", "events"]
    assert result["totals"][result["winners"][0]] == max(result["totals"]) >= 500
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
async def test_a_rated_demo_is_on_the_leaderboard_at_once(env, server):
    status, out, _ = await run(*FEMHUNDRE, "demo", "--players", 2, "--rated", **env)
    assert status == 0
    board = await server.game(out.split()[1].rstrip(":")).scoreboard()
    winner = board.setup.seats[board.winners[0]].name
    assert f"Won by {winner}" in out
    standings = json.loads((await run(*FEMHUNDRE, "leaderboard", "--json", **env))[1])
    assert [(row["rank"], row["games"]) for row in standings] == [(1, 1), (2, 1)]
    assert standings[0]["name"] == winner


@pytest.mark.slow
@pytest.mark.parametrize("command", ["demo", "leaderboard", "play"])
async def test_a_server_that_is_not_there_is_one_clear_line(command, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, out, err = await run(*FEMHUNDRE, command, "--server", address)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert f"no server answers at {address}" in err


@pytest.mark.slow
async def test_a_piped_player_plays_a_game_and_its_rematch_under_a_name_that_stays_text(env):
    options = ("--name", "[red]:smile:[/]", "--bots", "easy", "--rule", "target=50", "--seed", "piped")
    async with running(*FEMHUNDRE, "play", *options, **env) as process:
        out = await play_by_hints(process, ["rematch", "quit"])
        assert await process.wait() == 0
    assert len(set(re.findall("^Game ([0-9a-f]{32})", out, re.MULTILINE))) == 2
    assert "[red]:smile:[/]" in out
    assert "Left with" in out
    assert "✗" not in out


@pytest.mark.slow
async def test_a_player_is_remembered_privately_and_resumes_after_mistakes(env, server, tmp_path):
    typed = "nonsense\ndiscard 2c\nd\nmeld 2c\nresign\n"
    status, out, _ = await run(*FEMHUNDRE, "play", "--name", "Åse", "--bots", 2, typed=typed, **env)
    assert (status, out.count("✗")) == (0, 3)
    assert "If you resign, the game would be abandoned" in out
    file = tmp_path / "mine/tokens.json"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    [token] = json.loads(file.read_text())[env["FEMHUNDRE_SERVER"]]
    assert token not in out

    status, out, _ = await run(*FEMHUNDRE, "play", typed="1\nresign yes\n", **env)
    assert status == 0
    assert "Fem hundre · Åse" in out
    assert "8 cards (you)" in out
    assert [game async for game in server.sign_in(token).open_games()] == []


async def test_a_table_has_the_preset_and_no_hints_if_asked(env):
    options = ("--bots", 1, "--preset", "swedish", "--rule", "rounds=2", "--no-hints")
    status, out, _ = await run(*FEMHUNDRE, "play", *options, typed="rules\nhint\n", **env)
    assert status == 0
    assert "2 rounds · pile penalty 50 · high ace 25 · the first turn may take · 6 cards each" in " ".join(
        out.split()
    )
    assert "✗ Hints are turned off at this table" in out


@pytest.mark.slow
async def test_a_host_gathers_a_friend_and_a_bot_by_code(env, server):
    friend = await server.sign_up("Bjørn")
    async with running(*FEMHUNDRE, "play", "--name", "Åse", "--table", 3, **env) as process:
        await process.stdout.readuntil(b"with the code ")
        table = await friend.tables.join(code=(await process.stdout.readline()).decode())
        process.stdin.write(b"bot sharp\npreset danish\nrule target=50 open_pile\nstart\n")
        game = await friend.tables.wait_for_game(table.table_id)
        playing = asyncio.create_task(play_bot(game, BOTS["steady"]))
        await play_by_hints(process, ["quit"])
    setup = (await playing).setup
    assert [seat.name for seat in setup.seats[:2]] == ["Åse", "Bjørn"]
    assert (setup.rules.target, setup.rules.open_pile, setup.rules.jokers) == (50, True, 3)


@pytest.mark.slow
async def test_a_piped_player_is_seated_by_the_queue_and_a_wrong_code_is_one_line(env, server):
    options = ("--queue", "--size", 2, "--bots-after", 0)
    status, out, _ = await run(*FEMHUNDRE, "play", *options, **env)
    assert status == 0
    assert "Your turn" in out

    status, _, err = await run(*FEMHUNDRE, "play", "--join", "ZZZZZZ", **env)
    assert (status, err.count("\n")) == (1, 1)


@pytest.mark.slow
async def test_a_watcher_follows_a_game_to_its_end_and_sees_no_hand(env, server):
    game = await against_a_bot(await server.sign_up("Åse"))
    async with running(*FEMHUNDRE, "watch", game.id, **env) as process:
        out = await process.stdout.readline()
        view = await play_bot(game, BOTS["steady"])
        out = (out + await process.stdout.read()).decode()
        assert await process.wait() == 0
    assert "Left with" in out
    assert "Hand " not in out

    lines = (await run(*FEMHUNDRE, "watch", game.id.upper(), "--json", **env))[1].splitlines()
    assert json.loads(lines[-1])["events"][-1]["gameEnded"]["totals"] == list(view.ended.totals)


@pytest.mark.slow
async def test_a_replaced_token_never_silently_signs_in_another_player(env, server, tmp_path):
    other, me = await server.sign_up("Bjørn"), await server.sign_up("Åse")
    file = TokenFile(tmp_path / "mine/tokens.json", env["FEMHUNDRE_SERVER"])
    file.remember(other.token)
    file.remember(old := me.token)
    new = await me.replace_token()

    status, out, err = await run(*FEMHUNDRE, "play", **env)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "no longer accepts your remembered token" in err
    assert file.tokens() == [old, other.token]

    assert "Kari is a new player" in (await run(*FEMHUNDRE, "play", "--name", "Kari", **env))[1]
    assert "Fem hundre · Åse" in (await run(*FEMHUNDRE, "play", f"--token={new}", **env))[1]
    assert file.tokens()[::2] == [new, old]


async def test_away_is_confirmed_and_the_command_to_return_names_the_same_server(stack, tmp_path):
    options = ("--server", stack.target, "--token-file", tmp_path / "my tokens.json")
    _, out, _ = await run(*FEMHUNDRE, "play", "--name", "Åse", "--bots", 1, *options, typed="away 2\n")
    assert "✗ a bot already has seat 2" in out
    assert out.endswith(f"femhundre play --resume --server {stack.target} --token-file '{options[-1]}'\n")


async def test_the_last_player_types_claim_and_wins(env, server):
    host, guest = await server.sign_up("Åse"), await server.sign_up("Bjørn")
    table = await host.tables.create(seats=2, private=True)
    await guest.tables.join(code=table.code)
    game = await host.tables.start(table.table_id)
    await guest.game(game.id).resign()
    TokenFile(Path(env["FEMHUNDRE_TOKEN_FILE"]), env["FEMHUNDRE_SERVER"]).remember(host.token)
    status, out, _ = await run(*FEMHUNDRE, "play", "--game", game.id, typed="claim\n", **env)
    assert (status, "Åse won: everyone else had left" in out) == (0, True)


async def test_no_rematch_is_offered_to_someone_who_did_not_play(env, server):
    game = await against_a_bot(await server.sign_up("Åse"))
    await game.resign()
    status, out, _ = await run(*FEMHUNDRE, "play", "--name", "Kari", "--game", game.id, **env)
    assert status == 0
    assert "Åse resigned" in out
    assert "rematch" not in out


async def test_a_reader_that_leaves_in_the_middle_of_a_game_ends_the_watch_in_silence(env, server):
    game = await against_a_bot(await server.sign_up("Åse"))
    command = [*FEMHUNDRE, "watch", game.id, "--server", env["FEMHUNDRE_SERVER"]]
    with await asyncio.to_thread(
        subprocess.Popen, command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        await asyncio.to_thread(process.stdout.readline)
        process.stdout.close()
        await game.resign()
        assert await asyncio.to_thread(process.stderr.read) == b""
    assert process.returncode == 1
