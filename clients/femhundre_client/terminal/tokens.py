"""The tokens of this user's players, in a file that nobody else can read."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

import platformdirs
from filelock import FileLock

from ..addresses import host_and_port
from ..client import Client
from ..fields import new_token


class TokenFile:
    """A JSON object that maps a server's address to its tokens, latest first. Only erasure removes one.

    Its other keys list the tokens that were offered in place of one, whether or not the server took them.
    """

    def __init__(self, path: Path | None, server: str) -> None:
        self._path = path or platformdirs.user_config_path("femhundre") / "tokens.json"
        self._server = server

    def tokens(self) -> list[str]:
        return self._listed(self._load(), self._server)

    def others_on_this_port(self) -> list[str]:
        """The other addresses with a token that may be this server's, as its name and its number are."""
        host, port = host_and_port(self._server)
        return [
            address
            for address in self._load()
            if (other := host_and_port(address))[1] == port != 0 and other[0] != host
        ]

    def cursor_file(self, player_id: str) -> Path:
        """Where the inbox's cursor is kept between runs."""
        return self._path.with_name(
            f"{self._path.name}.{hashlib.sha256(player_id.encode()).hexdigest()[:16]}.inbox"
        )

    def remember(self, token: str) -> None:
        self._add(self._server, token)

    def forget(self, token: str) -> None:
        if token in self.tokens():
            self._add(self._server, token, keep=False)

    def back(self, client: Client, first: str | None = None) -> None:
        """Let a client whose token is refused try those that replaced it here, in any process.

        A spectator whom a members-only server refuses tries `first`, or else the latest player's token.
        """

        def instead_of(refused: str | None) -> list[str]:
            servers = self._load()
            start = refused or first
            chain = [start] if start else self._listed(servers, self._server)[:1]
            for token in chain:
                chain += [
                    later for later in self._listed(servers, self._offers_key(token)) if later not in chain
                ]
            return chain[::-1]

        client._caller.saved_tokens = instead_of

    async def sign_out_others(self, me: Client) -> None:
        """The new token is on disk before the server hears of it, so no lost answer or crash loses it."""
        assert me.token
        token = new_token()
        self._add(self._offers_key(me.token), token)
        self.remember(await me.replace_token(token))

    def _offers_key(self, token: str) -> str:
        return f"{self._server} after {hashlib.sha256(token.encode(errors='replace')).hexdigest()[:16]}"

    def _listed(self, servers: dict[str, list[str]], key: str) -> list[str]:
        return list(
            dict.fromkeys(token for each in _spellings(servers, key) for token in servers.get(each, []))
        )

    def _add(self, key: str, token: str, *, keep: bool = True) -> None:
        try:
            self._write(key, token, keep)
        except OSError as error:
            raise ValueError(f"cannot keep your token in {self._path}: {error.strerror}") from None

    def _write(self, key: str, token: str, keep: bool) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(f"{self._path}.lock"):
            servers = self._load()
            for each in _spellings(servers, key):
                servers[each] = [token] * keep + [other for other in servers.get(each, []) if other != token]
            # A temporary file is made with mode 600, and the rename leaves no half-written one after a crash.
            with tempfile.NamedTemporaryFile("w", dir=self._path.parent, delete=False) as draft:
                json.dump(servers, draft, indent=2)
                draft.flush()
                os.fsync(draft.fileno())
            Path(draft.name).replace(self._path)

    def _load(self) -> dict[str, list[str]]:
        cause = ""
        try:
            servers = json.loads(self._path.read_bytes() or "{}")
        except FileNotFoundError:
            return {}
        except OSError as error:
            raise ValueError(f"cannot read {self._path}: {error.strerror}") from None
        except ValueError as error:
            servers, cause = None, f" ({error})"
        if not isinstance(servers, dict) or not all(
            isinstance(tokens, list) and all(isinstance(token, str) for token in tokens)
            for tokens in servers.values()
        ):
            raise ValueError(
                f"{self._path} is not a file of tokens{cause}: mend it, or move it away to start afresh"
            )
        return servers


def _spellings(keys: Iterable[str], key: str) -> list[str]:
    """The key itself, and then those that differ only in how they spell the server's address."""

    def meaning(text: str) -> tuple[object, str]:
        address, _, offered_for = text.partition(" after ")
        return host_and_port(address), offered_for

    return [key, *(each for each in keys if each != key and meaning(each) == meaning(key))]
