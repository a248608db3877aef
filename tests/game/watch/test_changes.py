"""A view that is kept up from updates with `changes` is the server's view at every version."""

import json
import random
import shutil
import subprocess

import pytest

from femhundre.v1.game_pb2 import WatchGameResponse
from femhundre.v1.setup_pb2 import ORIGIN_MATCH
from femhundre_log.table.game import fold
from femhundre_log.wire.changes import apply_changes
from femhundre_log.wire.public import view_of
from femhundre_services.game.watch.step import Step
from femhundre_services.gateway.codec import to_json
from femhundre_services.store.shared.games import Head
from femhundre_web.files import STATIC
from tests.support.games import GameBuilder, steady

RULES = [{}, {"open_pile": True}, {"meld_from_pile": True}, {"jokers": 3, "discard_to_go_out": True}]
PAGE_CHECK = """
import assert from "node:assert";
import { readFileSync } from "node:fs";
const plain = (value) => JSON.parse(JSON.stringify(value));
for (const [before, { update, changes }, after] of JSON.parse(readFileSync(0, "utf8")))
  assert.deepStrictEqual(plain(changedView(before, update, changes)), after);
"""


def changes_in(seed, rules):
    """For each update of a game that comes with changes: the view before, the message and the view after."""
    chance = random.Random(seed)
    built = GameBuilder(2 + seed % 3, seed, rules=rules | {"target": 2000}, turn_seconds=30 * (seed % 2))

    def choose(view):
        return chance.choice(view.legal_moves) if chance.random() < 0.4 else steady(view)

    built.play(150, choose)
    built.time_out() if seed % 2 else built.hand_to_bot(0).return_to_seat(0)
    before = None
    for commit in built.play(100, choose).commits:
        after = fold([commit], before)
        step = Step(Head(), commit, after, before)
        for viewer in (None, *range(after.state.seats)):
            if changes := step.changes_for(viewer):
                message = WatchGameResponse.FromString(step.message_for(viewer) + changes)
                yield view_of(before, viewer), message, view_of(after, viewer)
        before = after


@pytest.mark.parametrize("rules", RULES, ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_changes_give_the_servers_view(seed, rules):
    kinds = set()
    for view, message, expected in changes_in(seed, rules):
        apply_changes(view, message.update, message.changes)
        assert view == expected
        kinds |= {event.WhichOneof("kind") for event in message.update.events}
    assert kinds == {"drew", "took", "melded", "laid_off", "discarded", "turn_began"}


def test_of_a_rated_games_first_turns_only_the_last_needs_a_view():
    """After it, resigning no longer calls the game off."""
    built, needs_view = GameBuilder(4, 1, turn_seconds=30, origin=ORIGIN_MATCH, rated=True), []
    while built.game.attendance.yet_to_play:
        before = built.game
        step = Step(Head(), built.play(1).commits[-1], built.game, before)
        needs_view.append(not (changes := step.changes_for(0)))
        if changes:
            view, message = view_of(before, 0), WatchGameResponse.FromString(step.message_for(0) + changes)
            apply_changes(view, message.update, message.changes)
            assert view == view_of(built.game, 0)
    assert needs_view == [False] * (len(needs_view) - 1) + [True]


@pytest.mark.skipif(not shutil.which("node"), reason="no node on PATH")
@pytest.mark.slow
def test_the_page_applies_changes_in_the_same_way():
    cases = [
        [json.loads(to_json(message.DESCRIPTOR, message.SerializeToString())) for message in case]
        for seed, rules in enumerate(RULES)
        for case in changes_in(seed, rules)
    ]
    assert len(cases) > 1000
    program = (STATIC / "js/core/api/changes.js").read_text() + PAGE_CHECK
    subprocess.run(
        ["node", "--input-type=module", "-e", program], input=json.dumps(cases).encode(), check=True
    )


async def test_a_watch_sends_changes_only_to_those_who_prefer_them(replica, deal):
    stub, table = await replica(), await deal()
    seat = await table.turn()
    brief, whole = (table.watch(stub, seat, include_view=True, prefer_changes=it) for it in (True, False))
    for watch in (whole, brief):
        while not (message := await watch.read()).HasField("view"):
            pass
    view = message.view
    await table.move(stub, seat, "draw")
    message = await brief.read()
    assert not message.HasField("view")
    apply_changes(view, message.update, message.changes)
    assert view == (await whole.read()).view
    await table.act(stub, "Resign", seat)
    assert (await brief.read()).view == (await whole.read()).view != view
