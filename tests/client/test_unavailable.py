"""The client retries whatever the server's own table of errors calls UNAVAILABLE."""

import pytest
from grpc import StatusCode

from femhundre_client import ErrorReason
from femhundre_services.runtime.errors import CODES, ApiError

UNAVAILABLE = [reason for reason, code in CODES.items() if code is StatusCode.UNAVAILABLE]


@pytest.mark.parametrize("reason", UNAVAILABLE, ids=ErrorReason.Name)
async def test_the_call_is_made_again(proxied, proxy, reason):
    proxy.spoil("ListSeasons", ApiError(reason, "not now"))
    assert [season async for season in proxied.seasons()] == []
    assert len(proxy.calls["ListSeasons"]) == 2
