"""The prompt after a game, where a rematch is asked for, offered and declined."""

import asyncio
from contextlib import aclosing, suppress
from functools import partial

from rich.text import Text

from femhundre.v1 import table_pb2 as pb
from femhundre_log.files.names import seat_names
from femhundre_log.files.story import plain
from femhundre_log.table.slow import is_slow

from ..errors import FemhundreError
from ..game import Game
from .screen import Scene, Screen
from .table_news import HOST_MAY_START
from .text import command_list, error_line

COMMANDS = {
    "rematch": "play again with the same seats and rules, or accept that",
    "decline": "say no to a rematch, and leave the table",
    "quit": "the same",
}
_DECLINE_SECONDS = 5
_ANSWERS = {
    pb.REMATCH_ANSWER_ACCEPTED: "{} wants a rematch.",
    pb.REMATCH_ANSWER_DECLINED: "{} declined the rematch. " + HOST_MAY_START,
}


async def offer_rematch(game: Game, screen: Screen) -> pb.Table | None:
    """The rematch's table, or None if the player leaves."""
    can_wait = is_slow((await game.view()).setup)
    commands = COMMANDS | ({"quit": "leave, and answer later"} if can_wait else {})
    screen.scene = Scene(partial(command_list, commands), lambda: list(COMMANDS))
    telling = asyncio.create_task(_tell_answers(game, screen))
    try:
        while (line := (await screen.read()).lower()) not in COMMANDS:
            screen.say(error_line(ValueError("the game is over: type rematch, decline or quit")))
    finally:
        telling.cancel()
    if line == "rematch":
        return await game.rematch()
    if line == "quit" and can_wait:
        return None
    with suppress(FemhundreError, TimeoutError):  # Leaving must work even if the others cannot be told.
        async with asyncio.timeout(_DECLINE_SECONDS):
            await game.decline_rematch()
    return None


async def _tell_answers(game: Game, screen: Screen) -> None:
    try:
        view = await game.view()
        names, told = seat_names(view.setup.seats), dict[int, pb.RematchAnswer.ValueType]()
        async with aclosing(game.watch_rematch()) as offers:
            async for offer in offers:
                answers = dict(enumerate(offer.answers))
                news = [
                    _ANSWERS[answer].format(plain(names[seat]))
                    for seat, answer in answers.items()
                    if answer in _ANSWERS and answer != told.get(seat) and seat != view.seat
                ]
                if told and not answers:
                    news = ["The rematch is off."]
                elif answers.get(view.seat) == pb.REMATCH_ANSWER_REMOVED != told.get(view.seat):
                    news = ["The host has removed you from the rematch."]
                told = answers
                for sentence in news:
                    screen.say(Text(sentence, "yellow"))
    except FemhundreError as error:
        screen.say(error_line(error))
