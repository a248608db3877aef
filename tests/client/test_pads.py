"""A score pad from Python."""

from contextlib import aclosing
from datetime import UTC, datetime, timedelta

from femhundre_client import PadCards
from femhundre_engine import Rules
from tests.client.seating import new_admin


async def test_a_game_with_real_cards_from_its_first_round_to_a_seasons_standings(server, store):
    aase, bjorn = await new_admin(server, store, "Åse"), await server.sign_up("Bjørn")
    hers = await aase.player()
    days = (datetime.now(UTC).date() + timedelta(days) for days in (-2, 2))
    season = await aase.admin.create_season("Vår", *days, private_tables=True, real_cards=True)
    pad = await aase.pads.create([hers, await bjorn.player(), "Mor"], rules=Rules(target=200), first_dealer=2)
    pads, pad_id = aase.pads, pad.setup.game_id
    assert ([seat.name for seat in pad.setup.seats], pad.dealer) == (["Åse", "Bjørn", "Mor"], 2)

    first = [PadCards(laid=["KH", "KS", "KD"]), 0, PadCards(hand=["2C"])]
    assert [score.points for score in await pads.count_round(first, went_out=0)] == [80, 0, -5]
    assert (await pads.enter_round(pad_id, 1, first, went_out=0)).totals == [80, 0, -5]
    await pads.enter_round(pad_id, 2, [5, 5, 5])
    assert (await pads.strike_round(pad_id, 2)).totals == [80, 0, -5]
    assert (await pads.end(pad_id)).winners == [0]
    assert not (await pads.resume(pad_id)).winners
    assert not (await pads.remove_name(pad_id, 2)).setup.seats[2].name
    async with (
        aclosing(server.pads.watch(pad_id)) as followed,
        aclosing(server.watch_season(season.season_id)) as top,
    ):
        assert (await anext(followed)).totals == [80, 0, -5]
        assert not (await anext(top)).standings
        await pads.correct_round(pad_id, 1, [210, 0, -5])
        assert (ended := await anext(followed)).winners == [0]
        assert (await bjorn.pads.confirm(pad_id, ended.version)).confirmed
        assert (await anext(page.standings async for page in top if page.standings))[0].name == "Åse"
    assert [each.setup.game_id async for each in bjorn.pads.list()] == [pad_id]
    assert (await server.pads.get(pad_id)).confirmed
