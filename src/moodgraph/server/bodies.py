"""Read and check a request's JSON. FastAPI's own checks would read any size, and echo the posts in errors."""

import asyncio
import json
from typing import Any

import msgspec
from starlette.requests import ClientDisconnect, Request

from moodgraph.scoring.model import Model
from moodgraph.server.batcher import Posts
from moodgraph.server.limits import BODY_SECONDS, MOST_BODY_BYTES, MOST_POSTS, Hold, Refusal


def _check_size(size: int) -> None:
    if size > MOST_BODY_BYTES:
        raise Refusal(413, f"The body is over {MOST_BODY_BYTES:,} bytes. Send fewer posts at a time.")


async def _fields(request: Request, hold: Hold) -> dict[str, Any]:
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
    return content if isinstance(content, dict) else {}


def _check_texts(name: str, texts: list[Any]) -> None:
    for place, text in enumerate(texts):
        if text is not None and not isinstance(text, str):
            raise Refusal(422, f"{name}[{place}] is not a text. Send strings, or null for a missing one.")


def _option(fields: dict[str, Any], name: str, kind: Any) -> Any:
    try:
        return msgspec.convert(fields.get(name), kind | None)
    except (msgspec.ValidationError, UnicodeError):
        raise Refusal(
            422, f'"{name}" is not as /docs describes it. Send a text, as in "{name}": "a name".'
        ) from None


async def read_posts(request: Request, hold: Hold, model: Model) -> Posts:
    fields = await _fields(request, hold)
    texts, targets = fields.get("texts"), fields.get("target_column")
    if not isinstance(texts, list):
        raise Refusal(422, 'The body has no list of texts. Send {"texts": ["a post", "another"]}.')
    if isinstance(targets, str):  # the name of another list in the body, as of a column in a table
        targets = fields.get(targets, targets)
    if targets is not None and not (isinstance(targets, list) and len(targets) == len(texts)):
        raise Refusal(
            422, '"target_column" is not a list with a target for each text. Send one as long as "texts".'
        )
    tasks = _option(fields, "tasks", str | list[str])
    target = _option(fields, "target", str | list[str] | dict[str, str | list[str]])
    query = model.query(tasks, target, None if targets is None else "target")
    if (rows := len(texts) * query.rows_per_post) > MOST_POSTS:
        counted = "posts" if query.rows_per_post == 1 else "pairs of post and target"
        raise Refusal(422, f"There are {rows:,} {counted}; the limit is {MOST_POSTS:,} a request.")
    _check_texts("texts", texts)
    _check_texts("target_column", targets or [])
    return Posts(texts, query, targets or [])


async def read_question(request: Request, hold: Hold) -> dict[str, str]:
    """The arguments of `Model.explain`."""
    fields = await _fields(request, hold)
    if not isinstance(text := fields.get("text"), str):
        raise Refusal(422, 'The body has no text. Send {"text": "a post"}.')
    options = {name: _option(fields, name, str) for name in ("task", "label", "target")}
    return {"text": text} | {name: value for name, value in options.items() if value is not None}
