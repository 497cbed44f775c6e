"""Listen until told to stop."""

import signal
import socket
import sys

from moodgraph.errors import InputError, needs_extra
from moodgraph.scoring.model import Model
from moodgraph.server.limits import MOST_QUEUED_POSTS

with needs_extra("serve"):
    import uvicorn

    from moodgraph.server.app import create_app
    from moodgraph.server.guard import check_token
    from moodgraph.server.headers import HeaderLimits


def _listen(host: str, port: int, token: str | None) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0])  # IPv4 if the name has both
        check_token(token, str(address[0]))
        listener = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or "not an address"
        raise InputError(
            f"Cannot listen on {host!r}, port {port}: {cause}. Change --host or --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(
    model: Model, host: str, port: int, token: str | None = None, most_queued: int = MOST_QUEUED_POSTS
) -> None:
    """SIGTERM and Ctrl+C stop it, once the requests that it has taken are answered."""
    _ = model.features, model.runtime  # so that the first request does not wait for them
    # No access log: a client may put a post into the address.
    config = uvicorn.Config(
        create_app(model, token, most_queued),
        http=HeaderLimits,
        access_log=False,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        ws="none",
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again when it has finished, and an orderly stop is no failure.
    for stop in signal.SIGTERM, signal.SIGINT:
        signal.signal(stop, server.handle_exit)
    with _listen(host, port, token) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if listener.family == socket.AF_INET6 else address
        print(f"Serving on http://{shown}:{port}", file=sys.stderr, flush=True)
        server.run([listener])
