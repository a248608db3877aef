"""The samples' club: what is stored beside games and players' names."""

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre_engine import Rules
from femhundre_log.files.writing import as_json
from tests.formats.answers import as_known_then
from tests.log.service import play_a_little
from tests.support import operating
from tests.support.waiting import eventually

_SIGN_IN = "åse", "a password for these samples only"


async def found_club(server, store, organiser):
    """Gives the id of a game that ended with a claim, against a player who has since been erased."""
    await operating.set_role(store, (await organiser.player()).player_id, ROLE_ADMIN)
    await organiser.set_password(*_SIGN_IN)
    admin = organiser.admin
    await admin.create_season("Alltid", "2020-01-01", "2199-12-31", private_tables=True, real_cards=True)
    invited = await admin.invite(uses=3)
    leaver = await server.sign_up("Glemt", invitation=invited.link.url)
    await admin.withdraw_invitation(invited.invitation.invitation_id)
    await admin.ban((await (await server.sign_up("Robot", bot=True)).player()).player_id, "For rask")
    await server.sign_in_with_link((await organiser.own_link()).url, device_name="Nettbrett")
    await organiser.own_link()
    await admin.sign_in_link((await organiser.player()).player_id)

    table = await organiser.tables.create(seats=2, rules=Rules(meld_from_pile=True), private=True)
    await leaver.tables.join(code=table.code)
    game = await organiser.tables.start(table.table_id)
    await play_a_little(game.id, [organiser, leaver], 6)
    await leaver.game(game.id).resign()
    await game.claim_win()
    leaver_id = (await leaver.player()).player_id

    async def is_erased():
        return (await admin.erase(leaver_id)).finished

    await eventually(is_erased, 60)
    return game.id


async def club_shown(server, token):
    admin = server.sign_in(token).admin
    seasons = [season async for season in server.seasons()]
    lists = {
        "members": admin.members(),
        "invitations": admin.invitations(),
        "audit": admin.audit_log(),
        "standings": server.season_standings(seasons[0].season_id),
    }
    answers = {name: [as_json(item) async for item in items] for name, items in lists.items()}
    devices = (await server.sign_in(token).account()).devices
    limits = [device.limited for device in devices]
    return answers | {"seasons": list(map(as_json, seasons)), "limited": limits}


async def check_club(server, then):
    assert all(then["shown"].values())
    assert as_known_then(await club_shown(server, then["token"]), then["shown"]) == then["shown"]
    assert (await (await server.sign_in_with_password(*_SIGN_IN)).player()).name == "Åse"
