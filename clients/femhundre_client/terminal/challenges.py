"""The menu's commands that challenge a player, answer an offer and block, and how they find a player."""

import re
from collections.abc import Sequence

from rich.text import Text

from femhundre.v1.setup_pb2 import Occupant
from femhundre.v1.table_pb2 import Table
from femhundre_log.files.story import plain
from femhundre_log.wire.lists import first

from ..client import Client
from .options import PlayOptions
from .screen import Screen
from .text import rules_line

COMMANDS = {
    "challenge [NAME]": "offer a player a game, or list those whom you have played with",
    "accept, decline [NAME]": "answer a challenge or an offer of a rematch",
    "block, unblock [NAME]": "stop a player's challenges, or list those who are blocked",
}
_MOST_NAMED, _RECENT_GAMES = 10, 50
_ID_START = re.compile(r"(?:^|\s)#([0-9a-f]{6,32})$")


def host_of(table: Table) -> Occupant:
    return next((s.occupant for s in table.seats if s.occupant.player_id == table.host_player_id), Occupant())


def offer_in_words(table: Table, player_id: str) -> str:
    """Empty unless the table keeps a seat for the player."""
    if not any(seat.invited and seat.occupant.player_id == player_id for seat in table.seats):
        return ""
    offer = "challenges you" if table.challenge else "wants a rematch"
    return f"{plain(host_of(table).name)} {offer} ({rules_line(table)})"


def _listed(players: Sequence[Occupant]) -> str:
    return ", ".join(plain(f"{each.name} #{each.player_id[:6]}") for each in players[:_MOST_NAMED])


def _is_named(player: Occupant, typed: str) -> bool:
    """By their whole name, or by the start of their id as `_listed` shows it."""
    if (marked := _ID_START.search(typed.lower())) and player.player_id.startswith(marked[1]):
        return True
    return player.name.casefold().split() == typed.casefold().split()


def _the_one(players: Sequence[Occupant], typed: str, if_none: str) -> Occupant:
    """With nothing typed, the only one."""
    named = {each.player_id: each for each in players if not typed or _is_named(each, typed)}
    if len(named) == 1:
        return named.popitem()[1]
    choices = [*named.values()] or players
    raise ValueError(f"name one of: {_listed(choices)}" if choices else if_none)


class ChallengeCommands:
    def __init__(self, me: Client, player_id: str, options: PlayOptions, screen: Screen) -> None:
        self._me, self._player_id, self._options, self._screen = me, player_id, options, screen

    async def run(self, command: str, name: str) -> Table | None:
        """The table to wait at, if the command leads to one."""
        challenges, options = self._me.challenges, self._options
        match command, bool(name):
            case "challenge", False:
                self._say(f"You have played with: {_listed(await self._recent_players()) or 'nobody yet'}.")
            case "challenge", True:
                other = await self._find(name)
                return await challenges.send(
                    other.player_id,
                    rules=options.rules,
                    turn_seconds=options.turn_seconds,
                    no_hints=options.no_hints,
                )
            case "accept", _:
                return await self._me.tables.join((await self._offer(name)).table_id)
            case "decline", _:
                await self._me.tables.leave((table := await self._offer(name)).table_id)
                self._say(f"You have declined {host_of(table).name}'s offer.")
            case "block", True:
                hosts = [host for host in map(host_of, await self._offers()) if _is_named(host, name)]
                other = _the_one(hosts, name, "") if hosts else await self._find(name)
                await challenges.block(other.player_id)
                self._say(f"{other.name} is blocked, and is not told.")
            case "unblock", True:
                other = _the_one(await challenges.blocked(), name, "you have blocked nobody")
                await challenges.unblock(other.player_id)
                self._say(f"{other.name} may challenge you again.")
            case _:
                blocked = [_listed([each]) for each in await challenges.blocked()]
                self._say(f"You have blocked: {', '.join(blocked) or 'nobody'}.")
        return None

    def _say(self, words: str) -> None:
        self._screen.say(Text(plain(words)))

    async def _find(self, name: str) -> Occupant:
        marked = _ID_START.search(name.lower())
        found = await first(200, self._me.challenges.find_players(marked[1] if marked else name))
        return _the_one(found, name, "no other player has such a name")

    async def _recent_players(self) -> list[Occupant]:
        results = await first(_RECENT_GAMES, self._me.ended_games())
        ids = dict.fromkeys(
            seat.player_id for result in results for seat in result.setup.seats if seat.player_id
        )
        # They may have changed their names since.
        found = [await first(1, self._me.challenges.find_players(each)) for each in [*ids][: _MOST_NAMED + 1]]
        return [player for players in found for player in players]

    async def _offers(self) -> list[Table]:
        return [
            table async for table in self._me.tables.list(mine=True) if offer_in_words(table, self._player_id)
        ]

    async def _offer(self, name: str) -> Table:
        """Of several from one player, the newest."""
        offers = await self._offers()
        host = _the_one([host_of(table) for table in offers], name, "nobody has offered you a game")
        return next(table for table in offers if table.host_player_id == host.player_id)
