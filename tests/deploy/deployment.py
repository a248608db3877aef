"""The compose files, brought up from a copy of the checkout as an operator would."""

import json
import re
import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from testcontainers.compose import DockerCompose

ROOT = Path(__file__).parents[2]
_FILES = ("README.md", "pyproject.toml", "docker-compose.yml", ".dockerignore")
_FOLDERS = ("clients", "deploy", "engine", "protos", "services")


class Deployment:
    def __init__(self, folder, overlays, settings):
        self.folder = folder
        self.compose = DockerCompose(folder, build=True)
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
            self.port, self.web_port = one.getsockname()[1], other.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.page = f"http://127.0.0.1:{self.web_port}"
        self.project = f"femhundre-test-{secrets.token_hex(4)}"
        settings = {"port": self.port, "web_port": self.web_port, "bot_pause": 0} | settings
        lines = [
            f"COMPOSE_PROJECT_NAME={self.project}",
            f"COMPOSE_FILE={':'.join(['docker-compose.yml', *overlays])}",
            *(f"FEMHUNDRE_{name.upper()}={value}" for name, value in settings.items()),
        ]
        (folder / ".env").write_text("\n".join(lines) + "\n")

    def shell(self, script):
        done = subprocess.run(
            ["sh", "-ec", script], cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{script}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
        return done.stdout

    def follow_manual(self, heading):
        """Run the first block of commands under a heading of the operations page, as written."""
        manual = (ROOT / "docs" / "operations.md").read_text()
        return self.shell(re.search(rf"^#+ {heading}\n.*?^```sh\n(.*?)^```", manual, re.M | re.S)[1])

    def femhundre(self, arguments):
        return json.loads(self.shell(f"docker compose exec -T game femhundre {arguments} --json"))

    def containers(self, service=""):
        return self.shell(f"docker compose ps --quiet {service}").split()

    def calls_by_replica(self, service, method):
        fetch = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:9090').read().decode())"
        counter = rf'^femhundre_calls_total{{method="{method}",reason="\w+"}} (.+)'
        return {
            replica: sum(
                map(
                    float, re.findall(counter, self.shell(f'docker exec {replica} python -c "{fetch}"'), re.M)
                )
            )
            for replica in self.containers(service)
        }


@contextmanager
def deployed(folder, *overlays, **settings):
    for name in _FILES:
        shutil.copy(ROOT / name, folder)
    for name in _FOLDERS:
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("node_modules", "__pycache__")
        )
    deployment = Deployment(folder, overlays, settings)
    try:
        deployment.compose.start()
        yield deployment
    finally:
        print(deployment.shell("docker compose logs --tail 40"))  # pytest shows it after a failure
        deployment.compose.stop()
        deployment.shell(f"docker image rm --no-prune {deployment.project}:local || true")
