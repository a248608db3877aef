"""What an admin or an operator may do. The page, the API and the command line all end here.

`Club` has the methods of the client's `Admin`, so a command works on a store and on a server alike.
"""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from datetime import date, timedelta

from femhundre.v1 import admin_pb2 as pb
from femhundre.v1.account_pb2 import ROLE_ADMIN, ROLE_MEMBER, Role
from femhundre.v1.audit_pb2 import Act, AuditEntry
from femhundre.v1.erasure_pb2 import Erasure
from femhundre.v1.errors_pb2 import (
    FIELD_BAD_CHARACTER,
    FIELD_MALFORMED,
    FIELD_NOT_ALLOWED,
    FIELD_REQUIRED,
    ErrorReason,
)
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre.v1.season_pb2 import Season
from femhundre_engine import GameEnd
from femhundre_log.table.game import fold
from femhundre_services.accounts.erasure.download import download
from femhundre_services.accounts.erasure.progress import Erasures
from femhundre_services.accounts.invitations.records import Invitation, Invitations, invitation_id_of
from femhundre_services.accounts.links import page_address, secret_link
from femhundre_services.accounts.members.listing import find_members, shown_member
from femhundre_services.accounts.players.requests import checked_length, checked_name
from femhundre_services.game.outside import abandon_game
from femhundre_services.operations.admin import unseating
from femhundre_services.runtime.errors import (
    ApiError,
    game_not_found,
    invalid,
    out_of_range,
    season_not_found,
    too_long,
)
from femhundre_services.runtime.serving.fields import checked_id
from femhundre_services.runtime.settings import Settings
from femhundre_services.scoring.seasons import defining as seasons
from femhundre_services.scoring.seasons.calls import season_by_id
from femhundre_services.scoring.seasons.records import Seasons
from femhundre_services.store import accounts
from femhundre_services.store.redis.connection import Store
from femhundre_services.store.replicas import raise_format
from femhundre_services.store.shared.audit_log import Actor, AuditLog, RequestIdReused
from femhundre_services.store.shared.games import GameLogs
from femhundre_services.store.shared.players import PlayerLog

_LONGEST_REASON = 200
_MOST_HOURS, _MOST_DAYS, _MOST_USES = 720, 3650, 100_000


def shown_invitation(invitation: Invitation) -> pb.Invitation:
    record = invitation.record
    return pb.Invitation(
        invitation_id=record.invitation_id,
        state=pb.InvitationState.Value(f"INVITATION_STATE_{invitation.status.upper().replace(' ', '_')}"),
        uses=record.uses,
        used=invitation.used,
        time=record.time,
        expires=record.expires,
    )


def _within(field: str, value: int, most: int, default: int) -> int:
    if value > most:
        raise out_of_range(field, 1, most)
    return value or default


def _checked_reason(text: str) -> str:
    reason = " ".join(checked_length(text, "reason", _LONGEST_REASON).split())
    if len(reason) > _LONGEST_REASON:
        raise too_long("reason", _LONGEST_REASON)
    if not reason.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise invalid("reason", FIELD_BAD_CHARACTER, "a reason may not hold control characters")
    return reason


class Club:
    """Serves one request of one actor. A refusal is raised as ApiError."""

    def __init__(
        self,
        store: Store,
        settings: Settings,
        actor: Actor,
        on_change: Callable[[PlayerRecord], None] = lambda record: None,
    ) -> None:
        """`on_change` lets this replica act on a ban or a role at once. The others read it in the log."""
        self._on_change = on_change
        self.store = store
        self.settings = settings
        self.actor = actor

    async def members(
        self, query: str = "", *, admins: bool = False, banned: bool = False
    ) -> AsyncGenerator[pb.Member, None]:
        for _, member in await find_members(self.store, query, admins=admins, banned=banned):
            yield member

    async def rename(self, player_id: str, name: str) -> pb.Member:
        name = checked_name(name)
        what = AuditEntry(act=Act.ACT_RENAME, player_id=player_id)
        return await self._change(
            what, lambda: accounts.rename(self.store, player_id, name, by=self.actor.player_id)
        )

    async def set_role(self, player_id: str, role: Role.ValueType) -> pb.Member:
        if role not in (ROLE_MEMBER, ROLE_ADMIN):
            raise invalid("role", FIELD_MALFORMED if role else FIELD_REQUIRED, "role must be member or admin")
        if role != ROLE_ADMIN:
            self._check_not_self(player_id, "You cannot take away your own role: ask another admin")
        what = AuditEntry(act=Act.ACT_SET_ROLE, player_id=player_id, role=role)
        by = self.actor.player_id
        return await self._change(what, lambda: accounts.set_role(self.store, player_id, role, by=by))

    async def ban(self, player_id: str, reason: str = "") -> pb.Member:
        reason = _checked_reason(reason)
        self._check_not_self(player_id, "You cannot ban yourself")

        async def ban() -> PlayerRecord:
            record = await accounts.ban(self.store, player_id, reason, by=self.actor.player_id)
            self._on_change(record)
            await unseating.leave_lobby(self.store, self.settings, player_id)
            await unseating.hand_seats_over(self.store, self.settings, player_id)
            return record

        what = AuditEntry(act=Act.ACT_BAN, player_id=checked_id(player_id, "player_id"))
        if invitation := await accounts.open_invitation_of(self.store, player_id):
            what.invitation_id = invitation.record.invitation_id
        return await self._change(what, ban)

    async def lift_ban(self, player_id: str) -> pb.Member:
        what = AuditEntry(act=Act.ACT_LIFT_BAN, player_id=player_id)
        return await self._change(
            what, lambda: accounts.lift_ban(self.store, player_id, by=self.actor.player_id)
        )

    async def set_bot_mark(self, player_id: str, is_bot: bool) -> pb.Member:
        what = AuditEntry(act=Act.ACT_MARK_BOT if is_bot else Act.ACT_UNMARK_BOT, player_id=player_id)
        return await self._change(
            what, lambda: accounts.set_bot(self.store, player_id, is_bot, by=self.actor.player_id)
        )

    async def erase(self, player_id: str) -> Erasure:
        self._check_not_self(player_id, "To erase yourself, use your Profile or `femhundre account erase`")
        if not (await self._player(player_id, or_erased=True)).account.erased:

            async def erase() -> bool:
                await accounts.erase(self.store, player_id, by=self.actor.player_id)
                return True

            await self.record(AuditEntry(act=Act.ACT_ERASE, player_id=player_id), erase)
        return await Erasures(self.store).of(player_id)

    async def download(self, player_id: str) -> str:
        return "".join([text async for text in self.download_in_pieces(player_id)])

    async def download_in_pieces(self, player_id: str) -> AsyncGenerator[str, None]:
        await self._player(player_id, or_erased=True)
        async for text in download(self.store, self.settings, player_id):
            yield text

    async def issue_token(self, player_id: str) -> str:
        """For operators only. Every device is signed out."""
        token = ""

        async def issue() -> PlayerRecord:
            nonlocal token
            record, token = await accounts.issue_token(self.store, player_id)
            return record

        await self._change(AuditEntry(act=Act.ACT_ISSUE_TOKEN, player_id=player_id), issue)
        return token

    async def sign_in_link(self, player_id: str, *, hours: int = 0, page_url: str = "") -> pb.SecretLink:
        lasts = timedelta(hours=_within("hours", hours, _MOST_HOURS, 24))
        page, secret = await page_address(page_url, self.store, self.settings), self.actor.derive("link")

        async def issue() -> PlayerRecord:
            await self._check_not_opponents(player_id)
            record, _ = await accounts.issue_link(
                self.store, player_id, lasts, secret, by=self.actor.player_id
            )
            return record

        await self._change(AuditEntry(act=Act.ACT_CREATE_LINK, player_id=player_id), issue)
        record, code = await self._player(player_id), accounts.link_code(player_id, secret)
        if not accounts.opens(code, record.account.link):
            raise ApiError(ErrorReason.LINK_INVALID, "That link has been used or replaced: make another")
        return secret_link(f"{page}/link/{code}", record.account.link.expires)

    async def invite(
        self, *, uses: int = 0, days: int = 0, page_url: str = ""
    ) -> pb.CreateInvitationResponse:
        uses = _within("uses", uses, _MOST_USES, 1)
        lasts = timedelta(days=_within("days", days, _MOST_DAYS, 7))
        page, code = await page_address(page_url, self.store, self.settings), self.actor.derive("invitation")

        async def create() -> bool:
            issuer = await accounts.issuer(self.store, self.actor.player_id)
            await Invitations(self.store).create(uses, lasts, code, issuer)
            return True

        what = AuditEntry(act=Act.ACT_CREATE_INVITATION, invitation_id=invitation_id_of(code))
        await self.record(what, create)
        made = shown_invitation(await self._invitation(what.invitation_id))
        return pb.CreateInvitationResponse(
            invitation=made, link=secret_link(f"{page}/invite/{code}", made.expires)
        )

    async def invitations(self) -> AsyncGenerator[pb.Invitation, None]:
        for invitation in reversed(await Invitations(self.store).all()):
            yield shown_invitation(invitation)

    async def withdraw_invitation(self, invitation_id: str) -> pb.Invitation:
        before = await self._invitation(invitation_id)

        async def withdraw() -> bool:
            await Invitations(self.store).withdraw(invitation_id)
            return not before.record.withdrawn

        await self.record(AuditEntry(act=Act.ACT_WITHDRAW_INVITATION, invitation_id=invitation_id), withdraw)
        return shown_invitation(await self._invitation(invitation_id))

    async def create_season(
        self,
        name: str,
        first_day: date | str,
        last_day: date | str,
        *,
        time_zone: str = "",
        private_tables: bool = False,
    ) -> Season:
        season = Season(
            season_id=self.actor.derive("season"),
            name=name,
            first_day=str(first_day),
            last_day=str(last_day),
            time_zone=time_zone,
            private_tables=private_tables,
        )
        what = AuditEntry(act=Act.ACT_CREATE_SEASON, season_id=season.season_id)
        await self.record(what, lambda: seasons.create_season(self.store, season))
        return await season_by_id(self.store, season.season_id)

    async def update_season(self, season_id: str, **changes: date | str | bool | None) -> Season:
        what = AuditEntry(act=Act.ACT_UPDATE_SEASON, season_id=checked_id(season_id, "season_id"))
        await self.record(what, lambda: seasons.update_season(self.store, season_id, changes))
        return await season_by_id(self.store, season_id)

    async def delete_season(self, season_id: str) -> None:
        what = AuditEntry(act=Act.ACT_DELETE_SEASON, season_id=checked_id(season_id, "season_id"))
        if not await self.record(what, lambda: seasons.delete_season(self.store, season_id)):
            raise season_not_found()

    async def abandon(self, game_id: str) -> int:
        logs = GameLogs(self.store)
        if not await logs.exists(checked_id(game_id, "game_id")):
            raise game_not_found()
        over = ApiError(ErrorReason.GAME_OVER, f"game {game_id} has already ended")

        async def abandon() -> bool:
            if await abandon_game(self.store, game_id, self.settings):
                return True
            # An earlier attempt at this request may be what ended it.
            ended = fold(await logs.read(game_id)).state.ended
            if ended and ended.reason is GameEnd.OPERATOR:
                return False
            raise over

        if not await self.record(AuditEntry(act=Act.ACT_ABANDON_GAME, game_id=game_id), abandon):
            raise over
        return (await logs.read(game_id))[-1].version

    async def audit_log(self) -> AsyncGenerator[pb.NamedAuditEntry, None]:
        async for entry in AuditLog(self.store).entries():
            yield (await self.named([entry]))[0]

    async def named(self, entries: Sequence[AuditEntry]) -> list[pb.NamedAuditEntry]:
        ids = list({player_id for entry in entries for player_id in (entry.actor_id, entry.player_id)})
        names = {
            record.player_id: record.name for record in await PlayerLog(self.store).by_ids(ids) if record
        }
        is_about_seasons = any(entry.season_id for entry in entries)
        defined = await Seasons(self.store).all() if is_about_seasons else []
        season_names = {season.season_id: season.name for season in defined}
        return [
            pb.NamedAuditEntry(
                entry=entry,
                actor_name=names.get(entry.actor_id, ""),
                player_name=names.get(entry.player_id, ""),
                season_name=season_names.get(entry.season_id, ""),
            )
            for entry in entries
        ]

    async def record(self, what: AuditEntry, act: Callable[[], Awaitable[bool]]) -> bool:
        """See `AuditLog.record`."""
        if not self.actor.player_id:  # An operator may work on a store that no replica has yet opened.
            await raise_format(self.store)
        try:
            return await AuditLog(self.store).record(self.actor, what, act)
        except RequestIdReused as error:
            raise ApiError(ErrorReason.REQUEST_ID_REUSED, str(error)) from None
        except accounts.PlayerNotFound as error:
            raise ApiError(ErrorReason.PLAYER_NOT_FOUND, str(error)) from None
        except accounts.NoLongerAdmin:
            raise ApiError(ErrorReason.NOT_ADMIN, "Only an admin may do this") from None

    async def _change(self, what: AuditEntry, change: Callable[[], Awaitable[PlayerRecord]]) -> pb.Member:
        before = await self._player(what.player_id)

        async def act() -> bool:
            return (await change()).revision != before.revision

        await self.record(what, act)
        self._on_change(record := await self._player(what.player_id))
        return shown_member(record)

    async def _player(self, player_id: str, *, or_erased: bool = False) -> PlayerRecord:
        (record,) = await PlayerLog(self.store).by_ids([checked_id(player_id, "player_id")])
        if record is None:
            raise ApiError(ErrorReason.PLAYER_NOT_FOUND, "No player has that id")
        if record.account.erased and not or_erased:
            raise ApiError(ErrorReason.PLAYER_NOT_FOUND, "That player has been erased")
        return record

    async def _invitation(self, invitation_id: str) -> Invitation:
        if not checked_length(invitation_id, "invitation_id"):
            raise invalid("invitation_id", FIELD_REQUIRED, "the invitation's id may not be empty")
        if (found := await Invitations(self.store).by_id(invitation_id)) is None:
            raise ApiError(ErrorReason.INVITATION_INVALID, "no invitation has that id: see the list of them")
        return found

    def _check_not_self(self, player_id: str, message: str) -> None:
        """This keeps the last admin: whoever removes an admin remains one."""
        if player_id and player_id == self.actor.player_id:
            raise invalid("player_id", FIELD_NOT_ALLOWED, message)

    async def _check_not_opponents(self, player_id: str) -> None:
        if self.actor.player_id in ("", player_id):
            return
        own = await unseating.open_games_of(self.store, self.actor.player_id)
        if set(own) & set(await unseating.open_games_of(self.store, player_id)):
            message = (
                "You are in a game with this player, and a link would show their cards: ask another admin"
            )
            raise invalid("player_id", FIELD_NOT_ALLOWED, message)
