import os
import subprocess

import pytest


@pytest.fixture(scope="session", autouse=True)
def docker_engine():
    try:
        for question in (["docker", "info"], ["docker", "compose", "version"]):
            subprocess.run(question, check=True, capture_output=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        give_up = pytest.fail if os.environ.get("FEMHUNDRE_TEST_DOCKER") == "required" else pytest.skip
        give_up("no Docker engine with compose answers on this machine")
