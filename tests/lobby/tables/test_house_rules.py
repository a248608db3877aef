"""House rules and hints, from the host's request to the game and its rematch."""

import asyncio

import pytest

from femhundre.v1 import setup_pb2
from femhundre_client import FemhundreError
from femhundre_engine import PRESETS
from femhundre_engine.rules import HOUSE_RULES
from femhundre_log.wire.codec import decode_rules


def test_the_api_has_a_field_for_each_house_rule_and_no_other():
    assert [field.name for field in setup_pb2.Rules.DESCRIPTOR.fields] == [rule.name for rule in HOUSE_RULES]


async def test_each_number_is_held_to_its_range(server):
    host = await server.sign_up("Åse")
    table = await host.tables.create()
    for name, _, limits, _ in HOUSE_RULES:
        for value in (limits[0] - 1, limits[1] + 1) if limits else ():
            with pytest.raises(FemhundreError, match=f"rules.{name} must be .*{limits[0]} to {limits[1]}"):
                await host.tables.update(table.table_id, rules=setup_pb2.Rules(**{name: value}))


async def test_a_game_and_its_rematch_have_the_tables_rules_and_hints(server):
    host = await server.sign_up("Åse")
    table = await host.tables.create(bots=["easy"], rules=PRESETS["danish"], no_hints=True)
    assert not (await host.tables.update(table.table_id, no_hints=False)).HasField("no_hints")
    await host.tables.update(table.table_id, no_hints=True)
    assert (await host.tables.update(table.table_id, rules=PRESETS["swedish"])).no_hints
    game = await host.tables.start(table.table_id)
    view = await game.view()
    assert (decode_rules(view.setup.rules), view.setup.no_hints) == (PRESETS["swedish"], True)
    assert len(view.hand) == 6
    await game.resign()
    again = await game.rematch()
    assert (decode_rules(again.rules), again.no_hints) == (PRESETS["swedish"], True)


async def test_a_rated_game_has_the_default_rules(server):
    players = [await server.sign_up(name) for name in ("Åse", "Kari")]
    game, _ = await asyncio.gather(*(player.find_match(sizes=[2]) for player in players))
    setup = (await game.view()).setup
    assert (setup.rated, decode_rules(setup.rules).changes()) == (True, {})
