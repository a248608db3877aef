"""A released program, taken from the git history and run with this environment's libraries."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

_CHECKOUT = Path(__file__).parents[2]
_SOURCES = ("clients", "engine", "protos", "services")


@dataclass(frozen=True)
class Released:
    folder: Path

    @property
    def environment(self):
        """With these variables, `sys.executable` imports the released packages in place of the checkout's."""
        ours = {key: value for key, value in os.environ.items() if not key.startswith("FEMHUNDRE_")}
        return ours | {"PYTHONPATH": os.pathsep.join(str(self.folder / name) for name in _SOURCES)}

    def python(self, *arguments, check=True):
        """Run Python to its end, with the output captured as text."""
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    def femhundre(self, *arguments, check=True):
        return self.python("-m", "femhundre_services", *arguments, check=check)


def released_program(folder, commit):
    """Unpack a commit's program and docs into `folder`. Skips the test where the history is absent."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        archive = subprocess.run(
            ["git", "archive", commit, *_SOURCES, "README.md", "docs"],
            cwd=_CHECKOUT,
            capture_output=True,
            check=True,
        )
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(f"needs git, and a clone whose history holds the commit {commit}")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return Released(folder)
