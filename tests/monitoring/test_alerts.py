"""deploy/alerts.yml, as Prometheus reads and evaluates it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from femhundre_services.runtime.telemetry import metrics

ROOT = Path(__file__).parents[2]
RULES = ROOT / "deploy" / "alerts.yml"
ALERTS = re.findall(r"- alert: Femhundre(\w+)", RULES.read_text())
MOVES = 'method="Play.moves"'

# A healthy server's 20 minutes, with a sample every 15 s. `0+60x80` counts up by 60.
HEALTHY = {
    "store_up{}": "1x80",
    'replicas{service="game"}': "1x80",
    "store_durable{}": "1x80",
    f'calls_total{{{MOVES},reason="OK"}}': "0+100x80",
    f'calls_total{{{MOVES},reason="NOT_YOUR_TURN"}}': "0+5x80",
    f'calls_total{{{MOVES},reason="OVERLOADED"}}': "3x80",
    f'call_seconds_bucket{{{MOVES},le="0.25"}}': "0+100x80",
    f'call_seconds_bucket{{{MOVES},le="1.0"}}': "0+100x80",
    f'call_seconds_bucket{{{MOVES},le="+Inf"}}': "0+100x80",
    "conflicts_total{}": "0+5x80",
    "projection_lag{}": "40x80",
    "open_streams{}": "17000x80",
    "max_streams{}": "20000x80",
    "archive_up{}": "0x80",
    "archive_configured{}": "0x80",
    "archive_overdue_seconds{}": "1x80",
    "redis_memory_used_ratio{}": "0.7x80",
    'disk_used_ratio{holds="journal"}': "0.85x80",
    'refused_connections_total{cause="slow"}': "0+9x80",
    "clock_skew_seconds{}": "0.3x80",
    'gateway_calls_total{code="ok"}': "0+100x80",
    'gateway_calls_total{code="unavailable"}': "0+5x80",
}
TROUBLES = [
    ("RedisDown", {"store_up{}": "0x80", 'replicas{service="game"}': "0x80"}),
    ("ServiceDown", {'replicas{service="game"}': "0x80"}),
    ("NothingScraped", {"store_up{}": "1x10"}),
    ("NotDurable", {"store_durable{}": "0x80"}),
    ("Faults", {'calls_total{method="GetView",reason="GAME_UNREADABLE"}': "_x70 1x10"}),
    ("Faults", {'calls_total{method="GetView",reason="INTERNAL_ERROR"}': "1x70 2x10"}),
    ("CallsRefused", {f'calls_total{{{MOVES},reason="OVERLOADED"}}': "0+1x80"}),
    ("SlowMoves", {f'call_seconds_bucket{{{MOVES},le="0.25"}}': "0+95x80"}),
    ("Conflicts", {"conflicts_total{}": "0+20x80"}),
    ("ScoringBehind", {"projection_lag{}": "0+1x80"}),
    ("StreamsNearLimit", {"open_streams{}": "19000x80"}),
    ("ArchiveDown", {"archive_configured{}": "1x80"}),
    ("ArchiveStalled", {"archive_overdue_seconds{}": "0+15x80"}),
    ("RedisNearlyFull", {"redis_memory_used_ratio{}": "0.85x80"}),
    ("DiskNearlyFull", {'disk_used_ratio{holds="journal"}': "0.95x80"}),
    ("ConnectionsRefused", {'refused_connections_total{cause="full"}': "_x70 1x10"}),
    ("ClockSkew", {"clock_skew_seconds{}": "-12x80"}),
    ("GatewayFailing", {'gateway_calls_total{code="unavailable"}': "0+50x80"}),
]


def promtool(*arguments):
    if not shutil.which("promtool"):
        is_required = os.environ.get("FEMHUNDRE_TEST_EXTRAS") == "required"
        (pytest.fail if is_required else pytest.skip)("no promtool on PATH")
    done = subprocess.run(["promtool", *map(str, arguments)], capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stdout + done.stderr


def rule_test(changes, firing):
    """In promtool's format: after 20 minutes of these series, just these alerts fire."""
    series = [
        {"series": f"femhundre_{name}".replace("{", '{instance="a",'), "values": values}
        for name, values in (HEALTHY | changes).items()
    ]
    expected = [{"labels": f'{{alertname="Femhundre{name}"}}', "value": 1} for name in firing]
    asked = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "20m"}
    return {
        "interval": "15s",
        "input_series": series,
        "promql_expr_test": [asked | {"exp_samples": expected}],
    }


@pytest.mark.slow
def test_each_trouble_fires_its_own_alert_and_a_healthy_server_fires_none(tmp_path):
    promtool("check", "rules", RULES)
    assert {name for name, _ in TROUBLES} == set(ALERTS)
    tests = [rule_test({}, []), *(rule_test(changes, [name]) for name, changes in TROUBLES)]
    (tmp_path / "tests.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": tests}))
    promtool("test", "rules", tmp_path / "tests.yml")


def test_the_rules_name_only_metrics_that_exist():
    endings = {"counter": "_total", "histogram": "_bucket", "gauge": ""}
    families = [metric.describe()[0] for name, metric in vars(metrics).items() if name.isupper()]
    existing = {family.name + endings[family.type] for family in families}
    assert set(re.findall(r"femhundre_\w+", RULES.read_text())) - existing == set()


def test_the_manual_names_every_alert():
    manual = (ROOT / "docs/hosting/monitoring.md").read_text()
    assert [name for name in ALERTS if f"`{name}`" not in manual] == []
