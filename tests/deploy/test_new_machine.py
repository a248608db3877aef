"""`deploy/restore` as the first command on a machine, with no image and no volume."""

import shutil

import pytest

from tests.deploy.deployment import ROOT, cloned

pytestmark = [pytest.mark.timeout(900), pytest.mark.slow]


def test_a_cluster_is_formed_and_restored_and_again_when_one_node_does_not_start(tmp_path):
    shutil.copy(ROOT / "tests/formats/store-2-file-2/backup.jsonl.gz", tmp_path / "my backup.gz")
    with cloned(tmp_path, "deploy/compose.cluster.yml", cluster_net="172.29.51") as stack:
        assert "set aside" not in stack.shell("cd deploy; ./restore '../my backup.gz'")
        assert (games := stack.femhundre("status")["store"]["games"])

        spoil = "for file in /data/appendonlydir/*.incr.aof; do printf oops 1<>$file; done"
        stack.shell("docker compose stop")
        stack.shell(f"docker compose run --rm --entrypoint sh redis-2 -c '{spoil}'")
        assert "Redis does not start" in stack.shell("deploy/restore 'my backup.gz' 2>&1")
        assert stack.femhundre("status")["store"]["games"] == games
