"""Where links lead, what is said of one that is spent, and what they survive on their way."""

import json
from datetime import timedelta
from urllib.parse import quote

import pytest

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.lobby_pb2 import LinkState
from femhundre_client import Client, FemhundreError
from femhundre_client.terminal.session import Login, play
from femhundre_client.terminal.tokens import TokenFile
from femhundre_log.files.links import game_id_in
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


def as_pasted(link):
    endings = ("?utm_source=nyhetsbrev&x=a/b", ")", ").", "/", ",", "»", "_", ".Velkommen", " and more")
    escaped = (link.replace("#", "%23"), f"https://mail.example/?url={quote(link, safe='')}&data=0")
    return [*(link + ending for ending in endings), *escaped, f"Se her: <{link.upper()}>!"]


async def test_every_kind_of_link_works_as_a_mail_or_a_sentence_leaves_it(replica, store):
    visitor, page = await replica("lobby", access="members"), "https://kort.example/#"
    _, code = await operating.invite(store, uses=99)
    for link in as_pasted(f"{page}/invite/{code}"):
        player = (await visitor.CreatePlayer(name="Kari", invitation=link)).player
    for route in ("link/{}", "carry/{}/game/" + "a" * 32):
        for form in range(len(as_pasted(""))):
            _, code = await operating.issue_link(store, player.player_id, timedelta(hours=1))
            link = as_pasted(f"{page}/{route.format(code)}")[form]
            assert (await visitor.SignIn(link=link)).player == player
    for route in ("game", "watch", "replay", "review"):
        assert set(map(game_id_in, as_pasted(f"{page}/{route}/{'b' * 32}"))) == {"b" * 32}
    assert game_id_in(file := f"replay/{'b' * 32}.jsonl") == file


async def test_a_link_is_judged_without_being_used(replica, store):
    visitor = await replica("lobby", access="members")

    async def state(**link):
        answer = await visitor.CheckLink(**link)
        name = LinkState.Name(answer.state).removeprefix("LINK_STATE_")
        assert ("organiser" in answer.problem) == (name != "OPEN")
        return name

    _, code = await operating.invite(store)
    assert await state(invitation=code) == "OPEN"
    player_id = (await visitor.CreatePlayer(name="Kari", invitation=code)).player.player_id
    assert await state(invitation=code) == "USED_UP"
    assert await state(invitation=code[:-1]) == await state(link="") == "UNKNOWN"
    assert await state(invitation=(await operating.invite(store, lasts=timedelta()))[1]) == "EXPIRED"
    assert await state(link=(await operating.issue_link(store, player_id, timedelta()))[1]) == "EXPIRED"
    _, code = await operating.issue_link(store, player_id, timedelta(hours=1))
    assert await state(link=code) == "OPEN"
    await operating.set_role(store, player_id)
    admin = type(visitor)(visitor.channel, (await visitor.SignIn(link=code)).token, player_id)
    assert await state(link=code) == "UNKNOWN"

    own, granted = await admin.CreateOwnLink(), await admin.CreateSignInLink(player_id=player_id)
    invited = await admin.CreateInvitation()
    await operating.set_role(store, player_id, ROLE_MEMBER)
    assert await state(link=own.link.url) == "OPEN"
    assert await state(link=granted.link.url) == await state(invitation=invited.link.url) == "WITHDRAWN"


async def test_the_terminal_refuses_a_spent_invitation_before_it_asks_for_a_name(host, store, tmp_path):
    stack = await host("lobby", access="members")
    _, code = await operating.invite(store, lasts=timedelta())
    login = Login(TokenFile(tmp_path / "tokens.json", stack.target), None, None, code)
    async with Client(stack.target) as client:
        with pytest.raises(FemhundreError, match="expired: ask whoever sent it"):
            await play(client, login, None, None, screen=None)
