"""The server, the Python client and the page treat each error reason as the API reference says."""

import re

import pytest
from grpc import StatusCode

from femhundre_client import Client, ErrorReason, FemhundreError
from femhundre_services.gateway.server import serving
from femhundre_services.runtime.errors import ApiError
from tests.browser.site import HOSTNAME
from tests.client.proxy import proxying
from tests.client.seating import ROOT

REFERENCE = (ROOT / "docs/api/reference.md").read_text()
ROWS = re.findall(r"^\| `(\w+)` \|.*\| ([A-Z_]+) \| (Yes|No) \|$", REFERENCE, re.MULTILINE)
# A call that fails once gives its code and its reason, unless it is retried.
DOCUMENTED = {name: "retried" if retry == "Yes" else f"{code} {name}" for name, code, retry in ROWS}
LOST_CALLS = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.INTERNAL, StatusCode.UNKNOWN)

CALL = """async (asStream) => {
  const [{ call, connection, stream }, { follow }] = await Promise.all(
    ["connect", "follow"].map((name) => pageModule(`core/api/${name}`)));
  connection.onTokenRefused = () => false;
  const read = (signal) => stream("Lobby/ListTables", {}, signal).next();
  const made = asStream ? follow(new AbortController().signal, read) : call("Lobby/ListTables", {});
  return made.then(() => "retried", ({ code, reason }) => `${code.toUpperCase()} ${reason}`);
}"""


@pytest.fixture
async def proxy(site):
    async with proxying(site.target) as proxy:
        yield proxy


async def check_against_the_reference(proxy, list_tables):
    outcomes = {}
    for name, reason in ErrorReason.items()[1:]:
        proxy.spoil("ListTables", ApiError(reason, "spoiled"), after=None)
        outcomes[name] = await list_tables()
    assert outcomes == DOCUMENTED
    for code in LOST_CALLS:
        proxy.spoil("ListTables", code, after=None)
        assert await list_tables() == "retried", code


@pytest.fixture
async def page(visit, site, proxy):
    """A browser whose gateway calls through the proxy. It shows the rules, which make no calls."""
    async with serving(site.settings.model_copy(update={"web_port": 0}), proxy.address) as port:
        yield await visit(f"http://{HOSTNAME}:{port}/#/rules")


async def test_the_python_client_retries_what_the_reference_says(proxy):
    async def list_tables():
        try:
            assert [table async for table in client.tables.list()] == []
        except FemhundreError as error:
            return f"{error.code.name} {ErrorReason.Name(error.reason)}"
        return "retried"

    async with Client(proxy.address) as client:
        await check_against_the_reference(proxy, list_tables)


@pytest.mark.slow
@pytest.mark.parametrize("way", ["call", "call over HTTP", "stream"])
async def test_the_page_retries_what_the_reference_says(page, proxy, way):
    if way == "call over HTTP":
        await page.route_web_socket("**/socket*", lambda socket: socket.close())
        await page.reload()
    await check_against_the_reference(proxy, lambda: page.evaluate(CALL, way == "stream"))


@pytest.mark.slow
async def test_the_page_tells_of_a_long_delay_instead_of_waiting(page, proxy):
    proxy.spoil("ListTables", ApiError(ErrorReason.RATE_LIMITED, "later", retry_after=60), after=None)
    assert await page.evaluate(CALL, False) == "RESOURCE_EXHAUSTED RATE_LIMITED"
