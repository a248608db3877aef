"""The names to which the gateway answers.

Another site can point its own name at this machine (DNS rebinding). The browser then treats this server as
that site's, and only the Host header tells the two apart.
"""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from femhundre_services.runtime.settings import Settings
from femhundre_services.runtime.typed_values import allowed_host

UNKNOWN_HOST = (
    "This server does not answer to that host name. Its operator can add the name to "
    "FEMHUNDRE_ALLOWED_HOSTS, or give the page's address in FEMHUNDRE_PUBLIC_URL.\n"
)


class HostNames:
    def __init__(self, settings: Settings) -> None:
        machine = socket.gethostname().lower()
        self._names = {"localhost", machine, f"{machine.partition('.')[0]}.local", settings.host.lower()}
        self._names.update(settings.allowed_hosts)
        if settings.public_url:
            self._names.add(allowed_host(settings.public_url))
        # Under TLS, a browser has already checked the name against the certificate.
        self._allows_any = "*" in self._names or settings.tls_cert is not None

    def allows(self, header: str | None) -> bool:
        """No other site can own an IP address or a name under .localhost. A browser always sends a name."""
        if self._allows_any or header is None:
            return True
        try:
            name = (urlsplit(f"//{header}").hostname or "").removesuffix(".")
            return name in self._names or name.endswith(".localhost") or bool(ip_address(name))
        except ValueError:
            return False

    def guarding(self, app: ASGIApp) -> ASGIApp:
        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            is_ours = self.allows(Headers(scope=scope).get("host"))
            await (app if is_ours else PlainTextResponse(UNKNOWN_HOST, 403))(scope, receive, send)

        return answer
