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


def commands_in(page, heading):
    """The first block of commands under a heading of the docs, as written."""
    text = (ROOT / "docs" / page).read_text()
    return re.search(rf"^#+ (?:\d\. )?{heading}\n.*?^```sh\n(.*?)^```", text, re.M | re.S)[1]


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

    def follow_manual(self, heading, page="operations.md"):
        return self.shell(commands_in(f"hosting/{page}", heading))

    def femhundre(self, arguments):
        return json.loads(self.shell(f"docker compose exec -T game femhundre {arguments} --json"))

    def containers(self, service=""):
        return self.shell(f"docker compose ps --quiet {service}").split()

    def metric_by_replica(self, service, name):
        """The sum of the samples whose name and labels match a pattern."""
        fetch = "exec 3<>/dev/tcp/127.0.0.1/9090; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3"
        sums = {}
        for replica in self.containers(service):
            metrics = self.shell(f'docker exec {replica} bash -c "{fetch}"')
            sums[replica] = sum(map(float, re.findall(rf"^femhundre_{name} (.+)", metrics, re.M)))
        return sums

    def calls_by_replica(self, service, method):
        return self.metric_by_replica(service, rf'calls_total{{method="{method}",reason="\w+"}}')


@contextmanager
def cloned(folder, *overlays, **settings):
    """Not yet started. Only their owner can read the files, as in a clone made under umask 077."""
    for name in _FILES:
        shutil.copy(ROOT / name, folder)
    for name in _FOLDERS:
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("node_modules", "__pycache__")
        )
    deployment = Deployment(folder, overlays, settings)
    deployment.shell("chmod -R go-rwx .")
    try:
        yield deployment
    finally:
        print(deployment.shell("docker compose logs --tail 40"))  # pytest shows it after a failure
        deployment.shell("docker compose kill")
        deployment.compose.stop()
        images = " ".join(f"{deployment.project}:{tag}" for tag in ("local", "edge", "caddy"))
        deployment.shell(f"docker image rm --no-prune {images} || true")


@contextmanager
def deployed(folder, *overlays, **settings):
    with cloned(folder, *overlays, **settings) as deployment:
        deployment.compose.start()
        yield deployment
