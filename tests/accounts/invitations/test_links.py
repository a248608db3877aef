"""Where the links that the commands print lead."""

import json

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_client import Client
from femhundre_services.operations.hosting.stack import whole_stack
from tests.support import operating
from tests.support.games import add_player


async def test_links_lead_to_the_page_that_up_serves(femhundre, settings, store):
    kari, token = await add_player(store, "Kari")
    await operating.set_role(store, kari.player_id, ROLE_ADMIN)
    async with whole_stack(settings(), lan=True) as stack, Client(stack.target) as client:
        invitation = await client.sign_in(token).admin.invite()
        link = json.loads((await femhundre("players", "link", "Kari", "--json")).stdout)["link"]
    assert stack.public_url == f"http://127.0.0.1:{stack.web_port}"
    assert invitation.link.url.startswith(f"{stack.public_url}/#/invite/")
    assert link.startswith(f"{stack.public_url}/#/link/")
