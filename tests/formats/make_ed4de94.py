"""Writes the samples of ed4de94: `python -m tests.formats.make_ed4de94 REDIS_SERVER NEW_FOLDER`.

It runs itself again under the released program, which stores a club with every kind of record and gives every
expected answer. It needs libfaketime. Name a Redis 7.0, so that every supported Redis can open the folder.
"""

import asyncio
import json
import os
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER
from femhundre.v1.audit_pb2 import ACT_RENAME, AuditEntry
from tests.formats.answers import CENTURY, TIMELESS, as_json, club_answers, femhundre, table_answers
from tests.formats.scenes import DAY, HOUSE_RULES, RATED_CLOCK, SHORT
from tests.formats.stage import FIRST_DAY, Stage, compact_journal, main, released, save
from tests.support.damage import damage_entry, with_bad_bytes
from tests.support.waiting import eventually
from tests.support.wall_clock import WallClock

_LASTING = {"days": CENTURY // DAY}
_RATED_ELSEWHERE = Path(__file__).parent / "release-55addbf/games/ended-rated-all-resigned.jsonl.gz"
_PASSWORD = "a password for these samples only"


class Club(Stage):
    """`known` gathers what the tests need. `tokens` has the members whose every answer is compared."""

    def __init__(self, url, data):
        self.archive = data / "archive.sqlite"
        super().__init__(
            redis=url,
            archive=f"sqlite:///{self.archive}",
            archive_after=CENTURY,
            access="members",
            public_url="https://kort.example.org",
            away_after=CENTURY,
            match_turn_seconds=RATED_CLOCK,
            shortest_turn_seconds=1,
            **TIMELESS,
        )
        self.known = {"tokens": self.tokens, "others": {}, "ids": {}, "invitations": {}, "links": {}}
        # So that a link and an invitation still work whenever the tests are run.
        limits = released("operations.admin.club")
        limits._MOST_HOURS, limits._MOST_DAYS = CENTURY // 3600, CENTURY // DAY

    @property
    def admin(self):
        return self.player("Åse").admin

    @property
    def operator(self):
        """It serves one request. The commands would refuse an invitation or a link that lasts."""
        actor = released("store.audit_log").Actor()
        return released("operations.admin.club").Club(self.stack.process.store, self.settings, actor)

    def id(self, name):
        return self.known["ids"][name]

    def store(self):
        return released("store.opening").open_store(self.settings.redis, archive=self.settings.archive)

    async def command(self, *arguments):
        return await femhundre(*arguments, "--redis", self.settings.redis, "--archive", self.settings.archive)

    async def invite(self, title, by, **options):
        made = await by.invite(**_LASTING | options)
        self.known["invitations"][title] = {"id": made.invitation.invitation_id, "link": made.link.url}

    async def link(self, title, name, by, hours=CENTURY // 3600):
        self.known["links"][title] = (await by.sign_in_link(self.id(name), hours=hours)).url
        return self.known["links"][title]

    async def join(self, name, invitation="operator's", compared=True, **options):
        link = self.known["invitations"][invitation]["link"]
        player = await self.server.sign_up(name, invitation=link, **options)
        (self.tokens if compared else self.known["others"])[name] = player.token
        self.known["ids"][name] = (await player.player()).player_id
        return player


async def _members(club, clock):
    await club.invite("operator's", club.operator, uses=100)
    for name in ("Åse", "Bo", "Cato", "Dag", "Gjest"):
        await club.join(name, device_name=f"{name}s telefon")
    await club.invite("let in one whose ban was lifted", club.operator, uses=2)
    await club.join("Eli", "let in one whose ban was lifted")
    await club.operator.set_role(club.id("Åse"), ROLE_ADMIN)
    await club.aclose()  # A replica learns of a role a moment later, and a new one knows at once.
    await club.serve()
    await club.invite("expired", club.admin, days=1)
    await club.link("expired", "Gjest", club.admin, hours=1)
    clock.set(clock.seconds + 2 * DAY)
    await eventually(released("store.clock").stepped_at)

    await club.player("Åse").set_password("Åse", _PASSWORD)
    await club.player("Bo").set_password("bo.before", "an earlier password")
    await club.player("Bo").set_password("bo@example.org", _PASSWORD, current_password="an earlier password")
    club.known["password"] = _PASSWORD
    for device in ("second device", "signed out"):
        signed_in = await club.server.sign_in_with_password("Åse", _PASSWORD, device_name=device)
        club.known["others"][device] = signed_in.token
    await signed_in.sign_out_device((await signed_in.account()).devices[-1].device_id)
    by_link = await club.server.sign_in_with_link(await club.link("used", "Bo", club.admin))
    club.known["others"]["came by link"] = by_link.token
    await club.link("replaced", "Cato", club.admin)
    await club.link("admin's", "Cato", club.admin)

    club.known["others"]["replaced"] = club.tokens["Dag"]
    club.tokens["Dag"] = json.loads(await club.command("players", "token", "Dag", "--json"))["token"]
    await club.link("operator's", "Dag", club.operator)
    await club.player("Dag").rename("Dagny")
    await club.admin.rename(club.id("Eli"), "Elin")
    await club.admin.ban(club.id("Eli"))
    await club.admin.lift_ban(club.id("Eli"))
    await club.join("Robot", bot=True)
    await club.admin.set_bot_mark(club.id("Gjest"), True)
    await club.admin.set_bot_mark(club.id("Gjest"), False)

    await club.admin.set_role(club.id("Eli"), ROLE_ADMIN)
    await club.invite("former admin's", club.player("Eli").admin)
    await club.link("former admin's", "Robot", club.player("Eli").admin)
    await club.admin.set_role(club.id("Eli"), ROLE_MEMBER)


async def _invitations(club):
    uses = {"unused": 1, "partly used": 3, "used up": 1, "withdrawn": 2, "let in a banned player": 2}
    for title, count in uses.items():
        await club.invite(title, club.admin, uses=count)
    await club.join("Glemt", "partly used")
    await (await club.join("Borte", "used up", compared=False)).set_password("borte", _PASSWORD)
    await club.join("Juks", "let in a banned player", compared=False)
    await club.admin.ban(club.id("Juks"), "For rask")
    await club.admin.withdraw_invitation(club.known["invitations"]["withdrawn"]["id"])


async def _seasons(club):
    await club.admin.create_season("Alltid", "2020-01-01", "2199-12-31", private_tables=True)
    ended = await club.admin.create_season("Vinter", "2023-12-01", "2023-12-31", time_zone="Asia/Tokyo")
    await club.admin.update_season(ended.season_id, name="Vår 2024", last_day="2024-05-31")
    await club.admin.create_season("Tom", "2021-01-01", "2021-12-31")
    deleted = await club.admin.create_season("Slettet", "2024-01-01", "2024-12-31")
    await club.admin.delete_season(deleted.season_id)
    club.known["deleted season"] = deleted.season_id


async def _claimed(club, title, winner, leaver, **options):
    scene = await club.start(title, winner, leaver, **options)
    for _ in range(4):
        await scene.turn()
    await scene[leaver].resign()
    await scene[winner].claim_win()
    return scene


async def _rated(club, title, winner, leaver):
    scene = await club.match(title, winner, leaver)
    for _ in range(4):
        await scene.turn()
    await scene[leaver].resign()


async def _archived_games(club):
    await _rated(club, "ended-archived-rated", "Åse", "Bo")
    scene = await club.start("ended-archived-reviewed", "Bo", "Cato", bots=["sharp"], rules=SHORT)
    await scene.finish()
    club.known["review"] = as_json(await scene["Bo"].review())
    scene = await _claimed(club, "ended-archived-private-against-an-erased", "Cato", "Glemt", private=True)
    scene.names = ["Cato"]
    await _claimed(club, "damaged in the archive", "Dag", "Eli")
    await _caught_up(club)
    await club.command("archive")

    async def is_erased():
        return (await club.admin.erase(club.id("Glemt"))).finished

    async def is_gone():
        leaver = club.server.sign_in(club.known["others"]["Borte"])
        return await leaver.erase_account(club.id("Borte"), current_password=_PASSWORD)

    club.known["others"]["Glemt"] = club.tokens.pop("Glemt")
    await eventually(is_erased, 60)
    await eventually(is_gone, 60)


async def _games_in_redis(club):
    await _rated(club, "ended-rated", "Cato", "Åse")
    await (await club.match("ended-called-off", "Dag", "Eli"))["Eli"].resign()
    await club.command("import", _RATED_ELSEWHERE)  # on its own, which marks it as unrated
    await _claimed(club, "ended-private", "Åse", "Dag", private=True)
    await _claimed(club, "ended-against-a-program", "Eli", "Robot")
    scene = await club.start("ended-private-practice", "Dag", bots=["easy"], practice_seed="prøve")
    await scene["Dag"].resign()
    await club.admin.abandon((await club.start("ended-by-an-admin", "Bo", "Eli")).id)

    scene = await club.start("live-house-rules", "Bo", "Cato", rules=HOUSE_RULES)
    await scene.turn_to("Cato")
    await club.keep_request(scene, "Cato", "draw")
    scene = await club.start("live-private-handed-over", "Åse", "Dag", private=True)
    await scene.hand_over("Dag")
    await scene.turn()
    scene = await club.start("live-paused-by-hand-over", "Eli", bots=["steady"])
    await scene.hand_over("Eli")
    await (await club.match("live-rated", "Bo", "Dag")).turn()
    await (await club.start("damaged in play", "Åse", "Eli")).turn()


async def _damage(club):
    """With no service running: two games and a result are set aside, and an act is cut short."""
    live, archived = (club.scenes.pop(f"damaged in {place}").id for place in ("play", "the archive"))
    club.known["set aside"] = [live, archived]
    with closing(sqlite3.connect(club.archive)) as archive, archive:
        (log,) = archive.execute("SELECT commits FROM logs WHERE game_id = ?", [archived]).fetchone()
        archive.execute("UPDATE logs SET commits = ? WHERE game_id = ?", [with_bad_bytes(log), archived])
    async with club.store() as store:
        await damage_entry(store, released("store.redis.keys").stream_key(live, store.partitions), 1)
        await damage_entry(store, released("store.results").RESULTS_KEY, 1)

        async def cut_short():
            raise TimeoutError

        audit, entry = released("store.audit_log"), AuditEntry(act=ACT_RENAME, player_id=club.id("Bo"))
        with suppress(TimeoutError):
            await audit.AuditLog(store).record(audit.Actor(club.id("Åse")), entry, cut_short)
    for game_id in (live, archived):
        await club.command("set-aside", game_id)
    await club.command("set-aside", "--result", 2)


async def _tables(club):
    bo, cato, dag, eli = map(club.player, ("Bo", "Cato", "Dag", "Eli"))
    private = await bo.tables.create(
        seats=4, bots=["sharp"], rules=HOUSE_RULES, turn_seconds=45, private=True
    )
    await cato.tables.join(code=private.code)
    public = await dag.tables.create(seats=3)
    await eli.tables.join(public.table_id)
    await dag.tables.clear_seat(public.table_id, 1)
    await cato.tables.create(seats=2)
    closed = await eli.tables.create(seats=2)
    await eli.tables.leave(closed.table_id)
    await club.scenes["ended-private"]["Dag"].rematch()
    club.known["table code"], club.known["table with a removed player"] = private.code, public.table_id
    club.known["closed table"] = closed.table_id


async def _work_under_way(club):
    """With only the lobby running: a ticket, a table's new game and an erasure are left waiting."""
    waiting = asyncio.Event()
    queued = asyncio.create_task(club.player("Eli").find_match(sizes=[2], on_waiting=lambda _: waiting.set()))
    await waiting.wait()
    host = club.server.sign_in(club.known["others"]["Sen"])
    table = await host.tables.create(seats=2, bots=["easy"], private=True)
    started = asyncio.create_task(host.tables.start(table.table_id))

    async def is_starting():
        return (await host.tables.get(table.table_id)).state != table.state

    await eventually(is_starting)
    club.known["starting table"] = table.table_id
    queued.cancel()
    started.cancel()
    await club.aclose()
    async with club.store() as store:
        await released("store.erasure.progress").Erasures(store).reopen([club.id("Borte")])


async def _caught_up(club):
    ended = {scene.id for title, scene in club.scenes.items() if title.startswith("ended")}

    async def is_counted():
        listed = {game.setup.game_id async for game in club.player("Åse").games()}
        return ended <= listed and not await released("scoring.projector").projection_lag(
            club.stack.process.store
        )

    await eventually(is_counted)


async def _record(url, data, clock, backup):
    async with Club(url, data) as club:
        await club.serve()
        await _members(club, clock)
        await club.join("Sen", compared=False)
        for part in (_invitations, _seasons, _archived_games, _games_in_redis, _caught_up):
            await part(club)
        await club.aclose()
        await _damage(club)
        await club.serve()
        await _tables(club)
        known = club.known | {"games": await club.games(), "request": club.request}
        await _caught_up(club)
        known["answers"] = await club_answers(club.server, known)
        known["tables"] = await table_answers(club.server, known)
        await club.command("export", "--all", "--output", backup)
        await club.aclose()
        await club.serve(["lobby"])
        await _work_under_way(club)
    await compact_journal(url, archive=club.settings.archive)
    return club.known | known


async def _restored(url, data, known, backup):
    """A backup has no game that was set aside, so the answers after a restore are recorded too."""
    async with Club(url, data) as club:
        await club.command("import", backup)
        await club.serve()
        club.tokens |= known["tokens"]
        await _caught_up(club)
        return await club_answers(club.server, known)


def record(samples):
    samples.mkdir()
    backup, local_redis = samples / "backup.jsonl.gz", released("operations.local.data_folder").local_redis
    with tempfile.TemporaryDirectory() as folder:
        data, second = Path(folder, "data"), Path(folder, "restored")
        clock = WallClock(Path(folder), int(FIRST_DAY.timestamp() - time.time()))
        os.environ.update(clock.environment)  # for Redis, by whose clock the services go
        with local_redis(data) as url:
            known = asyncio.run(_record(url, data, clock, backup))
        with local_redis(second) as url:
            known["restored"] = asyncio.run(_restored(url, second, known, backup))
        save(samples, data, known)
        with closing(sqlite3.connect(data / "archive.sqlite")) as archive:
            archive.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        (samples / "data/archive.sqlite").write_bytes((data / "archive.sqlite").read_bytes())


if __name__ == "__main__":
    main("ed4de94", __doc__)
