"""Who may make a call. Each RPC states its access where its handler is registered."""

from enum import Enum, auto

from femhundre.v1.errors_pb2 import ErrorReason
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import ApiError
from femhundre_services.store.shared.devices import device_with, is_limited
from femhundre_services.store.shared.players import is_admin


class Access(Enum):
    """A banned player's token is refused at every level but OWN_DATA, and a read-only one but at READER."""

    SIGN_IN = auto()
    """Anyone, even with an unknown token or at a members-only server. The handler checks the credentials."""
    OWN_DATA = auto()
    """As SIGN_IN, and a banned player too. The handler checks the token."""
    SPECTATOR = auto()
    """Any player and, unless the server is for members only, a caller with no token."""
    READER = auto()
    """As SPECTATOR, and a read-only token too. For calls that read games or standings and change nothing."""
    PLAYER = auto()
    ADMIN = auto()


def is_limited_token(player: PlayerRecord, token_hash: str) -> bool:
    device = device_with(player, token_hash)
    return device is not None and is_limited(player, device)


def check_not_limited(player: PlayerRecord, token_hash: str) -> None:
    if is_limited_token(player, token_hash):
        message = (
            "This device came by a link that anyone may have used, so it cannot do this. "
            "Use another of your devices, or sign in with your password or a new link from the organiser"
        )
        raise ApiError(ErrorReason.DEVICE_LIMITED, message)


def token_missing() -> ApiError:
    return ApiError(ErrorReason.TOKEN_MISSING, "This call needs the header `authorization: Bearer TOKEN`")


def token_invalid() -> ApiError:
    return ApiError(ErrorReason.TOKEN_INVALID, "The token is unknown, or has been signed out or withdrawn")


def read_only() -> ApiError:
    message = "This token is read-only: it is no player's, and can only read games and standings"
    return ApiError(ErrorReason.TOKEN_READ_ONLY, message)


def not_admin() -> ApiError:
    return ApiError(ErrorReason.NOT_ADMIN, "Only an admin may do this")


def members_only() -> ApiError:
    message = "This server is for members only: sign in, or sign up with an invitation"
    return ApiError(ErrorReason.MEMBERS_ONLY, message)


def check_not_banned(player: PlayerRecord) -> None:
    if player.account.HasField("ban"):
        reason = player.account.ban.reason
        raise ApiError(ErrorReason.PLAYER_BANNED, f"This player is banned{reason and ': '}{reason}")


def check_access(access: Access, player: PlayerRecord | None, token_hash: str, *, is_open: bool) -> None:
    """`player` is None for a caller with no token or a bad one. An open server lets strangers look."""
    if access is Access.OWN_DATA:
        return
    if player is not None:
        check_not_banned(player)
        if access is Access.ADMIN:
            if not is_admin(player):
                raise not_admin()
            check_not_limited(player, token_hash)
    elif access is not Access.SIGN_IN:
        if token_hash:
            raise token_invalid()
        if not is_open:
            raise members_only()
        if access not in (Access.SPECTATOR, Access.READER):
            raise token_missing()
