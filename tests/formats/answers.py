"""Asks a server for all that it shows of some games and players, and compares the answers of two programs.

The released program runs this too, so it uses only the released Python names.
"""

import asyncio
import subprocess
import sys
from contextlib import contextmanager

import pytest
from google.protobuf.json_format import MessageToDict

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre_client import FemhundreError, play_bot
from femhundre_engine import BOTS

CENTURY = 100 * 365 * 24 * 3600
# Nothing in the samples may fall due, however much later they are opened.
TIMELESS = {"abandon_after": CENTURY, "abandon_unclocked_after": CENTURY, "table_idle": CENTURY}
_CARD_EVENTS = {"drew", "took", "melded", "laidOff", "discarded", "turnBegan"}


async def femhundre(*arguments):
    """What a command prints. It must succeed."""
    command = [sys.executable, "-m", "femhundre_services", *map(str, arguments)]
    done = await asyncio.to_thread(subprocess.run, command, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def refused(reason):
    with pytest.raises(FemhundreError) as caught:
        yield
    assert ErrorReason.Name(caught.value.reason) == reason


def as_json(message):
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def as_known_then(now, then):
    """An answer without the fields that the API has gained since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_known_then(now[key], then[key]) for key in now.keys() & then.keys()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_known_then, now, then))
    # Another machine's maths library may round a rating's last digit differently.
    return then if isinstance(then, float) and now == pytest.approx(then) else now


def assert_same(now, then, what=""):
    assert as_known_then(now, then) == then, what


async def game_answers(server, game, tokens):
    """What each seat and a spectator are told, up to the game's recorded version."""
    callers = {"spectator": server} | {name: server.sign_in(tokens[name]) for name in game["players"]}
    answers = {"scoreboard": as_json(await server.game(game["id"]).scoreboard())}
    # A server that starts gives every running clock a new deadline, which adds a version to that game.
    if game["clock_runs"]:
        del answers["scoreboard"]["version"]
    for name, caller in callers.items():
        seen = caller.game(game["id"])
        updates = [as_json(u) async for u in seen.updates() if u.cursor.version <= game["version"]]
        versions = {update["cursor"]["version"] for update in updates if _is_notable(update)}
        views = [await seen.view(version=version) for version in sorted(versions | {game["version"]})]
        answers[name] = {"updates": updates, "views": list(map(as_json, views))}
        if not game["clock_runs"]:
            answers[name]["now"] = as_json(await seen.view())
    return answers


def _is_notable(update):
    kinds = {kind for event in update["events"] for kind in event}
    return update["maker"] == "MAKER_CLOCK" or not kinds <= _CARD_EVENTS


async def player_answers(server, games, tokens):
    ticking = {game["id"] for game in games.values() if game["clock_runs"]}
    answers = {"leaderboard": [as_json(standing) async for standing in server.leaderboard()]}
    for name, token in tokens.items():
        player = server.sign_in(token)
        going_on = {game.setup.game_id: as_json(game) async for game in player.open_games()}
        answers[name] = {
            "player": as_json(await player.player()),
            "stats": as_json(await player.stats()),
            "ended": [as_json(result) async for result in player.ended_games()],
            "open": [going_on[id]["setup"] if id in ticking else going_on[id] for id in sorted(going_on)],
        }
    return answers


async def listed(items):
    return [as_json(item) async for item in items]


async def club_answers(server, known):
    """All that the admin Åse, each member and an onlooker are told. Lists are read in several pages."""
    tokens, games = known["tokens"], known["games"]
    organiser, onlooker = server.sign_in(tokens["Åse"]), server.sign_in(tokens["Gjest"])
    answers = {
        "members": await listed(organiser.admin.members(page_size=4)),
        "admins": await listed(organiser.admin.members(admins=True)),
        "banned": await listed(organiser.admin.members(banned=True)),
        "audit": await listed(organiser.admin.audit_log(page_size=4)),
        "seasons": await listed(onlooker.seasons(page_size=2)),
        "listing": await listed(organiser.games(page_size=4)),
        "public listing": await listed(onlooker.games()),
        "feed": await listed(organiser.feed(follow=False)),
        "live": sorted([game.setup.game_id async for game in onlooker.games(live=True)]),
        "players": await player_answers(onlooker, games, tokens),
    }
    invitations = await listed(organiser.admin.invitations(page_size=4))
    answers["invitations"] = {invitation["invitationId"]: invitation for invitation in invitations}
    answers["feed after a cursor"] = await listed(organiser.feed(answers["feed"][1]["cursor"], follow=False))
    for season in answers["seasons"]:
        answers[f"standings of {season['name']}"] = {
            "lines": await listed(onlooker.season_standings(season["seasonId"], page_size=2)),
            "csv": await onlooker.season_csv(season["seasonId"]),
        }
    for name, token in tokens.items():
        answers[f"account of {name}"] = as_json(await server.sign_in(token).account())
    for title, game in games.items():
        answers[title] = await game_answers(organiser if "private" in title else onlooker, game, tokens)
    return answers


async def table_answers(server, known):
    answers = {"public": await listed(server.sign_in(known["tokens"]["Gjest"]).tables.list(page_size=1))}
    for name, token in known["tokens"].items():
        answers[name] = await listed(server.sign_in(token).tables.list(mine=True))
    return answers


async def play_a_round(server, game, tokens):
    """The players come back and play until a round has been scored, which the scoreboard must then show."""
    seats = [server.sign_in(tokens[name]).game(game["id"]) for name in game["players"]]
    first = (await seats[0].view()).round
    async with asyncio.TaskGroup() as group:
        players = [group.create_task(play_bot(seat, BOTS["steady"])) for seat in seats]
        async for scoreboard in seats[0].watch_scoreboard():
            if len(scoreboard.rounds) >= first:
                break
        for player in players:
            player.cancel()
    assert len(scoreboard.rounds) >= first
