"""Judges, hashes and checks passwords off the event loop, and limits guesses."""

import asyncio
import json
import re
import secrets
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from femhundre.v1.errors_pb2 import FIELD_NOT_ALLOWED, FIELD_TOO_EASY, ErrorReason, FieldError
from femhundre.v1.log_pb2 import PlayerRecord
from femhundre_services.runtime.errors import ApiError, invalid
from femhundre_services.runtime.process import Process
from femhundre_services.runtime.serving.access import check_not_limited
from femhundre_services.runtime.serving.call import Call
from femhundre_services.runtime.serving.limits import HourlyLimit
from femhundre_services.runtime.serving.receipts import digest
from femhundre_services.store.shared.devices import device_with
from femhundre_services.store.shared.players import name_key

_GUESSES_UNDER_ATTACK = 2
# Argon2id at 19 MiB, two passes and one lane: a hash must not take a small server's cores from its games.
_hasher = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)
_threads = ThreadPoolExecutor(2, "passwords")
# One at a time, and apart from the hashing, so that new passwords cannot hold up those who sign in.
_judge = ThreadPoolExecutor(1, "password-strength")
_LEAST_SCORE = 2  # a million guesses, by zxcvbn's estimate
# The library's own lists are English.
_LOCAL_WORDS = ("femhundre", "fem hundre", "passord", "hemmelig", "kortspill", "sommer", "vinter")


def _normalised(password: str) -> str:
    """Keyboards differ in whether å is one character or two."""
    return unicodedata.normalize("NFKC", password)


@cache
def _nobodys_hash() -> str:
    return _hasher.hash(secrets.token_hex())


def _matches(password_hash: str, password: str) -> bool:
    try:
        # An unknown user name takes as long as a known one.
        return _hasher.verify(password_hash or _nobodys_hash(), _normalised(password))
    except (VerificationError, InvalidHashError):
        return False


def _score(texts: list[str]) -> int:
    program = [sys.executable, "-P", str(Path(__file__).with_name("strength.py"))]
    return int(subprocess.check_output(program, input=json.dumps(texts), text=True, timeout=60))


async def check_strength(password: str, *names: str) -> None:
    parts = [part for name in names for part in re.findall(r"\w+", name)]
    texts = list(map(_normalised, (password, *names, *parts, *_LOCAL_WORDS)))
    if await asyncio.get_running_loop().run_in_executor(_judge, _score, texts) < _LEAST_SCORE:
        message = "That password is too easy to guess: use a few unrelated words, and not your name"
        raise invalid("password", FIELD_TOO_EASY, message)


def needs_current_password(record: PlayerRecord, token_hash: str) -> bool:
    device = device_with(record, token_hash)
    return bool(record.account.password_hash) and not (device and device.may_reset_password)


def is_same(password: str, other: str) -> bool:
    return _normalised(password) == _normalised(other)


async def hash_password(password: str) -> str:
    return await asyncio.get_running_loop().run_in_executor(_threads, _hasher.hash, _normalised(password))


class Guesses:
    """Counts wrong passwords by address, by account, and by the two together.

    An account's count never refuses a guess, or a stranger could lock its owner out. Once it is reached, each
    address has fewer guesses at that account.
    """

    def __init__(self, process: Process) -> None:
        store, settings = process.store, process.settings
        per_account = settings.wrong_passwords_per_account
        self._by_address = HourlyLimit(store, "wrong passwords", settings.wrong_passwords_per_address)
        self._by_account = HourlyLimit(store, "wrong passwords from anywhere", per_account)
        self._by_both = HourlyLimit(store, "wrong passwords for this account", per_account)

    async def check_owner(self, record: PlayerRecord, call: Call, *passwords: str) -> str:
        """For what only the account's owner may do. Gives the right password, if this device needs one."""
        if needs_current_password(record, call.token_hash):
            try:
                return await self.check(record, call, *passwords, user_name=record.account.user_name)
            except ApiError as error:
                if error.reason != ErrorReason.WRONG_PASSWORD:
                    raise
                wrong = ApiError(ErrorReason.WRONG_PASSWORD, "The current password is wrong")
                wrong.field_error = FieldError(field="current_password", reason=FIELD_NOT_ALLOWED)
                raise wrong from None
        check_not_limited(record, call.token_hash)
        return ""

    async def check(
        self,
        record: PlayerRecord,
        call: Call,
        *passwords: str,
        user_name: str,
        if_right: tuple[HourlyLimit, str] | None = None,
    ) -> str:
        """Give the password that is right, or refuse. `if_right` is a limit that only a right one uses up.

        Everything is counted before any hashing, so that many guesses at once gain nothing and cost nothing.
        """
        account, address, password_hash = (
            digest(name_key(user_name)),
            call.address,
            record.account.password_hash,
        )
        both = f"{account} {address}"
        await self._by_address.spend(address)
        counted = [(self._by_address, address), (self._by_both, both)]
        try:
            await self._by_account.spend(account)
        except ApiError:
            await self._by_both._replace(limit=_GUESSES_UNDER_ATTACK).spend(both)
        else:
            counted.append((self._by_account, account))
            await self._by_both.spend(both)
        held = [if_right] if if_right and record.player_id else []
        try:
            for limit, who in held:
                await limit.spend(who)
        except ApiError:
            await _refund(counted)  # No guess was made.
            raise
        refunded = held  # also if the caller hangs up, or a stranger could use up the owner's limit
        try:
            for password in passwords:
                if await asyncio.get_running_loop().run_in_executor(
                    _threads, _matches, password_hash, password
                ):
                    refunded = counted
                    return password
        finally:
            await asyncio.shield(_refund(refunded))
        raise ApiError(ErrorReason.WRONG_PASSWORD, "The user name or the password is wrong")


async def _refund(counts: list[tuple[HourlyLimit, str]]) -> None:
    for limit, who in counts:
        await limit.refund(who)
