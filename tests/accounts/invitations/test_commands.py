"""The organiser's commands for invitations and sign-in links, and what a backup keeps of them."""

import json

from femhundre.v1.account_pb2 import ROLE_ADMIN, Credentials
from tests.support import operating
from tests.support.archiving import wipe
from tests.support.callers import refused

URL = ("--url", "https://kort.example.org/")


async def test_an_invitation_is_made_listed_and_withdrawn(femhundre, replica):
    stranger = await replica("lobby", access="members")
    first, _, link, *qr_code = (await femhundre("invite", "--uses", 2, *URL)).stdout.splitlines()
    assert link.startswith("https://kort.example.org/#/invite/")
    assert "▄" in "".join(qr_code)
    await stranger.CreatePlayer(name="Kari", invitation=link)
    assert "open, used 1 of 2" in (await femhundre("invite", "--list")).stdout
    assert "withdrawn" in (await femhundre("invite", "--withdraw", first.split()[0])).stdout
    with refused("INVITATION_INVALID", "withdrawn"):
        await stranger.CreatePlayer(name="Ola", invitation=link)
    assert "no invitation" in (await femhundre("invite", "--withdraw", "nothing", status=1)).failure


async def test_a_backup_carries_accounts_devices_roles_bans_and_invitations(
    femhundre, replica, store, redis_url, tmp_path
):
    stranger = await replica("lobby", access="members")
    invitation, misused = [
        json.loads((await femhundre("invite", "--uses", 2, "--json", *URL)).stdout)["link"] for _ in range(2)
    ]
    made = [
        await stranger.CreatePlayer(name=name, invitation=link)
        for name, link in (("Kari", invitation), ("Ola", misused))
    ]
    kari, ola = (stranger.with_token(each.token) for each in made)
    await kari.SetPassword(user_name="kari.n", password="correct horse")
    phone = (await stranger.SignIn(device_token=kari.token, device_name="Phone")).token
    await kari.SignOutDevice(device_id=(await kari.GetAccount()).account.devices[0].device_id)
    await operating.set_role(store, made[0].player.player_id, ROLE_ADMIN)
    await femhundre("players", "ban", made[1].player.player_id)
    link = (await femhundre("players", "link", "KARI.N", *URL)).stdout.strip()

    await femhundre("export", "--all", "-o", backup := tmp_path / "backup.jsonl")
    for secret in (phone, "correct horse", link[-32:], invitation[-32:]):
        assert secret not in backup.read_text()
    assert "invitations 2" in (await femhundre("verify", backup)).stdout
    wipe(redis_url)
    await femhundre("import", backup)
    assert "Invitations: 0 loaded, 2 already there" in (await femhundre("import", backup)).stdout

    stranger = await replica("lobby", access="members")
    assert (await stranger.with_token(phone).GetAccount()).account.role == ROLE_ADMIN
    await stranger.SignIn(credentials=Credentials(user_name="kari.n", password="correct horse"))
    await stranger.SignIn(link=link)
    with refused("TOKEN_INVALID"):
        await kari.at(stranger).GetPlayer()
    with refused("PLAYER_BANNED"):
        await ola.at(stranger).GetPlayer()
    with refused("INVITATION_INVALID", "withdrawn"):
        await stranger.CreatePlayer(name="Ola again", invitation=misused)
    await stranger.CreatePlayer(name="Third", invitation=invitation)
    with refused("INVITATION_INVALID", "used up"):
        await stranger.CreatePlayer(name="Fourth", invitation=invitation)
