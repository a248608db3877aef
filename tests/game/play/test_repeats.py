"""A request that changed nothing leaves no receipt. `seen_version` keeps a late repeat from acting."""

import pytest

from tests.support.callers import refused


@pytest.mark.parametrize("guard", ["seen_version", "expected_version"])
@pytest.mark.parametrize(
    ("rpc", "fields", "opposite", "opposite_fields"),
    [("ReturnToSeat", {}, "HandSeatToBot", {"seat": 1}), ("HandSeatToBot", {"seat": 1}, "ReturnToSeat", {})],
)
async def test_a_late_repeat_of_a_request_that_changed_nothing_is_refused(
    deal, replica, rpc, fields, opposite, opposite_fields, guard
):
    table, stub = await deal(3), await replica(bot_pause=60)
    await table.act(stub, rpc, 1, **fields)
    seen = (await table.view(stub)).cursor
    request = fields | {"request_id": "once", guard: seen.version}
    assert not (await table.act(stub, rpc, 1, **request)).HasField("update")
    changed = (await table.act(stub, opposite, 1, **opposite_fields)).update.cursor
    with refused("VERSION_CONFLICT"):
        await table.act(stub, rpc, 1, **request)
    assert (await table.stored()).version == changed.version


async def test_a_repeat_of_a_request_that_acted_gets_its_answer_although_the_version_has_moved(deal, replica):
    table, stub = await deal(3), await replica(bot_pause=60)
    request = {"seat": 1, "request_id": "once", "expected_version": (await table.stored()).version}
    first = await table.act(stub, "HandSeatToBot", 1, **request)
    await table.act(stub, "ReturnToSeat", 1)
    assert first.HasField("update")
    assert await table.act(stub, "HandSeatToBot", 1, **request) == first


async def test_moves_and_other_seats_do_not_outdate_a_seen_version(deal, replica):
    table, stub = await deal(3, then=lambda game: game.hand_to_bot(1)), await replica(bot_pause=60)
    seen = (await table.stored()).version
    await table.play(stub, 1)
    await table.act(stub, "HandSeatToBot", 2, seat=2)
    with refused("VERSION_CONFLICT"):  # as from before a restore
        await table.act(stub, "ReturnToSeat", 1, seen_version=seen + 100)
    assert (await table.act(stub, "ReturnToSeat", 1, seen_version=seen)).HasField("update")


async def test_resigning_again_never_changes_anything(deal, replica):
    table, stub = await deal(3), await replica(bot_pause=60)
    await table.act(stub, "Resign", 1)
    for other in (0, 2):  # the last of these ends the game
        assert not (await table.act(stub, "Resign", 1, request_id="again")).HasField("update")
        await table.act(stub, "Resign", other)
    assert not (await table.act(stub, "Resign", 1, request_id="again")).HasField("update")
