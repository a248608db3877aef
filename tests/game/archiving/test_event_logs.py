"""Score pads with an archive in PostgreSQL, which may be down."""

import math

import pytest

from femhundre_services.store.event_logs.moving import move_idle
from femhundre_services.store.shared.pads import PadLogs
from tests.support.callers import refusal
from tests.support.pads import enter, get, make_pad, people


@pytest.mark.slow
@pytest.mark.parametrize("archive_url", ["postgresql"], indirect=True)
async def test_a_new_pad_can_be_kept_while_the_archive_is_down_and_no_old_one_is_made_again(
    store, replica, postgres
):
    (ann,) = await people(await replica("scoring", "lobby"), "Ann")
    old = [await enter(ann, await make_pad(ann, ann, "B", request_id=each), 1, 5, 0) for each in "12"]
    await move_idle(PadLogs(store), math.inf)
    first = await ann.at(await replica("scoring")).ListPads(page_size=1)
    assert [*first.pads, *(await ann.ListPads(page_token=first.next_page_token)).pads] == old[::-1]
    await enter(ann, await make_pad(ann, ann, "B"), 1, 500, 0)
    ann = ann.at(await replica("scoring"))
    postgres.kill()
    assert (await ann.GetPlayerStats()).stats.wins == 1
    assert (await enter(ann, await make_pad(ann, ann, "C"), 1, 10, 20)).totals == [10, 20]
    for call in (get(ann, old[0]), make_pad(ann, ann, "B", request_id="1"), ann.GetPad(pad_id="0" * 32)):
        assert await refusal(call) == "STORE_UNAVAILABLE"
