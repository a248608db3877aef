"""Fuzzes the readers with atheris. A find is saved in tests/fuzz/finds/, which makes it a test."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import atheris

NAMES = ("cards", "moves", "cases", "logs", "forgeries")


def fuzz(name, seconds, corpus):
    """libFuzzer ends the process when it is done."""
    with atheris.instrument_imports(include=["femhundre_engine", "femhundre_log"]):
        from tests.fuzz.targets import FINDS, SEEDS, TARGETS

    for number, seed in enumerate(SEEDS[TARGETS[name]]):
        (corpus / str(number)).write_bytes(seed)
    FINDS.mkdir(exist_ok=True)
    options = [f"-max_total_time={seconds}", "-timeout=30", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([name, str(corpus), f"-artifact_prefix={FINDS}/{name}-", *options], TARGETS[name])
    atheris.Fuzz()


def fuzz_apart(name, seconds):
    with tempfile.TemporaryDirectory() as corpus:
        command = [sys.executable, "-m", "tests.fuzz", name, f"--seconds={seconds}", f"--corpus={corpus}"]
        run = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if run.returncode:
        print(f"{name}: FAILED\n{run.stdout}{run.stderr[-2000:]}")
    else:
        inputs = run.stderr.partition("number_of_executed_units:")[2].split()[0]
        print(f"{name}: nothing found in {int(inputs):,} inputs", flush=True)
    return run.returncode == 0


parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
parser.add_argument("target", nargs="?", choices=NAMES, help="default: each in turn")
parser.add_argument("--seconds", type=int, default=20, help="for each target (default: 20)")
parser.add_argument("--corpus", type=Path, help="a folder in which to keep one target's inputs")
asked = parser.parse_args()
if asked.seconds < 1:
    parser.error("--seconds must be 1 or more")
if asked.corpus:
    if not asked.target:
        parser.error("--corpus needs a target")
    asked.corpus.mkdir(parents=True, exist_ok=True)
    fuzz(asked.target, asked.seconds, asked.corpus)
passed = [fuzz_apart(name, asked.seconds) for name in NAMES if asked.target in (None, name)]
sys.exit(0 if all(passed) else 1)
