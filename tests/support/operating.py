"""What an operator may do to a store with no server. The acts leave no entry in the audit log."""

import secrets
from datetime import UTC, datetime, timedelta

from femhundre.v1.account_pb2 import ROLE_ADMIN
from femhundre.v1.log_pb2 import DeviceRecord, InvitationRecord, IssuerRecord, ReadTokenRecord
from femhundre_services.accounts.changing import AccountPart
from femhundre_services.accounts.invitations.records import InvitationRecords, invitation_id_of
from femhundre_services.accounts.links import new_link
from femhundre_services.features import FEATURES
from femhundre_services.operations.repair import rebuild as rebuilding
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.settings import Settings
from femhundre_services.store.shared.devices import keep_only
from femhundre_services.store.shared.players import hash_token, new_token
from femhundre_services.store.shared.read_tokens import PREFIX, ReadTokenRecords, token_id_of
from femhundre_services.store.shared.scrubbing import erase_record


def process_on(store, **settings):
    """An operator's process. `operator_client(process_on(store))` makes audited calls."""
    return Process(Settings(**settings), store, FEATURES)


async def rebuild(store):
    return await rebuilding.rebuild(process_on(store))


async def check(store):
    return await rebuilding.rebuild(process_on(store), check=True)


async def change(store, player_id, edit):
    return await AccountPart(process_on(store)).change(player_id, edit)


async def rename(store, player_id, name):
    return await change(store, player_id, lambda record: setattr(record, "name", name))


async def set_role(store, player_id, role=ROLE_ADMIN):
    return await change(store, player_id, lambda record: setattr(record.account, "role", role))


async def ban(store, player_id, reason=""):
    def edit(record):
        record.account.ban.time.GetCurrentTime()
        record.account.ban.reason = reason

    return await change(store, player_id, edit)


async def lift_ban(store, player_id):
    return await change(store, player_id, lambda record: record.account.ClearField("ban"))


async def erase(store, player_id):
    """Only begins the erasure."""
    return await change(store, player_id, erase_record)


async def issue_token(store, player_id):
    """Gives the record and the token."""
    device = DeviceRecord(token_hash=hash_token(token := new_token()))
    return await change(store, player_id, lambda record: keep_only(record, device)), token


async def issue_link(store, player_id, lasts):
    """Gives the record and the link's code."""
    link = new_link(code := f"{player_id}-{secrets.token_hex(16)}", lasts, IssuerRecord())
    return await change(store, player_id, lambda record: record.account.link.CopyFrom(link)), code


async def read_token(store, withdrawn=False):
    """Gives a read-only token."""
    token = PREFIX + secrets.token_hex(16)
    record = ReadTokenRecord(token_hash=hash_token(token), name="Program", withdrawn=withdrawn)
    record.time.GetCurrentTime()
    await ReadTokenRecords(store).change(token_id_of(record.token_hash), lambda _: record)
    return token


async def invite(store, uses=1, lasts=timedelta(days=7)):
    """Gives the invitation's id and its code."""
    invitation_id = invitation_id_of(code := secrets.token_hex(16))
    record = InvitationRecord(
        invitation_id=invitation_id, code_hash=hash_token(code), uses=uses, issuer=IssuerRecord()
    )
    record.time.GetCurrentTime()
    record.expires.FromDatetime(datetime.now(UTC) + lasts)
    await InvitationRecords(store).change(invitation_id, lambda _: record)
    return invitation_id, code
