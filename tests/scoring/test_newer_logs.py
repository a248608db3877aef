"""A log that a newer program wrote is refused, and not scored under today's rules."""

import grpc
import pytest

from femhundre.v1.scoring_pb2 import GetScoreboardRequest
from femhundre.v1.scoring_pb2_grpc import ScoringServiceStub
from femhundre_services.store.shared.games import Append, GameLogs, Head
from tests.support.games import played, setup_of
from tests.support.operating import check

UNKNOWN_FIELD = b"\xf8\x07\x01"  # number 127, with the value 1
NEWER = {
    "version 99 of the rules": lambda started, _: setattr(started, "rules_version", 99),
    "a house rule": lambda started, _: started.setup.rules.MergeFromString(UNKNOWN_FIELD),
    "is of a kind": lambda _, last: last.ParseFromString(UNKNOWN_FIELD),
}


@pytest.mark.parametrize("cause", NEWER)
async def test_a_newer_programs_game_is_refused_with_the_cause(store, host, cause):
    commits = played(setup := setup_of(), moves=2)
    NEWER[cause](commits[0].events[0].game_started, commits[-1].events[-1])
    await GameLogs(store).append(Append(setup.game_id, Head(), commits, milestone=True))
    async with grpc.aio.insecure_channel((await host("scoring")).target) as channel:
        with pytest.raises(grpc.aio.AioRpcError, match=f"{cause}.*upgrade femhundre"):
            await ScoringServiceStub(channel).GetScoreboard(GetScoreboardRequest(game_id=setup.game_id))
    (problem,) = (await check(store)).unreadable.first
    assert cause in problem.cause
