"""Who may ask."""

import hmac
import ipaddress
import re

from starlette.requests import Request

from moodgraph.errors import InputError
from moodgraph.server.limits import Refusal

_SHORTEST_TOKEN = 8
_LOCAL_NAME = re.compile(r"(localhost\.?|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


def check_token(token: str | None, address: str) -> None:
    """Refuse to start with a token that cannot protect, or without one on an address that others reach."""
    if token is None:
        if not ipaddress.ip_address(address).is_loopback:
            raise InputError(
                f"Other machines could reach {address}. Set MOODGRAPH_TOKEN to a secret, or leave out --host."
            )
    elif not re.fullmatch(f"[!-~]{{{_SHORTEST_TOKEN},}}", token):
        raise InputError(f"The token needs {_SHORTEST_TOKEN} or more ASCII characters, and no spaces.")


def admit(request: Request, token: str | None) -> None:
    if token is None:
        # A web page can point its own name at 127.0.0.1, and would then be allowed to read the answers.
        if not _LOCAL_NAME.fullmatch(request.headers.get("host", "localhost")):
            raise Refusal(403, "Without a token this server answers only to localhost. Set MOODGRAPH_TOKEN.")
        return
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
        raise Refusal(401, "Send the header 'Authorization: Bearer TOKEN'.", {"WWW-Authenticate": "Bearer"})
