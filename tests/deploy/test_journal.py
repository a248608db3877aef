"""Compose's Redis takes the care of its journal that `femhundre up` does, at every start."""

import re

import pytest

from tests.deploy.deployment import cloned
from tests.stack.processes import wait_until

pytestmark = pytest.mark.timeout(900)

JOURNAL = "/data/appendonlydir/appendonly.aof.1.incr.aof"
# The step of an erasure that clears Redis's files.
CLEAR_FILES = """
from femhundre_services.accounts.erasure.redis_files import rewrite_redis_files
from femhundre_services.cli.place import StorePlace
StorePlace(redis="redis://redis:6379").on_store(lambda process: rewrite_redis_files(process.store))
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    with cloned(tmp_path_factory.mktemp("journal"), "deploy/compose.cluster.yml") as stack:
        stack.shell("docker compose build redis")
        yield stack


class Node:
    def __init__(self, stack, name, files):
        self.stack, self.name, self.compose = stack, name, f"docker compose {files}"
        self.docker("down --volumes")
        self.start()

    def docker(self, arguments):
        return self.stack.shell(f"{self.compose} {arguments}")

    def start(self):
        self.docker(f"up --wait {self.name}")

    def run(self, script):
        return self.docker(f"run --rm -T {self.name} sh -ec '{script}'")

    def exec(self, script):
        return self.docker(f"exec -T {self.name} sh -ec '{script}'")

    def refusal(self):
        """Why it does not start. Nothing in its volume may change."""
        before = self.run(contents := "find /data -type f | sort | xargs cksum")
        said = self.stack.shell(f"! {self.compose} run --rm -T {self.name} 2>&1")
        assert self.run(contents) == before
        assert "deploy/restore" in said
        return said

    def crash_in_a_write(self):
        """Docker starts it again by itself."""
        redis = "$(redis-cli info server | sed -n s/^process_id://p | tr -dc 0-9)"
        self.exec(f"head -c 100 /dev/zero >>{JOURNAL}; (sleep 0.2; kill -9 {redis}) >/dev/null 2>&1 &")
        wait_until(lambda: "were cut off" in self.docker(f"logs {self.name}"))
        self.start()


@pytest.fixture
def redis(clone):
    node = Node(clone, "redis", "-f docker-compose.yml")
    node.exec("redis-cli set first kept; redis-cli set last $(printf %0100d 7)")
    return node


def test_after_a_crash_an_unfinished_write_is_cut_off_and_a_private_copy_is_kept(redis):
    size = int(redis.exec(f"stat -c %s {JOURNAL}"))
    redis.crash_in_a_write()
    assert redis.exec("redis-cli get first; stat -c %s:%a /journal-copies/*").split() == [
        "kept",
        f"{size + 100}:600",
    ]


def test_damage_stops_the_start_until_the_operator_gives_up_what_follows_it(redis):
    redis.docker("stop")
    redis.run(f"sed -i s/^.100/\\$900/ {JOURNAL}")
    said = redis.refusal()
    assert "is damaged after byte" in said
    redis.run("yes | (" + re.search("and run: (.*)", said)[1] + ")")
    redis.start()
    assert redis.exec("redis-cli keys \\*").split() == ["first"]


def test_a_node_of_the_cluster_gets_the_same_care_and_never_comes_back_empty(clone):
    node = Node(clone, "redis-4", "")
    node.crash_in_a_write()
    node.docker("stop")
    node.run("rm -r /data/appendonlydir")
    assert "appendonlydir is missing" in node.refusal()


def test_an_erasure_deletes_the_copies_which_no_service_can_read(redis):
    redis.crash_in_a_write()
    redis.docker("build game")
    assert "Permission denied" in redis.docker(
        "run --rm -T --entrypoint sh game -c '! cat /journal-copies/* 2>&1'"
    )
    redis.docker(f"run --rm -T --entrypoint python game -c '{CLEAR_FILES}'")
    assert not redis.exec("ls /journal-copies")
