"""What the command says when it is given the wrong thing, or has nowhere to write."""

import os
import subprocess
from functools import partialmethod
from pathlib import Path

import pytest
import trustme
from typer.testing import CliRunner

from femhundre_client import Client
from femhundre_services.cli.main import app
from femhundre_services.cli.remote import Server
from femhundre_services.operations.hosting.stack import whole_stack
from femhundre_services.store.errors import OperatorError
from tests.client.seating import FEMHUNDRE


@pytest.fixture
def said(tmp_path):
    """What a command says that should stop before it reaches a server or a store."""

    def run(words, **variables):
        nowhere = {"FEMHUNDRE_SERVER": f"unix:{tmp_path}/none", "FEMHUNDRE_DATA": os.devnull}
        result = CliRunner().invoke(app, words.split(), env=nowhere | variables)
        if isinstance(result.exception, OperatorError):
            return str(result.exception)
        return " ".join(result.output.replace("│", "").split())

    return run


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ("--queue --rule target=50", "--rule goes with --bots or --table, not with --queue"),
        ("--size 2 --clock 0", "--clock goes with --bots or --table, not with --queue"),
        ("--queue --seed a", "--seed goes with --bots, not with --queue"),
        ("--table 2 --seed a", "--seed goes with --bots, not with --table"),
        ("--bots 1 --bots-after 0", "--bots-after goes with --queue, not with --bots"),
        ("--resume --pool a", "--pool goes with --queue, not with --resume"),
        ("--name \udcc5se", "the name is not valid UTF-8: check the terminal's encoding"),
    ],
)
def test_play_refuses_what_it_cannot_use(said, options, line):
    assert said(f"play {options}") == line


@pytest.mark.parametrize(
    ("words", "variables", "named"),
    [
        ("up --port 70000", {}, "for '--port': "),
        ("up --tls-cert none.pem --tls-key none.pem", {}, "for '--tls-cert': "),
        ("up", {"FEMHUNDRE_PORT": "70000"}, "FEMHUNDRE_PORT: "),
        ("arena easy easy --games 0", {"FEMHUNDRE_GAMES": "1"}, "for '--games'"),
        ("arena easy easy", {"FEMHUNDRE_GAMES": "0"}, "(env var: 'FEMHUNDRE_GAMES'): "),
        ("serve tea", {}, "'tea' is not one of"),
    ],
)
def test_a_bad_value_names_its_option_or_variable(said, words, variables, named):
    assert named in said(words, **variables)


@pytest.fixture
async def complaint(monkeypatch):
    monkeypatch.setattr(Client, "ping", partialmethod(Client.ping, within=0.3))

    async def connect(address, *, tls=False, ca_file=None):
        with pytest.raises(OperatorError) as failure:
            async with Server(address, tls, ca_file).connected():
                pass
        return str(failure.value)

    return connect


async def test_the_wrong_port_or_needless_tls_is_named(settings, complaint):
    async with whole_stack(settings()) as stack:
        assert "gRPC port and not the page's" in await complaint(f"127.0.0.1:{stack.web_port}")
        assert "that it speaks TLS" in await complaint(stack.target, tls=True)


async def test_what_is_missing_for_tls_is_named(settings, complaint, tmp_path):
    authority, ca_file, pem = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca_file)
    authority.issue_cert("elsewhere.test").private_key_and_cert_chain_pem.write_to_path(pem)
    (junk := tmp_path / "junk.pem").write_text("junk")
    async with whole_stack(settings(tls_cert=pem, tls_key=pem)) as stack:
        assert "add --tls" in await complaint(stack.target)
        for authority_file in (None, ca_file, junk):
            assert "or in --ca-file (" in await complaint(stack.target, tls=True, ca_file=authority_file)
        assert "CERTIFICATE_VERIFY_FAILED" in await complaint(stack.target, tls=True)


def written_to(output, option):
    env = os.environ | {"PYTHONUNBUFFERED": ""}
    ran = subprocess.run([*FEMHUNDRE, option], stdout=output, stderr=subprocess.PIPE, text=True, env=env)
    return ran.returncode, ran.stderr


# The help is flushed as it is printed, and the version only at the end.
@pytest.mark.parametrize("option", ["--help", "--version"])
class TestOutputThatCannotBeWritten:
    @pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
    def test_a_full_disk_gives_a_one_line_error(self, option):
        with Path("/dev/full").open("w") as full:
            assert written_to(full, option) == (
                1,
                "femhundre: cannot write the output: No space left on device\n",
            )

    def test_a_closed_pipe_prints_no_error(self, option):
        reading, writing = os.pipe()
        os.close(reading)
        with os.fdopen(writing, "w") as pipe:
            assert written_to(pipe, option) == (1, "")
