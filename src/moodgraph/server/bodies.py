"""Read and check a request's JSON. FastAPI's own checks would read any size, and echo the posts in errors."""

import asyncio
import json
from typing import Any

from starlette.requests import ClientDisconnect, Request

from moodgraph.server.limits import BODY_SECONDS, MOST_BODY_BYTES, MOST_POSTS, Hold, Refusal


def _check_size(size: int) -> None:
    if size > MOST_BODY_BYTES:
        raise Refusal(413, f"The body is over {MOST_BODY_BYTES:,} bytes. Send fewer posts at a time.")


async def _field(request: Request, name: str, hold: Hold) -> Any:
    _check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for part in request.stream():
                _check_size(len(body) + len(part))
                hold(len(part))
                body += part
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The body did not arrive whole within {BODY_SECONDS} seconds.") from None
    try:
        # Python clients write a missing value as NaN.
        content = json.loads(body, parse_constant=lambda _: None, strict=False)
    except (ValueError, RecursionError):
        raise Refusal(422, "The body is not JSON in UTF-8.") from None
    return content.get(name) if isinstance(content, dict) else None


async def read_texts(request: Request, hold: Hold) -> list[str | None]:
    texts = await _field(request, "texts", hold)
    if not isinstance(texts, list):
        raise Refusal(422, 'The body has no list of texts. Send {"texts": ["a post", "another"]}.')
    if len(texts) > MOST_POSTS:
        raise Refusal(422, f"There are {len(texts):,} posts; the limit is {MOST_POSTS:,} a request.")
    for place, text in enumerate(texts):
        if text is not None and not isinstance(text, str):
            raise Refusal(422, f"texts[{place}] is not a text. Send strings, or null for a missing post.")
    return texts


async def read_text(request: Request, hold: Hold) -> str:
    text = await _field(request, "text", hold)
    if not isinstance(text, str):
        raise Refusal(422, 'The body has no text. Send {"text": "a post"}.')
    return text
