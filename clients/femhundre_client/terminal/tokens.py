"""The tokens of this user's players, in a file that nobody else can read."""

import json
import os
import tempfile
from pathlib import Path

from filelock import FileLock


class TokenFile:
    """A JSON object from a server's address to its tokens, the last used first. None is ever dropped."""

    def __init__(self, path: Path, server: str) -> None:
        self._path = path
        self._server = server

    def tokens(self) -> list[str]:
        return self._load().get(self._server, [])

    def remember(self, token: str) -> None:
        try:
            self._write(token)
        except OSError as error:
            raise ValueError(f"cannot keep your token in {self._path}: {error.strerror}") from None

    def _write(self, token: str) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{self._path}.lock"):
            servers = self._load()
            servers[self._server] = list(dict.fromkeys([token, *servers.get(self._server, [])]))
            # A temporary file is made with mode 600, and the rename leaves no half-written one after a crash.
            with tempfile.NamedTemporaryFile("w", dir=self._path.parent, delete=False) as draft:
                json.dump(servers, draft, indent=2)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(self._path)

    def _load(self) -> dict[str, list[str]]:
        try:
            servers = json.loads(self._path.read_bytes())
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise ValueError(f"cannot read {self._path}: {error.strerror}") from None
        except ValueError:
            servers = None
        if not isinstance(servers, dict) or not all(
            isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)
            for tokens in servers.values()
        ):
            raise ValueError(
                f"{self._path} is not a file of tokens: mend it, or move it away to start afresh"
            )
        return servers
