"""Settings, and the options that take the same kinds of value."""

import asyncio
import json
import math
import re
from ipaddress import ip_network
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from femhundre_services.cli.environment import OPTION_VARIABLES
from femhundre_services.cli.main import app
from femhundre_services.cli.place import StorePlace
from femhundre_services.runtime.settings import Settings, load_settings, server_settings
from femhundre_services.store.errors import OperatorError
from femhundre_services.store.redis.clients import make_client
from tests.client.seating import ROOT

NUMBERS = [name for name, field in Settings.model_fields.items() if type(field.default) in (int, float)]
KUBERNETES = "tcp://10.0.0.7:50051"


def femhundre(*words):
    result = CliRunner().invoke(app, list(map(str, words)))
    result.said = " ".join(f"{result.output} {result.exception}".replace("│", "").split())
    return result


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("NEW_PLAYERS_PER_ADDRESS", "1 000", 1000),
        ("NEW_PLAYERS_PER_ADDRESS", "1\u202f000", 1000),
        ("NEW_PLAYERS_PER_ADDRESS", "1_000", 1000),
        ("NEW_PLAYERS_PER_ADDRESS", "500.0", 500),
        ("BOT_PAUSE", "0,5", 0.5),
        ("BOT_PAUSE", "0.125", 0.125),
        ("CALLS_PER_PLAYER", "1e6", 1e6),
        ("CALLS_PER_PLAYER", "inf", math.inf),
        ("METRICS_PORT", '"9090"\r', 9090),
        ("PORT", '""', 50051),
        ("LOG_LEVEL", "INFO", "info"),
        ("LOG_LEVEL", "Warn", "warning"),
        ("LOG_FORMAT", "'TEXT' ", "text"),
        ("ACCESS", "Members\r", "members"),
        ("HOST", "[::1]", "::1"),
        ("PRIVATE_SOCKET", "~/game.sock", Path.home() / "game.sock"),
        ("PUBLIC_URL", "https://kort.example/spill/#/lobby", "https://kort.example/spill/"),
        ("TRUSTED_PROXIES", "10.0.0.0/8; ::1,", (ip_network("10.0.0.0/8"), ip_network("::1"))),
        ("ALLOWED_ORIGINS", "https://kort.example/", ("https://kort.example",)),
        ("ALLOWED_ORIGINS", "HTTPS://Kort.example:443, http://a:81", ("https://kort.example", "http://a:81")),
        ("ALLOWED_ORIGINS", "https://blåbær.no", ("https://xn--blbr-roah.no",)),
        ("ALLOWED_ORIGINS", "* http://[::1]:80 capacitor://app", ("*", "http://[::1]", "capacitor://app")),
    ],
)
def test_a_setting_is_read_as_it_was_meant(variables, name, typed, meant):
    variables(**{name: typed})
    assert getattr(server_settings(), name.lower()) == meant


@pytest.mark.parametrize(
    ("name", "typed", "says"),
    [
        ("ABANDON_AFTER", "2,592,000", "as in 2592000"),
        ("ABANDON_AFTER", "24h", "no unit"),
        ("ABANDON_AFTER", "inf", "finite"),
        ("BOT_PAUSE", "nan", "finite"),
        ("CALLS_PER_PLAYER", "nan", "greater than"),
        ("BOT_WORKERS", "1,5", "integer"),
        ("METRICS_PORT", "9.090", "as in 9090"),
        ("PORT", KUBERNETES, "Kubernetes"),
        ("ACCESS", "member", "'open' or 'members'"),
        ("PUBLIC_URL", "kort.example", "https://"),
        ("ALLOWED_ORIGINS", "kort.example", "https://"),
        ("ALLOWED_ORIGINS", '["https://kort.example"]', "https://"),
        ("ALLOWED_ORIGINS", "https://*.example", "in full"),
        ("ALLOWED_ORIGINS", "https://kort.example/spill", "write https://kort.example to"),
        ("TLS_CERT", __file__, "both a certificate and a key"),
    ],
)
def test_a_setting_that_could_be_misread_is_refused_by_name(variables, name, typed, says):
    variables(**{name: typed})
    with pytest.raises(OperatorError, match=f"FEMHUNDRE_{name}.*{says}"):
        server_settings()


def test_no_number_among_the_settings_takes_a_thousand_for_one(variables):
    variables(**{name.upper(): "1.000" for name in NUMBERS})
    settings = load_settings()
    for name in NUMBERS:
        with pytest.raises(OperatorError, match=f"FEMHUNDRE_{name.upper()}: .* as in 1000"):
            getattr(settings, name)


@pytest.mark.slow
async def test_a_setting_that_is_overridden_or_unused_stops_no_service(serve):
    lobby = await serve("lobby", port=KUBERNETES, web_port=KUBERNETES)
    assert lobby.port in [line.get("port") for line in lobby.log_lines()]


def test_a_command_is_stopped_only_by_a_setting_that_it_reads(variables, redis_url):
    variables(REDIS=redis_url, PORT=KUBERNETES, SERVICE_PORT="1", TLS_CERT="/gone.pem", LOG_LEVEL="loud")
    result = femhundre("games")
    assert (result.exit_code, result.output) == (0, "No games found.\n")
    variables(REDIS_TIMEOUT="2s")
    assert "FEMHUNDRE_REDIS_TIMEOUT: write a number with no unit" in femhundre("games").said


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("FEMHUNDRE_ACESS", "FEMHUNDRE_ACCESS"),
        ("FEMHUNDRED_PORT", "FEMHUNDRE_PORT"),
        ("FEMHUNDRE_REDIS_URL", "FEMHUNDRE_REDIS"),
        ("FEMHUNDRE_WEB-PORT", "FEMHUNDRE_WEB_PORT"),
        ("\ufeffFEMHUNDRE_ACCESS", "FEMHUNDRE_ACCESS"),
        ("femhundre_server", "FEMHUNDRE_SERVER"),
    ],
)
def test_a_misspelt_variable_is_reported_and_stops_nothing(variables, monkeypatch, typed, meant):
    monkeypatch.setenv(typed, "secret")
    result = femhundre("arena", "--help")
    assert result.exit_code == 0
    assert result.stderr == f"femhundre: {typed!r} is not a setting, and is ignored: did you mean {meant}?\n"


def test_a_store_in_lower_case_is_not_passed_over_in_silence(variables, monkeypatch):
    monkeypatch.setenv("femhundre_redis", "redis://host")
    assert "only by `serve`: did you mean FEMHUNDRE_REDIS?" in femhundre("arena", "--help").stderr


def test_a_port_that_is_too_large_does_not_wrap_round(variables, stack):
    result = femhundre("leaderboard", "--server", f"127.0.0.1:{stack.port + 2**16}")
    assert "a port is at most 65535" in result.said


def test_no_variable_of_the_manual_or_the_compose_files_is_reported(variables):
    files = [*ROOT.glob("docs/**/*.md"), *ROOT.glob("deploy/*.yml"), ROOT / "docker-compose.yml"]
    names = {name for file in files for name in re.findall(r"FEMHUNDRE_(\w+)", file.read_text())}
    variables(**dict.fromkeys(names, "1"))
    assert "LAN_ADDRESS" in names
    assert femhundre("arena", "--help").stderr == ""


@pytest.mark.parametrize(
    "words",
    [
        "arena easy easy --games 1.000",
        "play --bots 1 --clock 1.000",
        "play --queue --bots-after 1,000",
        "play --size 2 --size 1.000",
        "leaderboard --top 1.000",
        "replay - --at 1.000",
        "serve game --port 1.000",
    ],
)
def test_no_option_takes_a_thousand_for_one(variables, words):
    result = femhundre(*words.split())
    assert result.exit_code == 2
    assert f"'{words.split()[-2]}'" in result.said
    assert "as in 1000" in result.said


def parameters_of(command):
    yield from command.params
    for subcommand in getattr(command, "commands", {}).values():
        yield from parameters_of(subcommand)


def test_every_option_is_read_as_the_manual_says():
    command = typer.main.get_command(app)
    context = typer.Context(command)
    for parameter in parameters_of(command):
        kind = parameter.type_descriptor
        if kind.annotation in (int, float) or kind.is_path:
            with pytest.raises(typer.BadParameter, match=r"as in 1000|the path is empty"):
                parameter.process_value(context, "" if kind.is_path else "1.000")
        if parameter.envvar and parameter.name != "seed":
            assert parameter.envvar in OPTION_VARIABLES
            assert parameter.process_value(context, '""\r') == parameter.default


def test_an_option_overrides_the_store_and_archive_of_the_environment(variables, tmp_path):
    variables(REDIS="redis://one", ARCHIVE="postgresql://one", DATA='""')
    assert (StorePlace().store, StorePlace().archive_url) == ("redis://one", "postgresql://one")
    assert StorePlace(tmp_path).store == tmp_path
    assert str(tmp_path) in StorePlace(tmp_path).archive_url
    variables(DATA=str(tmp_path))
    assert StorePlace(redis="redis://two").store == "redis://two"
    assert StorePlace().store == "redis://one"
    assert str(tmp_path) in StorePlace(tmp_path, "redis://two").archive_url


def test_an_empty_path_is_not_taken_for_the_current_folder(variables):
    assert "'--data': the path is empty" in femhundre("games", "--data", "").said


async def test_a_game_may_be_named_by_its_link_and_a_file_from_home(
    variables, redis_url, stack, deal, tmp_path, monkeypatch
):
    table = await deal()
    variables(REDIS=f'"{redis_url}"\r')
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    link = f"https://kort.example/#/game/{table.game_id}"
    for words in (["export", link, "--output=~/a"], ["export", f" {table.game_id.upper()}\r", "-o", "~/b"]):
        assert (await asyncio.to_thread(femhundre, *words)).exit_code == 0
    for source in (link, f"{table.game_id}\r", "~/a", tmp_path / "b"):
        result = await asyncio.to_thread(femhundre, "replay", source, "--json")
        assert json.loads(result.stdout)["game_id"] == table.game_id
    for source in (link, "~/a"):
        result = await asyncio.to_thread(femhundre, "review", source, "--server", stack.target)
        assert "only a game that has ended" in result.said


@pytest.mark.parametrize(
    ("url", "database"),
    [
        ("redis://host", 0),
        ("redis://host/", 0),
        ("REDIS://host/4/", 4),
        ("redis://:p%23w@host?db=4", 4),
        ("unix:///run/redis.sock?db=4", 4),
    ],
)
def test_a_redis_url_gives_its_database(url, database):
    client = make_client(url, cluster=False, timeout=1)
    assert client.connection_pool.connection_kwargs.get("db", 0) == database


@pytest.mark.parametrize(
    ("url", "says"),
    [
        ("redis://host/db4", "the database must be a number"),
        ("redis://host/1/2", "the database must be a number"),
        ("redis://host/:6380", "the database must be a number"),
        ("redis://host/1?db=2", "two databases"),
        ("redis://host?db=", "NAME=VALUE"),
        ("redis://host?decode_responses=True", "leave out the option decode_responses"),
        ("redis://host?4", "NAME=VALUE"),
        ("redis://host#4", "would be ignored"),
        ("redis://:12#secret@host", "percent-encode"),
        ("redis://:12/secret@host", "percent-encode"),
        ("redis://:12?secret@host", "percent-encode"),
        ("unix://var/run/redis.sock", "three slashes"),
    ],
)
def test_a_redis_url_that_would_name_another_store_is_refused(url, says):
    with pytest.raises(OperatorError, match=f"Redis URL.*{says}") as failure:
        make_client(url, cluster=False, timeout=1)
    assert "secret" not in str(failure.value)
