"""Keeps score pads through a Caller."""

from tests.support.callers import Caller


async def people(visitor, *names):
    return [await visitor.sign_up(name) for name in names]


async def make_pad(maker, *seats, **fields):
    """A seat is a Caller, a guest's name, or a PadSeat's fields."""

    def seat(who):
        return (
            {"player_id": who.id}
            if isinstance(who, Caller)
            else {"name": who}
            if isinstance(who, str)
            else who
        )

    return (await maker.CreatePad(seats=list(map(seat, seats)), **fields)).pad


def written(*points):
    return {"scores": [{"points": each} for each in points]}


async def enter(by, pad, number, *points, **fields):
    return (
        await by.EnterPadRound(pad_id=pad.setup.game_id, round=number, written=written(*points), **fields)
    ).pad


async def get(by, pad):
    return (await by.GetPad(pad_id=pad.setup.game_id)).pad


def names_on(pad):
    return [who.name for who in pad.setup.seats]
