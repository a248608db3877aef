"""Every command, option and variable that the docs show exists."""

import re

import pytest
import typer.main

from femhundre_services.cli.main import app
from femhundre_services.runtime.settings import Settings
from tests.manual.pages import ROOT, code_lines

PROGRAM = typer.main.get_command(app)
# The program where a command begins or follows `docker compose`, up to a pipe, a redirection or a comment.
_COMMAND = re.compile(r"(?:^|(?<=[ (])|(?<=bin/))femhundre ((?:[a-z]|--).*?)(?= [|>#]| &&|[;)]|$)")
_NOT_THE_PROGRAM = ("ACL ",)


def unknown_words(line):
    """Those of a command's words that the real command line lacks. Values and placeholders are not judged."""
    command, words = PROGRAM, line.split()
    while hasattr(command, "commands") and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
        if (command := command.commands.get(name := words.pop(0))) is None:
            return [name]
    known = {"--help"} | {name for option in command.params for name in option.opts + option.secondary_opts}
    return [name for name in re.findall(r"(?<![\w-])--?[a-z][\w-]*", " ".join(words)) if name not in known]


def variables_of(command):
    own = {option.envvar for option in command.params}
    return own.union(*map(variables_of, getattr(command, "commands", {}).values()))


def test_every_command_exists_with_its_options(pages):
    shown = [
        (page, command)
        for page, text in pages.items()
        for line in code_lines(text)
        if not line.startswith(_NOT_THE_PROGRAM)
        for command in _COMMAND.findall(line)
    ]
    assert len(shown) > len(pages)
    assert [(page, command) for page, command in shown if unknown_words(command)] == []


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ("players list [--search TEXT] [--admins]", []),
        ("player list", ["player"]),
        ("players lst", ["lst"]),
        ("export --al -q -o a-file", ["--al", "-q"]),
    ],
)
def test_a_wrong_command_or_option_is_noticed(line, unknown):
    assert unknown_words(line) == unknown


def test_every_variable_is_read_by_the_program_or_a_compose_file(pages):
    known = variables_of(PROGRAM) | {f"FEMHUNDRE_{name.upper()}" for name in Settings.model_fields}
    source = "".join(file.read_text() for file in ROOT.glob("services/femhundre_services/cli/*.py"))
    known |= {f"FEMHUNDRE_{name}" for name in re.findall(r'\bvariable\("(\w+)"\)', source)}
    compose = "".join(file.read_text() for file in [ROOT / "docker-compose.yml", *ROOT.glob("deploy/*.yml")])
    known |= set(re.findall(r"\$\{(FEMHUNDRE_\w+)", compose))
    shown = set(re.findall(r"FEMHUNDRE_(?!TEST_)\w+", "".join(pages.values())))
    # The table of settings leaves out the prefix.
    (table,) = (text for text in pages.values() if "| `REDIS_TIMEOUT` |" in text)
    shown |= {f"FEMHUNDRE_{name}" for name in re.findall(r"^\| `([A-Z_]+)` \|", table, re.MULTILINE)}
    assert shown - known == set()


async def test_help_names_values_and_not_their_python_types(femhundre):
    for command in ("export", "play"):
        assert not re.search("<.*>", printed := (await femhundre(command, "--help")).stdout)
    assert re.search("--pool +POOL", printed)
