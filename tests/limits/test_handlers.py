"""A service starts only if its handlers match its RPCs."""

import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

from femhundre.v1 import scoring_pb2 as api
from femhundre_services.operations.hosting.services import hosting
from femhundre_services.runtime.serving.access import Access
from femhundre_services.runtime.serving.handlers import Rpc
from femhundre_services.scoring import service

MISSING = "no handler of the right types for GetScoreboard$"
RIGHT = Rpc(api.GetScoreboardRequest, api.GetScoreboardResponse, Access.SPECTATOR)


@pytest.mark.parametrize(
    ("first", "problem"),
    [
        ([], MISSING),
        ([Rpc(api.GetScoreboardRequest, api.Scoreboard, Access.SPECTATOR).unary(None)], MISSING),
        ([Rpc(api.Scoreboard, api.GetScoreboardResponse, Access.SPECTATOR).unary(None)], MISSING),
        ([RIGHT.stream(None)], MISSING),
        ([RIGHT.unary(None), RIGHT.unary(None)], r"has \d+ RPCs but \d+ handlers"),
    ],
)
async def test_a_service_with_a_wrong_table_does_not_start(settings, monkeypatch, first, problem):
    running = service.running

    @asynccontextmanager
    async def with_another_first(process):
        async with running(process) as handlers:
            yield [*first, *handlers[1:]]

    monkeypatch.setattr(service, "running", with_another_first)
    with pytest.raises(TypeError, match=problem):
        async with hosting(settings(), ["scoring"]):
            pass


def test_no_service_is_loaded_before_it_is_hosted():
    program = "import sys, femhundre_services.operations.hosting.services; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "femhundre_services.runtime.serving.server" in loaded
    assert not {f"femhundre_services.{name}" for name in ("game", "scoring", "lobby")} & set(loaded)
