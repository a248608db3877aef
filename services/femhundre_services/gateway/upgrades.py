"""Serves a request that offers another protocol than WebSocket as the plain HTTP/1.1 that it also is.

`curl --http2` and Java's client offer HTTP/2 in this way. httptools stops at the headers of such a request,
and uvicorn then serves it with an empty body. Here it is parsed a second time, without the offer.
"""

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class WithoutOtherUpgrades(HttpToolsProtocol):
    def offers_other_upgrade(self) -> bool:
        return self.parser.should_upgrade() and not self._should_upgrade()

    def on_headers_complete(self) -> None:
        if not self.offers_other_upgrade():
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if not self.offers_other_upgrade():
            super().on_message_complete()

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while True:
            try:
                return self.parser.feed_data(data)
            except httptools.HttpParserError:
                return self.send_400_response("Invalid HTTP request received.")
            except httptools.HttpParserUpgrade as stop:
                if self._should_upgrade():
                    return self.handle_websocket_upgrade()
                if self.parser.get_method() == b"CONNECT":  # which httptools takes for an upgrade too
                    return self.send_400_response("This server is no proxy.")
                data = self._head_without_offer() + data[stop.args[0] :]
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does

    def _head_without_offer(self) -> bytes:
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        first = b"%b %b HTTP/%b" % (method, self.url, version)
        headers = (b"%b: %b" % header for header in self.headers if header[0] != b"upgrade")
        return b"\r\n".join([first, *headers, b"", b""])
