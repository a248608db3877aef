"""Passwords, devices, sign-in links and players who are marked as bots."""

import asyncio
import unicodedata
from dataclasses import replace
from datetime import timedelta
from ipaddress import ip_network

import pytest

from femhundre.v1.account_pb2 import Credentials
from femhundre_services.accounts.sign_in import passwords
from femhundre_services.store.shared.devices import MOST_DEVICES
from femhundre_services.store.shared.players import Players, new_token, revised
from tests.support import operating
from tests.support.callers import refusal, refused, rest_of
from tests.support.games import player_records

PASSWORD = "blåbær på tur"


@pytest.fixture
async def stranger(replica):
    trusted = (ip_network("127.0.0.0/8"),)
    return await replica("game", "lobby", trusted_proxies=trusted, wrong_passwords_per_account=3)


@pytest.fixture
async def kari(stranger):
    kari = await stranger.sign_up("Kari")
    await kari.SetPassword(user_name="Kåri", password=PASSWORD)
    return kari


def sign_in(stranger, user_name="Kåri", password=PASSWORD, **fields):
    return stranger.SignIn(credentials=Credentials(user_name=user_name, password=password), **fields)


async def test_a_password_signs_in_a_device_however_its_keyboard_spells_it(store, stranger, kari):
    token = new_token()
    for _ in range(2):
        answer = await sign_in(
            stranger, " KA\u030aRI ", "bla\u030abær på tur", token=token, device_name="Phone"
        )
        assert (answer.player.player_id, answer.token) == (kari.id, token)
    devices = (await kari.GetAccount()).account.devices
    assert [(device.name, device.current) for device in devices] == [("", True), ("Phone", False)]
    stored = b"".join([record.SerializeToString() async for record in player_records(store)])
    assert b"$argon2id$" in stored
    assert not any(secret.encode() in stored for secret in (PASSWORD, token, kari.token))


async def test_a_wrong_password_and_an_unknown_user_name_look_alike(stranger, kari):
    for user_name, password in (("Kåri", PASSWORD.upper()), ("nobody", PASSWORD), ("", "")):
        with refused("WRONG_PASSWORD", "The user name or the password is wrong"):
            await sign_in(stranger, user_name, password)


async def test_a_user_name_has_one_owner_until_they_change_it(stranger, kari):
    ola = await stranger.sign_up("Ola")
    with refused("USER_NAME_TAKEN"):
        await ola.SetPassword(user_name="kÅri", password=PASSWORD)
    with refused("WRONG_PASSWORD"):
        await kari.SetPassword(user_name="kari2", password="another one")
    for _ in range(2):  # the second is a retry
        await kari.SetPassword(user_name="kari2", password="another one", current_password=PASSWORD)
    await ola.SetPassword(user_name="kÅri", password=PASSWORD)
    assert (await sign_in(stranger)).player.player_id == ola.id


async def test_a_bad_user_name_or_password_is_named(stranger):
    ola = await stranger.sign_up("Ola")
    for user_name, password, field in (
        ("ab", PASSWORD, "user_name"),
        ("ola nordmann", PASSWORD, "user_name"),
        ("ola\u200b", PASSWORD, "user_name"),
        ("ola", "short", "password"),
        ("ola", "x" * 257, "password"),
    ):
        with refused("INVALID_REQUEST", field):
            await ola.SetPassword(user_name=user_name, password=password)


async def test_guesses_are_limited_and_the_owner_still_gets_in(stranger, kari):
    async def guesses_from(address):
        guesser = replace(stranger, address=address)
        outcomes = await asyncio.gather(*(refusal(sign_in(guesser, password="a guess")) for _ in range(5)))
        assert set(outcomes) == {"WRONG_PASSWORD", "RATE_LIMITED"}
        return outcomes.count("WRONG_PASSWORD")

    assert await guesses_from("192.0.2.1") <= 3
    assert await guesses_from("192.0.2.2") == 2
    with refused("RATE_LIMITED"):
        await sign_in(replace(stranger, address="192.0.2.2"))
    for _ in range(3):
        await sign_in(replace(stranger, address="192.0.2.3"))


async def test_one_address_cannot_guess_at_many_accounts(replica):
    stranger = await replica("lobby", wrong_passwords_per_address=2)
    outcomes = [await refusal(sign_in(stranger, f"user{n}")) for n in range(3)]
    assert outcomes == ["WRONG_PASSWORD", "WRONG_PASSWORD", "RATE_LIMITED"]


async def test_signing_out_one_device_ends_only_its_streams(stranger):
    first = await stranger.sign_up()
    second = stranger.with_token((await stranger.SignIn(device_token=first.token)).token)
    table = await first.create_table(seats=2)
    streams = [device.WatchTable(table_id=table.table_id) for device in (first, second)]
    for stream in streams:
        await stream.read()
    await second.SignOutDevice(device_id=(await second.GetAccount()).account.devices[0].device_id)
    with refused("TOKEN_INVALID"):
        await rest_of(streams[0])
    assert not streams[1].done()
    streams[1].cancel()
    with refused("TOKEN_INVALID"):
        await stranger.SignIn(device_token=first.token)
    with refused("TOKEN_TAKEN"):
        await stranger.SignIn(device_token=second.token, token=first.token)


async def test_of_two_devices_that_sign_out_the_others_at_once_one_stays(stranger):
    first = await stranger.sign_up()
    second = stranger.with_token((await stranger.SignIn(device_token=first.token)).token)
    answers = await asyncio.gather(first.ReplaceToken(), second.ReplaceToken(), return_exceptions=True)
    (winner,) = [answer for answer in answers if not isinstance(answer, Exception)]
    assert len((await stranger.with_token(winner.token).GetAccount()).account.devices) == 1


async def test_too_many_devices_never_push_out_the_first(stranger):
    first = await stranger.sign_up()
    for _ in range(MOST_DEVICES):
        await stranger.SignIn(device_token=first.token)
    assert len((await first.GetAccount()).account.devices) == MOST_DEVICES


async def test_a_link_signs_in_once_and_lets_that_device_reset_the_password(store, stranger, kari):
    _, expired = await operating.issue_link(store, kari.id, timedelta(seconds=-1))
    with refused("LINK_INVALID"):
        await stranger.SignIn(link=expired)
    _, code = await operating.issue_link(store, kari.id, timedelta(hours=1))
    phone = stranger.with_token(new_token())
    for _ in range(2):
        await stranger.SignIn(link=f" https://kort.example.org/#/link/{code}.\n", token=phone.token)
    for link in (code, "", "nonsense"):
        with refused("LINK_INVALID"):
            await stranger.SignIn(link=link)
    assert (await kari.GetAccount()).account.needs_current_password
    assert (
        await phone.SetPassword(user_name="Kåri", password="husket til slutt")
    ).account.needs_current_password
    await sign_in(stranger, password="husket til slutt")


async def test_a_banned_player_cannot_sign_in_again(store, stranger, kari):
    await operating.ban(store, kari.id)
    with refused("PLAYER_BANNED"):
        await sign_in(stranger)


async def test_a_marked_bot_meets_only_those_who_ask(stranger):
    program, person, curious = [await stranger.sign_up(name) for name in ("Program", "Person", "Curious")]
    assert (await program.MarkAsBot()).player.bot_player
    waiting = [await player.queue(sizes=[2]) for player in (person, program)]
    matched = (await rest_of(curious.FindMatch(sizes=[2], with_bot_players=True)))[-1].matched
    setup = (await curious.GetView(game_id=matched.game_id)).view.setup
    assert {(seat.name, seat.bot_player) for seat in setup.seats} == {("Program", True), ("Curious", False)}
    assert not setup.rated
    assert (await person.CancelTicket()).cancelled
    for stream in waiting:
        stream.cancel()


async def test_an_easy_password_is_refused_but_one_that_is_set_keeps_working(store, stranger):
    ola = await stranger.sign_up("Ola Brattebø")
    user_name = "ola.nordmann.fra.bergen@kortklubben.example.org"
    for password in ("password", "12345678", user_name, user_name.upper(), "Brattebø1", "a" * 256):
        with refused("INVALID_REQUEST", "too easy to guess"):
            await ola.SetPassword(user_name=user_name, password=password)
    await ola.SetPassword(user_name="ola", password=(PASSWORD * 20)[:256])

    (before,) = await Players(store).get_many([ola.id])
    easy = await passwords.hash_password("password")
    await Players(store).save(revised(before, lambda r: setattr(r.account, "password_hash", easy)), before)
    assert (await sign_in(stranger, "ola", "password")).player.player_id == ola.id


async def test_changing_a_password_signs_the_other_devices_out(stranger):
    kari = await stranger.sign_up()
    laptop = stranger.with_token((await stranger.SignIn(device_token=kari.token)).token)
    await kari.SetPassword(user_name="Kåri", password=PASSWORD)
    assert not (await stranger.CheckToken(token=laptop.token)).revoked
    change = {"user_name": "Kåri", "password": "another one", "current_password": PASSWORD}
    await kari.SetPassword(**change)
    with refused("TOKEN_INVALID"):
        await laptop.GetPlayer()
    assert (await stranger.CheckToken(token=laptop.token)).revoked
    assert not (await stranger.CheckToken(token=new_token())).revoked
    await sign_in(stranger, password="another one")
    assert len((await kari.SetPassword(**change)).account.devices) == 2, "a retry is no change"


@pytest.mark.parametrize("banned", [False, True])
async def test_sign_ins_over_the_limit_are_not_hashed(replica, kari, store, monkeypatch, banned):
    stranger = await replica("lobby", changes_per_player=3, wrong_passwords_per_account=50)
    for _ in range(4):  # These do not use up the owner's limit.
        with refused("WRONG_PASSWORD"):
            await sign_in(stranger, password="a guess")
    if banned:
        await operating.ban(store, kari.id)
    hashed, matches = [], passwords._matches
    monkeypatch.setattr(passwords, "_matches", lambda *given: hashed.append(given) or matches(*given))
    await asyncio.gather(*(sign_in(stranger) for _ in range(20)), return_exceptions=True)
    with refused("RATE_LIMITED", "sign-ins"):
        await sign_in(stranger)
    assert len(hashed) == 3


async def test_a_pending_link_is_shown_to_its_player_and_ends_when_a_password_is_set(store, stranger):
    ola = await stranger.sign_up("Ola")
    record, code = await operating.issue_link(store, ola.id, timedelta(hours=1))
    assert (await ola.GetAccount()).account.pending_link.expires == record.account.link.expires
    account = (await ola.SetPassword(user_name="ola", password=PASSWORD)).account
    assert not account.HasField("pending_link")
    with refused("LINK_INVALID"):
        await stranger.SignIn(link=code)


async def test_text_that_is_far_too_long_is_refused_before_it_is_normalised(stranger, kari, monkeypatch):
    text, lengths, normalize = "a" + "\u0301\u0316" * 5000, [0], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, t: lengths.append(len(t)) or normalize(form, t)
    )
    for call, fields in (
        (stranger.CreatePlayer, {"name": text}),
        (stranger.CreatePlayer, {"name": "Ola", "device_name": text}),
        (stranger.CreatePlayer, {"name": "Ola", "invitation": text}),
        (stranger.SignIn, {"credentials": {"user_name": text}}),
        (stranger.SignIn, {"credentials": {"user_name": "Kåri", "password": text}}),
        (stranger.SignIn, {"link": text}),
        (kari.SetPassword, {"user_name": text, "password": PASSWORD}),
        (kari.SetPassword, {"user_name": "kari", "password": PASSWORD, "current_password": text}),
        (kari.EraseAccount, {"player_id": kari.id, "current_password": text}),
    ):
        with refused("INVALID_REQUEST", "at most"):
            await call(**fields)
    assert max(lengths) < 100
