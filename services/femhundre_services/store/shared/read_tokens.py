"""The read-only tokens. Each is stored as its hash, under an id that begins the hash."""

import re

from femhundre.v1.log_pb2 import ReadTokenRecord
from femhundre_services.store.records import Records
from femhundre_services.store.shared.players import Players, is_in_term

PREFIX = "fhr_"
READ_TOKEN = re.compile(rf"{PREFIX}[0-9a-f]{{32}}")
"""No player may choose a token of this form, so the form says where to look a token up."""
_ID_DIGITS = 12


def token_id_of(token_hash: str) -> str:
    return token_hash[:_ID_DIGITS]


class ReadTokenRecords(Records[ReadTokenRecord]):
    kind, key = ReadTokenRecord, "fh:{players}:read-tokens"

    async def works(self, record: ReadTokenRecord) -> bool:
        """Like all that an admin grants, it ends with their term."""
        issuer = record.issuer
        return not record.withdrawn and (
            not issuer.player_id or is_in_term(await Players(self.store).get(issuer.player_id), issuer)
        )

    async def id_if_valid(self, token_hash: str) -> str:
        """Empty for a token that is unknown, or has ended."""
        record = await self.get(token_id := token_id_of(token_hash))
        return token_id if record and record.token_hash == token_hash and await self.works(record) else ""
