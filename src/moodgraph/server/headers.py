"""Close a connection whose header never ends, which uvicorn would wait for without limit."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from moodgraph.server import limits


class HeaderLimits(HttpToolsProtocol):
    _deadline: asyncio.TimerHandle | None = None
    _in_body = False
    _header_bytes = 0

    def _await_header(self) -> None:
        self._deadline = self._deadline or self.loop.call_later(limits.HEADER_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline, self._header_bytes = None, 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_header()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if not self._in_body:
            self._await_header()
            self._header_bytes += len(data)
        super().data_received(data)
        if self._header_bytes > limits.MOST_HEADER_BYTES:
            self.transport.close()

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        self._in_body = True
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._in_body = False
        super().on_message_complete()
