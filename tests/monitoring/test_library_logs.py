"""What libraries log."""

import json
import subprocess
import sys

_PROGRAM = """
import logging
from grpc._cython.cygrpc import ExecuteBatchError
from femhundre_services.runtime import settings
from femhundre_services.runtime.telemetry import log_lines

log_lines.configure_logs(settings.Settings())
for error in ExecuteBatchError("the caller has gone"), KeyError("a fault of ours"):
    logging.getLogger("grpc._cython.cygrpc").error(error.args[0], exc_info=error)
"""


def test_an_answer_to_a_caller_who_has_gone_is_not_logged_as_an_error():
    lines = subprocess.run(
        [sys.executable, "-c", _PROGRAM], capture_output=True, check=True
    ).stderr.splitlines()
    assert [(line["level"], line["event"]) for line in map(json.loads, lines)] == [
        ("error", "a fault of ours")
    ]
