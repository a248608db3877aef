"""Lua scripts, which live in .lua files beside the code that runs them."""

import hashlib
from importlib.resources import files


class Script:
    """The file `lua/NAME.lua` of a package.

    Each begins with `#!lua`, so that a full Redis refuses it before it has written anything.
    """

    def __init__(self, package: str, name: str, flags: str = "") -> None:
        """`flags` are for a script whose file states none."""
        self.source = files(package).joinpath("lua", f"{name}.lua").read_bytes()
        if flags:
            self.source = self.source.replace(b"#!lua", f"#!lua flags={flags}".encode(), 1)
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()
        self.writes = b"no-writes" not in self.source.partition(b"\n")[0]
