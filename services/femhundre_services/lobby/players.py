"""The calls that sign a player up, and change their name and token."""

import re
import secrets
from datetime import UTC, datetime

from femhundre.v1 import lobby_pb2 as pb
from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.lobby.limits import HourlyLimit
from femhundre_services.runtime.call import Call, accepts_any_token, token_invalid
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.store.players import PlayerLog, Saved, hash_token, new_token, normalise_name

_TOKEN = re.compile(r"[!-~]{32,256}")


def _checked_name(name: str) -> str:
    try:
        return normalise_name(name)
    except ValueError as error:
        raise invalid(f"Bad name: {error}") from None


def _chosen_token(token: str) -> str:
    if token and not _TOKEN.fullmatch(token):
        raise invalid("token must be 32 to 256 visible ASCII characters, or empty")
    return token or new_token()


def _token_taken() -> ApiError:
    return ApiError(ErrorReason.TOKEN_TAKEN, "That token is, or has been, in use: choose another")


def _record(player_id: str, name: str, token_hash: str, revision: int) -> PlayerRecord:
    record = PlayerRecord(player_id=player_id, name=name, token_hash=token_hash, revision=revision)
    record.time.FromDatetime(datetime.now(UTC))
    return record


def _shown(record: PlayerRecord) -> pb.Player:
    return pb.Player(player_id=record.player_id, name=record.name)


class PlayerCalls:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._players = PlayerLog(process.store)
        self._new_players = HourlyLimit(
            process.store, "new players", process.settings.new_players_per_address
        )
        # Counted apart, so that a thief who renames cannot keep the owner from replacing the token.
        self._new_names = HourlyLimit(process.store, "new names", process.settings.changes_per_player)
        self._new_tokens = HourlyLimit(process.store, "new tokens", process.settings.changes_per_player)

    @accepts_any_token
    async def create_player(self, request: pb.CreatePlayerRequest, call: Call) -> pb.CreatePlayerResponse:
        name, token = _checked_name(request.name), _chosen_token(request.token)
        token_hash = hash_token(token)
        while (record := await self._players.by_token(token_hash)) is None:
            await self._new_players.spend(call.address)
            record = _record(secrets.token_hex(16), name, token_hash, 1)
            if await self._players.save(record, None) is Saved.SAVED:
                return pb.CreatePlayerResponse(player=_shown(record), token=token)
        if (record.name, record.token_hash) != (name, token_hash):
            raise _token_taken()
        await self._confirm(record)
        return pb.CreatePlayerResponse(player=_shown(record), token=token)

    async def get_player(self, request: pb.GetPlayerRequest, call: Call) -> pb.GetPlayerResponse:
        return pb.GetPlayerResponse(player=_shown(await self._latest(call)))

    async def rename_player(self, request: pb.RenamePlayerRequest, call: Call) -> pb.RenamePlayerResponse:
        record = await self._latest(call)
        name = _checked_name(request.name)
        while record.name != name:
            await self._new_names.spend(record.player_id)
            if renamed := await self._revise(record, name, record.token_hash):
                return pb.RenamePlayerResponse(player=_shown(renamed))
            record = await self._latest(call)
        await self._confirm(record)
        return pb.RenamePlayerResponse(player=_shown(record))

    @accepts_any_token
    async def replace_token(self, request: pb.ReplaceTokenRequest, call: Call) -> pb.ReplaceTokenResponse:
        # With no token at all, `call.player` says so.
        presented = call.token_hash or call.player.token_hash
        while (record := await self._players.by_token(presented)) and record.token_hash == presented:
            token = _chosen_token(request.token)
            if hash_token(token) == presented:
                raise _token_taken()
            await self._new_tokens.spend(record.player_id)
            if await self._revise(record, record.name, hash_token(token)):
                return pb.ReplaceTokenResponse(token=token)
        # An old token is good for one thing: to repeat the request of someone who knows the new one.
        if record is None or record.token_hash != hash_token(request.token):
            raise token_invalid()
        await self._confirm(record)
        return pb.ReplaceTokenResponse(token=request.token)

    async def _latest(self, call: Call) -> PlayerRecord:
        """The caller as the store has them, since the call's own record may be a moment old."""
        (record,) = await self._players.by_ids([call.player.player_id])
        if record is None or record.token_hash != call.token_hash:
            raise token_invalid()
        return record

    async def _revise(self, before: PlayerRecord, name: str, token_hash: str) -> PlayerRecord | None:
        """The player's next record, or None if another was stored first."""
        record = _record(before.player_id, name, token_hash, before.revision + 1)
        saved = await self._players.save(record, before)
        if saved is Saved.TOKEN_TAKEN:
            raise _token_taken()
        if saved is Saved.STALE:
            return None
        self._process.identities.note(record)
        return record

    async def _confirm(self, record: PlayerRecord) -> None:
        """Before answering a retry: a save that is bound to be stale still waits for the replicas."""
        self._process.identities.note(record)
        if self._process.store.wait_replicas:
            await self._players.save(record, None)
