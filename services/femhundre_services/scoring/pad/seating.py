"""Turns what a pad's maker asks for into its setup, refusing whom they may not seat."""

from femhundre.v1.errors_pb2 import FIELD_REQUIRED, ErrorReason
from femhundre.v1.pad_pb2 import CreatePadRequest, PadSeat
from femhundre.v1.setup_pb2 import GameSetup, Occupant
from femhundre_engine.rules import MAX_SEATS, MIN_SEATS
from femhundre_services.runtime.errors import ApiError, invalid, out_of_range, player_not_found
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.fields import checked_id, checked_player_name, checked_rules
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.store.shared.blocks import Blocks

WITH_ONE_MEMBER_HOURLY = 20


def checked_setup(pad_id: str, request: CreatePadRequest) -> GameSetup:
    if not MIN_SEATS <= len(request.seats) <= MAX_SEATS:
        raise out_of_range("seats", MIN_SEATS, MAX_SEATS, f"a pad has {MIN_SEATS} to {MAX_SEATS} seats")
    seats = [_occupant(seat, f"seats[{number}]") for number, seat in enumerate(request.seats)]
    return GameSetup(game_id=pad_id, seats=seats, rules=checked_rules(request.rules), private=True)


def _occupant(seat: PadSeat, field: str) -> Occupant:
    if seat.HasField("player_id"):
        return Occupant(player_id=checked_id(seat.player_id, f"{field}.player_id"))
    if seat.HasField("name"):
        return Occupant(name=checked_player_name(seat.name, f"{field}.name"))
    raise invalid(field, FIELD_REQUIRED, f"{field} needs a player_id or a name")


async def admit_members(process: Process, maker_id: str, setup: GameSetup) -> None:
    """Marks the programs among them. A refused pad counts too, so that no limit gives a block away."""
    store, members = process.store, [who for who in setup.seats if who.player_id]
    records = await process.players.get_many([who.player_id for who in members])
    await HourlyLimit(store, "new score pads", process.settings.games_per_player).spend(maker_id)
    blockers = await Blocks(store).blockers_of(maker_id, [who.player_id for who in members])
    for who, record in zip(members, records, strict=True):
        if record is None or record.account.erased:
            raise player_not_found()
        if who.player_id != maker_id:
            with_one = HourlyLimit(store, "score pads with one member", WITH_ONE_MEMBER_HOURLY)
            await with_one.spend(f"{maker_id} {who.player_id}")
        if who.player_id in blockers or record.account.HasField("ban"):
            message = f"{record.name} cannot be put on your pad now: type a name for that seat instead"
            raise ApiError(ErrorReason.CHALLENGE_REFUSED, message)
        if record.account.bot_player:
            who.bot_player = True
