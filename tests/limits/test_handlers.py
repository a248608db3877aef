"""A service starts only if its handlers match its RPCs."""

import pytest

from femhundre.v1 import scoring_pb2 as api
from femhundre_services.features import FEATURES
from femhundre_services.operations.hosting import services
from femhundre_services.runtime.feature import Feature
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.handlers import rpc
from femhundre_services.scoring.sheets.feature import Scoreboards

ASKED, ANSWERED = api.GetScoreboardRequest, api.GetScoreboardResponse


@pytest.mark.parametrize(
    ("asked", "kind_of_call", "answered"),
    [(ASKED, Call, api.Scoreboard), (api.Scoreboard, Call, ANSWERED), (ASKED, Call[ANSWERED], None)],
    ids=["another response", "another request", "a stream"],
)
def test_a_handler_must_have_the_types_of_its_rpc(asked, kind_of_call, answered):
    async def get_scoreboard(self, request: asked, call: kind_of_call) -> answered: ...

    with pytest.raises(TypeError, match=r"does not have the types of GetScoreboard$"):
        rpc(Access.SPECTATOR)(get_scoreboard)


class Rival(Feature):
    @rpc(Access.SPECTATOR)
    async def get_scoreboard(self, request: ASKED, call: Call) -> ANSWERED: ...


@pytest.mark.parametrize(
    "features",
    [[each for each in FEATURES if each is not Scoreboards], [*FEATURES, Rival]],
    ids=["none", "two"],
)
async def test_a_service_does_not_start_unless_each_rpc_has_one_handler(host, monkeypatch, features):
    monkeypatch.setattr(services, "FEATURES", features)
    with pytest.raises(TypeError, match=r"need exactly one handler: .*GetScoreboard\b"):
        await host("scoring")
