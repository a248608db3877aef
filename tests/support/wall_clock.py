"""A machine's wall clock that a test can set wrong, through libfaketime."""

import os
from pathlib import Path

import pytest

# libfaketime adds its offset to the monotonic deadline that `time.sleep` asks for, which then fails.
_SLEEP_BY_SELECT = "import select, time; time.sleep = lambda seconds: select.select([], [], [], seconds)"


class WallClock:
    """The children that it `governs` see the real time plus its offset. Monotonic time is left alone."""

    def __init__(self, folder, seconds=0, name="clock"):
        library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
        if library is None:
            is_required = os.environ.get("FEMHUNDRE_TEST_EXTRAS") == "required"
            (pytest.fail if is_required else pytest.skip)("libfaketime is not installed")
        self._file = folder / f"{name}.faketime"
        self._startup = folder / f"{name}.python"
        self._startup.mkdir(exist_ok=True)
        (self._startup / "sitecustomize.py").write_text(_SLEEP_BY_SELECT)
        self.environment = {
            "LD_PRELOAD": str(library),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        }
        self.set(seconds)

    def set(self, seconds):
        """Step to so many seconds fast, or slow if negative. Each process follows within two seconds."""
        self.seconds = seconds
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{seconds:+}\n")
        draft.replace(self._file)

    def governs(self, child):
        """Takes effect when the child is next started. Gives the child."""
        child._environment = environment = (child._environment or dict(os.environ)) | self.environment
        paths = str(self._startup), environment.get("PYTHONPATH")
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
        return child
